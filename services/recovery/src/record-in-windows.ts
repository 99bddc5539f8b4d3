import { Controller } from '@nestjs/common';
import {
  type Changed,
  RecordRollback,
  type RecordRollbackInput,
  RecordWindowCheck,
  type RecordWindowCheckInput,
  SignRollback,
} from '#commands';
import { caseFile, objectionToRollingBack, recoveryWindow, unknownWindow } from '#domain';
import { present, RollbackRecordedSchema } from '#events';
import { causedBy, type CommandContext, Commands, Log, OnCommand, OnEvent, type StoredEvent } from '#log';

/** What people record: checks and rollbacks. */
@Controller()
export class RecordInWindows {
  constructor(
    private readonly log: Log,
    private readonly commands: Commands,
  ) {}

  @OnCommand(RecordWindowCheck)
  async check(input: RecordWindowCheckInput, { id: key }: CommandContext): Promise<Changed> {
    const { windowId: id, name, status } = input;
    const said = { summary: input.summary?.trim() ?? '', pointer: input.pointer?.trim() };
    const check = { key, kind: 'person', name, status, ...said } as const;
    return { id, sequence: (await this.log.execute(recoveryWindow, id, { type: 'Record', check })).sequence };
  }

  @OnCommand(RecordRollback)
  async rollBack({ windowId: id, digest, reason, pointer }: RecordRollbackInput): Promise<Changed> {
    const window = await this.log.read(recoveryWindow, id);
    if (!window) throw unknownWindow();
    const latestId = (await this.log.read(caseFile, window.subject.caseId))?.window?.windowId ?? id;
    const objection = objectionToRollingBack(window, present(await this.log.read(recoveryWindow, latestId)));
    if (objection) throw objection;
    const rollback = { digest, reason: reason.trim(), pointer: pointer?.trim() ?? '' };
    const { sequence } = await this.log.execute(recoveryWindow, id, { type: 'RollBack', ...rollback });
    // The rollback stands even while `forges` cannot sign. Its event gets it the receipt then.
    return { id, sequence: await this.sign(id).catch(() => sequence) };
  }

  @OnEvent(RollbackRecordedSchema)
  async afterRollback(_event: unknown, { aggregateId }: StoredEvent): Promise<void> {
    await this.sign(aggregateId);
  }

  private sign(windowId: string): Promise<number> {
    return causedBy({ actor: undefined }, async () => {
      const { subject, rollback } = present(await this.log.read(recoveryWindow, windowId));
      const { caseId, environment, service, digest } = subject;
      const { digest: digestNow, reason, pointer: revert, recordedBy: decidedBy, recordedAtMs } = present(rollback);
      const decided = { digestNow, reason, revert, decidedBy, decidedAt: new Date(recordedAtMs).toISOString() };
      const facts = { windowId, caseId, environment, service, digest, ...decided };
      const { receiptBlob } = await this.commands.send(SignRollback, facts);
      return (await this.log.execute(recoveryWindow, windowId, { type: 'Sign', receiptBlob })).sequence;
    });
  }
}
