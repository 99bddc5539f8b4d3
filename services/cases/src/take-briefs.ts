import { Controller } from '@nestjs/common';
import { type CaseIdInput, type Changed, TakeWidening } from '#commands';
import {
  briefing,
  CAP_REACHED,
  type Case,
  type CaseChange,
  caseFile,
  FIX_METHODS,
  SCOPE_LIMIT_MINUTES,
  takeWidening,
} from '#domain';
import {
  type BriefRefused,
  BriefRefusedSchema,
  type BriefWidened,
  BriefWidenedSchema,
  type BriefWritten,
  BriefWrittenSchema,
  present,
  type ScopeRequested,
  ScopeRequestedSchema,
} from '#events';
import { Clock, Log, OnCommand, OnEvent, OnTimer, Timers } from '#log';
import { CaseFiles } from './case-files.js';

const GIVE_UP = 'give-up-scoping';
/** The other codes are rules at work. */
const FAILURES = ['NOT_GROUNDED', 'MODEL_UNAVAILABLE'];

@Controller()
export class TakeBriefs {
  constructor(
    private readonly log: Log,
    private readonly files: CaseFiles,
    private readonly timers: Timers,
    private readonly clock: Clock,
  ) {}

  @OnEvent(ScopeRequestedSchema)
  async asked({ request, deadlineMs }: ScopeRequested): Promise<void> {
    const { caseId } = present(request);
    const { scoping } = present(await this.log.read(caseFile, caseId));
    if (scoping?.deadlineMs === deadlineMs) await this.timers.set(GIVE_UP, caseId, deadlineMs);
  }

  @OnEvent(BriefWrittenSchema)
  written({ caseId, scopeId, briefBlob, method: word }: BriefWritten): Promise<void> {
    const method = present(FIX_METHODS.find((each) => each === word));
    return this.files.change(caseId, ({ scoping }) =>
      scoping?.scopeId === scopeId ? { type: 'TakeBrief', scopeId, briefBlob, method } : undefined,
    );
  }

  @OnEvent(BriefWidenedSchema)
  async widened({ caseId: id }: BriefWidened): Promise<void> {
    await this.takeWidening({ id });
  }

  @OnCommand(TakeWidening)
  async takeWidening({ id }: CaseIdInput): Promise<Changed> {
    await this.files.change(id, async (state) => {
      const wider = takeWidening(state, await this.log.read(briefing, id));
      return wider && { type: 'TakeBrief', ...wider };
    });
    return { id, sequence: await this.log.lastSequenceOf('case') };
  }

  @OnEvent(BriefRefusedSchema)
  refused({ caseId, scopeId, code, reason: message }: BriefRefused): Promise<void> {
    const kind = FAILURES.includes(code) ? 'failure' : 'refusal';
    return this.files.change(caseId, async (state: Case): Promise<CaseChange | undefined> => {
      if (state.scoping?.scopeId !== scopeId) return undefined;
      if (code === CAP_REACHED) return { type: 'FallShort', gate: await this.files.gateOf(state) };
      return { type: 'SetBack', setback: { kind, step: 'scope', code, message } };
    });
  }

  @OnTimer(GIVE_UP)
  giveUp(caseId: string): Promise<void> {
    const message = `No brief came within ${SCOPE_LIMIT_MINUTES} minutes. \`suture parked list\` may show why.`;
    const setback = { kind: 'failure', step: 'scope', code: 'TIMED_OUT', message } as const;
    return this.files.change(caseId, ({ scoping }) =>
      scoping && scoping.deadlineMs <= this.clock.nowMs() ? { type: 'SetBack', setback } : undefined,
    );
  }
}
