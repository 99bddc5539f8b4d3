import { Controller } from '@nestjs/common';
import {
  branchBacklog,
  branchHead,
  branchIdOf,
  findingsToAttempt,
  getJson,
  nextStep,
  readSettings,
  run,
  type RunResult,
  type Scan,
  type ScanCoverage,
  type ScanReport,
} from '#domain';
import {
  type BranchMoved,
  BranchMovedSchema,
  Goal,
  present,
  RepositoryConfiguredSchema,
  RepositoryConnectedSchema,
  RepositoryInheritedSchema,
  type RunEnded,
  RunEndedSchema,
  type RunRequest,
  RunStatus,
  type ScanCompleted,
  ScanCompletedSchema,
} from '#events';
import { BlobStore, causedBy, Log, OnEvent, type StoredEvent } from '#log';
import { TrackedBranches } from './tracked-branches.js';
import { unchangedIn } from './unchanged.js';

/** Every run that scans or fixes a tracked branch feeds its backlog, whoever asked for it. */
@Controller()
export class FollowBranches {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly branches: TrackedBranches,
  ) {}

  @OnEvent(RepositoryConnectedSchema, RepositoryConfiguredSchema, RepositoryInheritedSchema)
  afterSettings(_event: unknown, { aggregateId }: StoredEvent): Promise<void> {
    return this.branches.updateAll(aggregateId);
  }

  @OnEvent(BranchMovedSchema)
  async afterMove({ repositoryId, branch }: BranchMoved): Promise<void> {
    await this.branches.update(repositoryId, branch);
  }

  @OnEvent(ScanCompletedSchema)
  async afterScan(scan: ScanCompleted, { runId }: StoredEvent): Promise<void> {
    const { request } = present(await this.log.read(run, present(runId)));
    await this.ifTracked(request, (branchId) => this.takeIn(branchId, request, scan));
  }

  @OnEvent(RunEndedSchema)
  async afterRun({ status, reason, resultBlob }: RunEnded, { aggregateId }: StoredEvent): Promise<void> {
    const started = present(await this.log.read(run, aggregateId));
    const { request } = started;
    const { scan } = nextStep(started);
    await this.ifTracked(request, async (branchId) => {
      if (!scan && status === RunStatus.FAILED) {
        const now = await this.standing(branchId, request);
        await this.log.execute(branchBacklog, branchId, { type: 'FailScan', request, ...now, failure: reason });
      } else if (scan && resultBlob && request.goal === Goal.FIX && status !== RunStatus.CANCELLED) {
        // Its own event may not have been handled yet.
        await this.takeIn(branchId, request, scan);
        await this.learn(branchId, request, scan, resultBlob);
      }
    });
  }

  /** What follows is the branch's history, and no part of the run's. */
  private async ifTracked(request: RunRequest, work: (branchId: string) => Promise<void>): Promise<void> {
    const { repositoryId, branch, pullRequest, baseCommit, proposed } = request;
    if (pullRequest || baseCommit || proposed) return;
    await causedBy({ runId: undefined }, async () => {
      if (await this.branches.update(repositoryId, branch)) await work(branchIdOf(repositoryId, branch));
    });
  }

  private async takeIn(branchId: string, request: RunRequest, scan: ScanCompleted): Promise<void> {
    const { reportBlob, coverageBlob, inventoryBlob } = scan;
    const [{ findings }, coverage, isUnchanged] = await Promise.all([
      getJson<ScanReport>(this.blobs, reportBlob),
      getJson<ScanCoverage>(this.blobs, coverageBlob),
      unchangedIn(this.blobs, inventoryBlob),
    ]);
    const now = await this.standing(branchId, request);
    const command = { request, ...now, findings, coverage, isUnchanged, reportBlob, coverageBlob, inventoryBlob };
    await this.log.execute(branchBacklog, branchId, { type: 'Scan', ...command, ownersBlob: scan.ownersBlob });
  }

  private async standing(branchId: string, { repositoryId }: RunRequest): Promise<Pick<Scan, 'head' | 'settings'>> {
    const [head, { settings }] = await Promise.all([
      this.log.read(branchHead, branchId),
      readSettings(this.log, repositoryId),
    ]);
    return { head, settings };
  }

  private async learn(branchId: string, request: RunRequest, scan: ScanCompleted, resultBlob: string): Promise<void> {
    const [{ findings }, result] = await Promise.all([
      getJson<ScanReport>(this.blobs, scan.reportBlob),
      getJson<RunResult>(this.blobs, resultBlob),
    ]);
    const { requestedAtMs } = request;
    const attempted = findingsToAttempt(request, findings);
    await this.log.execute(branchBacklog, branchId, { type: 'Learn', requestedAtMs, result, attempted });
  }
}
