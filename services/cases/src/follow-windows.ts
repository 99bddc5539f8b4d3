import { Controller } from '@nestjs/common';
import { DropClass, type DropClassInput } from '#commands';
import { caseFile, classOf, recoveryWindow } from '#domain';
import {
  type GuardFired,
  GuardFiredSchema,
  present,
  type RollbackRecorded,
  RollbackRecordedSchema,
  WindowElapsedSchema,
  WindowFailingSchema,
  WindowOpenedSchema,
} from '#events';
import { causedBy, Commands, Log, OnEvent, type StoredEvent } from '#log';

/** What comes of a fix after its merge. A class whose fix was rolled back, or did not last, no longer merges alone. */
@Controller()
export class FollowWindows {
  constructor(
    private readonly log: Log,
    private readonly commands: Commands,
  ) {}

  @OnEvent(WindowOpenedSchema, WindowFailingSchema, WindowElapsedSchema)
  async afterWindow(_event: unknown, { aggregateId: windowId }: StoredEvent): Promise<void> {
    const window = present(await this.log.read(recoveryWindow, windowId));
    const command = { type: 'Watch', windowId, window } as const;
    await causedBy({ actor: undefined }, () => this.log.execute(caseFile, window.subject.caseId, command));
  }

  @OnEvent(RollbackRecordedSchema)
  async afterRollback(rollback: RollbackRecorded, stored: StoredEvent): Promise<void> {
    await this.drop({ caseId: rollback.caseId, cause: 'rollback', causeId: stored.aggregateId });
    await this.afterWindow(rollback, stored);
  }

  @OnEvent(GuardFiredSchema)
  afterRecurrence({ caseId, recurrenceId: causeId }: GuardFired): Promise<void> {
    return this.drop({ caseId, cause: 'recurrence', causeId });
  }

  private async drop(why: Omit<DropClassInput, 'fixClass'>): Promise<void> {
    const fixClass = classOf(present(await this.log.read(caseFile, why.caseId)));
    if (fixClass) await causedBy({ actor: undefined }, () => this.commands.send(DropClass, { ...why, fixClass }));
  }
}
