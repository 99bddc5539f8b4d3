import { Controller } from '@nestjs/common';
import {
  BuildCase,
  type BuildCaseInput,
  type CaseIdInput,
  type Changed,
  CloseCase,
  type CloseCaseInput,
  EditCase,
  type EditCaseInput,
  RecordCaseCheck,
  type RecordCaseCheckInput,
  ScopeCase,
} from '#commands';
import { type CaseChange, objectionToOverride, readOrganisation, refuse } from '#domain';
import { CheckStatus, valueFor } from '#events';
import { type CommandContext, Log, OnCommand } from '#log';
import { CaseFiles } from './case-files.js';
import { placeFor } from './open-cases.js';
import { Progress } from './progress.js';

@Controller()
export class AnswerPeople {
  constructor(
    private readonly log: Log,
    private readonly files: CaseFiles,
    private readonly progress: Progress,
  ) {}

  @OnCommand(EditCase)
  async edit(input: EditCaseInput, { actor }: CommandContext): Promise<Changed> {
    const { id, repositoryId, branch, environment, service, severity, ticket } = input;
    const state = await this.files.require(id, actor, 'start-fixes');
    const moves = Boolean(branch) || (repositoryId ?? state.repositoryId) !== state.repositoryId;
    const place = moves ? await placeFor(this.log, actor, repositoryId ?? state.repositoryId, branch) : {};
    const labels = { environment: environment?.trim(), service: service?.trim(), ticket: ticket?.trim(), severity };
    return this.change(id, { type: 'Edit', change: { ...place, ...labels } });
  }

  @OnCommand(ScopeCase)
  async scope({ id }: CaseIdInput, { actor }: CommandContext): Promise<Changed> {
    await this.files.require(id, actor, 'start-fixes');
    return this.change(id, { type: 'Scope' });
  }

  @OnCommand(BuildCase)
  async build({ id, hold: asked }: BuildCaseInput, { actor }: CommandContext): Promise<Changed> {
    const state = await this.files.require(id, actor, 'start-fixes');
    const hold = asked ?? undefined;
    const objection = objectionToOverride((await readOrganisation(this.log)).holds, actor, hold);
    if (objection) throw objection;
    await this.files.decide(id, { type: 'Build', gate: await this.files.gateOf(state), hold });
    const { state: after, sequence } = await this.progress.advance(id);
    // The queue has rules of its own, and whoever asked is still there to be told.
    if (after.setback?.kind === 'refusal') throw refuse(after.setback.code, after.setback.message);
    return { id, sequence };
  }

  @OnCommand(RecordCaseCheck)
  async record(input: RecordCaseCheckInput, { actor }: CommandContext): Promise<Changed> {
    const { id, name, status, evidence, note } = input;
    await this.files.require(id, actor, 'start-fixes');
    const record = { name, status: valueFor(CheckStatus, status), evidence: evidence ?? '', note: note ?? '' };
    return this.change(id, { type: 'RecordCheck', record });
  }

  @OnCommand(CloseCase)
  async close({ id, reason }: CloseCaseInput, { actor }: CommandContext): Promise<Changed> {
    await this.files.require(id, actor, 'dismiss-findings');
    return this.change(id, { type: 'Close', reason: reason.trim() });
  }

  private async change(id: string, change: CaseChange): Promise<Changed> {
    await this.files.decide(id, change);
    return { id, sequence: (await this.progress.advance(id)).sequence };
  }
}
