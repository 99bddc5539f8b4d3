import { Controller } from '@nestjs/common';
import { branchBacklog, branchIdOf, getJson, type Inventory, type ScanReport, scanStep } from '#domain';
import { present, type RunRequest, type ScanRequested, ScanRequestedSchema } from '#events';
import { BlobStore, Log, OnEvent, type StoredEvent } from '#log';
import { answerScan } from '#steps';
import { StepWorker } from '#worker';
import { AdvisoryFeeds } from './advisory-feeds.js';
import { withOwners } from './code-owners/note-owners.js';
import { FeedSchedule } from './feed-schedule.js';
import { takeInventory } from './take-inventory.js';

@Controller()
export class ScanCommits {
  constructor(
    private readonly worker: StepWorker,
    private readonly feeds: AdvisoryFeeds,
    private readonly schedule: FeedSchedule,
    private readonly log: Log,
    private readonly blobs: BlobStore,
  ) {}

  @OnEvent(ScanRequestedSchema)
  scan({ stepId }: ScanRequested, { runId }: StoredEvent): Promise<void> {
    return this.worker.answer(scanStep, { runId: present(runId), stepId }, async (context, noteOutage) => {
      const { request } = context;
      await this.schedule.keepFreshFor(request);
      const { edition, ...advisories } = await this.feeds.forScan(request, noteOutage);
      const completed = await answerScan({ ...context, ...advisories });
      if (request.pullRequest || request.proposed) return completed;
      const [{ findings }, last] = await Promise.all([
        getJson<ScanReport>(this.blobs, completed.reportBlob),
        this.lastInventory(request),
      ]);
      const inventoryBlob = await takeInventory(context, edition, findings, last);
      return withOwners({ ...completed, inventoryBlob }, context, this.log);
    });
  }

  private async lastInventory({ repositoryId, branch }: RunRequest): Promise<Inventory | undefined> {
    const { inventoryBlob } = await this.log.read(branchBacklog, branchIdOf(repositoryId, branch));
    return inventoryBlob ? getJson<Inventory>(this.blobs, inventoryBlob) : undefined;
  }
}
