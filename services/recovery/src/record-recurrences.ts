import { Controller } from '@nestjs/common';
import { type Changed, DecideRecurrence, type DecideRecurrenceInput } from '#commands';
import {
  describePlace,
  getJson,
  type GuardResult,
  guardWatch,
  recoveryWindow,
  recurrence,
  recurrenceIdOf,
  rollout,
  unknownRecurrence,
  type WindowCheck,
} from '#domain';
import {
  type GuardsReplayed,
  GuardsReplayedSchema,
  present,
  type RecurrenceDecided,
  RecurrenceDecidedSchema,
} from '#events';
import { BlobStore, Log, OnCommand, OnEvent, type StoredEvent } from '#log';
import { unlessOver } from './watch-windows.js';

/** Takes people's decisions on recurrences, and puts those and the guards' runs into the windows that are open. */
@Controller()
export class RecordRecurrences {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
  ) {}

  @OnCommand(DecideRecurrence)
  async decide({ id, watchId, confirmed, reason }: DecideRecurrenceInput): Promise<Changed> {
    const fired = (await this.log.read(guardWatch, watchId)).recurrences.find(
      ({ recurrenceId }) => recurrenceId === id,
    );
    if (!fired) throw unknownRecurrence();
    const { sequence } = await this.log.execute(recurrence, id, { fired, confirmed, reason: reason ?? '' });
    return { id, sequence };
  }

  @OnEvent(GuardsReplayedSchema)
  async recordRun(replay: GuardsReplayed, { aggregateId: watchId }: StoredEvent): Promise<void> {
    const results = await getJson<GuardResult[]>(this.blobs, replay.resultsBlob);
    const { recurrences } = await this.log.read(guardWatch, watchId);
    await this.record(replay.repositoryId, (caseId) => {
      const result = results.find((each) => each.caseId === caseId);
      const { recurrenceId } = recurrences.find((it) => it.recurrenceId === recurrenceIdOf(replay, caseId)) ?? {};
      const name = `Guard on ${describePlace(replay)} at ${replay.commit.slice(0, 12)}`;
      const key = `${watchId}:${replay.key}`;
      return result && { key, kind: 'guard', name, status: result.status, summary: result.summary, recurrenceId };
    });
  }

  @OnEvent(RecurrenceDecidedSchema)
  async recordDecision(decision: RecurrenceDecided, { aggregateId: recurrenceId }: StoredEvent): Promise<void> {
    const { confirmed, decidedBy, reason } = decision;
    const summary = `${confirmed ? 'Confirmed' : 'Dismissed'} by ${decidedBy}. ${reason}`.trim();
    const check = { key: recurrenceId, kind: 'recurrence', name: 'Recurrence', summary, recurrenceId } as const;
    await this.record(decision.repositoryId, (caseId) =>
      caseId === decision.caseId ? { ...check, status: confirmed ? 'fail' : 'pass' } : undefined,
    );
  }

  private async record(repositoryId: string, checkFor: (caseId: string) => WindowCheck | undefined): Promise<void> {
    for (const id of (await this.log.read(rollout, repositoryId)).windowIds) {
      const check = checkFor(present(await this.log.read(recoveryWindow, id)).subject.caseId);
      if (check) await this.log.execute(recoveryWindow, id, { type: 'Record', check }).catch(unlessOver);
    }
  }
}
