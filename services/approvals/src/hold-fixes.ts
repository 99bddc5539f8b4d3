import { Controller } from '@nestjs/common';
import { approvalIdOf, meter, putJson, run } from '#domain';
import {
  ApprovalKind,
  type ApprovalRequested,
  ApprovalRequestedSchema,
  present,
  type RunEnded,
  RunEndedSchema,
} from '#events';
import { BlobStore, Log, OnEvent, type StoredEvent } from '#log';
import { concludeRun } from '#steps';
import { Approvals } from './approvals.js';

@Controller()
export class HoldFixes {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly approvals: Approvals,
  ) {}

  @OnEvent(ApprovalRequestedSchema)
  async open({ stepId, digest }: ApprovalRequested, { aggregateId: runId }: StoredEvent): Promise<void> {
    const started = present(await this.log.read(run, runId));
    const { repositoryId, branch, requester } = started.request;
    const resultBlob = await putJson(
      this.blobs,
      await concludeRun(started, this.blobs, (await this.log.read(meter, runId)).usage),
    );
    const requesterId = present(requester).id;
    await this.approvals.open(
      stepId,
      { kind: ApprovalKind.HOLD, targetId: runId, repositoryId, digest, branch, resultBlob, requesterId },
      async () => Boolean((await this.log.read(run, runId))?.ended),
    );
  }

  @OnEvent(RunEndedSchema)
  close(_ended: RunEnded, { aggregateId: runId }: StoredEvent): Promise<void> {
    return this.approvals.voidIfAny(approvalIdOf(runId));
  }
}
