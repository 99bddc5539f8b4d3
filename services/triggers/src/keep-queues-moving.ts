import { Controller } from '@nestjs/common';
import { batch, caseFile, fixQueue, hasSettled, MINUTE_MS, nextToAdmit, run, waitsForNoNews } from '#domain';
import {
  ApprovalRequestedSchema,
  BatchEnqueuedSchema,
  BranchScannedSchema,
  CaseEndedSchema,
  CaseRejectedSchema,
  CaseSetBackSchema,
  FindingsChangedSchema,
  FindingsClosedSchema,
  FixPublishedSchema,
  present,
  PublicationRefusedSchema,
  PublicationRequestedSchema,
  type PullRequestSeen,
  PullRequestSeenSchema,
  RepositoryConfiguredSchema,
  RepositoryConnectedSchema,
  RepositoryInheritedSchema,
  RunEndedSchema,
} from '#events';
import { causedBy, Clock, Log, OnEvent, OnTimer, type StoredEvent, Timers } from '#log';
import { FixQueues } from './fix-queues.js';

/** More batches than this do not reach one repository while another is still at work there. */
const RECENT_BATCHES = 10;
const LOOK_AGAIN = 'look-again';

/** Whatever the occasion, brings a repository's queue level with how things stand, and starts what may start. */
@Controller()
export class KeepQueuesMoving {
  constructor(
    private readonly log: Log,
    private readonly queues: FixQueues,
    private readonly timers: Timers,
    private readonly clock: Clock,
  ) {}

  @OnEvent(
    RunEndedSchema,
    ApprovalRequestedSchema,
    PublicationRequestedSchema,
    FixPublishedSchema,
    PublicationRefusedSchema,
  )
  async afterRun(_event: unknown, { runId }: StoredEvent): Promise<void> {
    const { request } = present(await this.log.read(run, present(runId)));
    if (request.fixRequestId) await this.move(request.repositoryId);
  }

  @OnEvent(PullRequestSeenSchema)
  afterSighting({ repositoryId }: PullRequestSeen): Promise<void> {
    return this.move(repositoryId);
  }

  @OnEvent(BranchScannedSchema, FindingsClosedSchema, FindingsChangedSchema)
  async afterNews({ repositoryId }: { readonly repositoryId: string }): Promise<void> {
    if ((await this.log.read(fixQueue, repositoryId)).requests.length > 0) await this.move(repositoryId);
  }

  @OnEvent(RepositoryConnectedSchema, RepositoryConfiguredSchema, RepositoryInheritedSchema)
  afterSettings(_event: unknown, { aggregateId }: StoredEvent): Promise<void> {
    return this.afterNews({ repositoryId: aggregateId });
  }

  @OnEvent(CaseRejectedSchema, CaseEndedSchema, CaseSetBackSchema)
  async afterCase(_event: unknown, { aggregateId }: StoredEvent): Promise<void> {
    const { repositoryId, fixRequestId } = present(await this.log.read(caseFile, aggregateId));
    if (fixRequestId) await this.afterNews({ repositoryId });
  }

  @OnEvent(BatchEnqueuedSchema)
  afterBatch(_event: unknown, { aggregateId }: StoredEvent): Promise<void> {
    return this.move(aggregateId);
  }

  @OnTimer(LOOK_AGAIN)
  async move(repositoryId: string): Promise<void> {
    await this.queues.exhaust(repositoryId, { type: 'Progress' });
    await this.queues.exhaust(repositoryId, { type: 'AdmitNext' });

    const { queue, facts } = await this.queues.read(repositoryId);
    const isWaiting = waitsForNoNews(queue.requests, facts);
    if (isWaiting) await this.timers.set(LOOK_AGAIN, repositoryId, this.clock.nowMs() + 15 * MINUTE_MS);
    // Whatever made that possible just now is an occasion of its own.
    if (nextToAdmit(queue.requests, facts)) return;
    const batchIds = new Set([
      ...queue.batchIds.slice(-RECENT_BATCHES),
      ...queue.requests.map(({ batchId }) => batchId),
    ]);
    const advance = { type: 'Advance', settledRepositoryIds: [repositoryId] } as const;
    for (const id of batchIds) {
      if (hasSettled(id, queue)) await causedBy({ runId: undefined }, () => this.log.execute(batch, id, advance));
    }
  }
}
