import { Controller } from '@nestjs/common';
import { DropClass, type DropClassInput } from '#commands';
import { caseFile, classOf } from '#domain';
import { type GuardFired, GuardFiredSchema, present, type RollbackRecorded, RollbackRecordedSchema } from '#events';
import { causedBy, Commands, Log, OnEvent, type StoredEvent } from '#log';

/** A class whose fix was rolled back, or did not last, no longer merges alone. */
@Controller()
export class DropClasses {
  constructor(
    private readonly log: Log,
    private readonly commands: Commands,
  ) {}

  @OnEvent(RollbackRecordedSchema)
  afterRollback({ caseId }: RollbackRecorded, { aggregateId: causeId }: StoredEvent): Promise<void> {
    return this.drop({ caseId, cause: 'rollback', causeId });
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
