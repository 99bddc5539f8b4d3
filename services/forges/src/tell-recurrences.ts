import { Controller } from '@nestjs/common';
import { deriveId, guardWatch, notice, recurrence, statusOfRecurrence } from '#domain';
import {
  GuardFiredSchema,
  GuardQuietedSchema,
  present,
  type RecurrenceDecided,
  RecurrenceDecidedSchema,
} from '#events';
import { Log, OnEvent, type StoredEvent } from '#log';
import { renderRecurrenceComment } from '#reports';
import { ForgeAccess } from './forge-access.js';
import { markerOf, NoticeBoard } from './notice-board.js';

/** Keeps one comment on a pull request up to date with the guards that fire on it. */
@Controller()
export class TellRecurrences {
  constructor(
    private readonly log: Log,
    private readonly forges: ForgeAccess,
  ) {}

  @OnEvent(GuardFiredSchema, GuardQuietedSchema)
  ofGuard(_occasion: unknown, { aggregateId }: StoredEvent): Promise<void> {
    return this.tell(aggregateId);
  }

  @OnEvent(RecurrenceDecidedSchema)
  ofDecision({ watchId }: RecurrenceDecided): Promise<void> {
    return this.tell(watchId);
  }

  private async tell(watchId: string): Promise<void> {
    const { repositoryId, pullRequest } = present((await this.log.read(guardWatch, watchId)).latest);
    if (!pullRequest) return;
    await this.forges.whileNotPaused();
    const { access, settings, organisation } = await this.forges.open(repositoryId);
    if (!settings.enabled) return;
    const id = deriveId('recurrence-notice', watchId);
    await this.log.withLease(notice, id, async (held) => {
      const { recurrences, firing } = await this.log.read(guardWatch, watchId);
      const told = recurrences
        .filter(({ caseId, recurrenceId }) => firing[caseId] === recurrenceId)
        .map(async ({ recurrenceId, caseId, summary }) => {
          const status = statusOfRecurrence(await this.log.read(recurrence, recurrenceId));
          return { id: recurrenceId, caseId, summary, status };
        });
      const body = renderRecurrenceComment(markerOf(id), await Promise.all(told));
      await new NoticeBoard(
        id,
        present(access.pullRequests),
        pullRequest,
        held,
        organisation.restoredAtMs > 0,
      ).showComment(body);
    });
  }
}
