import { Controller } from '@nestjs/common';
import pLimit from 'p-limit';
import {
  branchOfRequest,
  FIX_BRANCHES,
  fixQueue,
  messageOf,
  type Obstacle,
  ownPullRequest,
  readSettings,
  reconciliation,
  reconciliationIdOf,
} from '#domain';
import { type InstallRestored, InstallRestoredSchema, RepositoryConnectedSchema } from '#events';
import { Clock, Log, OnEvent, OnTimer, Timers } from '#log';
import { branchesStartingWith } from '#workspace';
import { BranchHeads } from './branch-heads.js';
import { type ConnectedRepository, ForgeAccess } from './forge-access.js';
import { OwnPullRequests } from './own-pull-requests.js';

const RECONCILE = 'reconcile';
const LOOK_AGAIN_MS = 15_000;
const AT_ONCE = 8;

/** After a restore, the forges have gone on without the log. The install stays paused until it is level with them. */
@Controller()
export class Reconcile {
  private readonly level = new Set<string>();
  private isBusy = false;

  constructor(
    private readonly log: Log,
    private readonly forges: ForgeAccess,
    private readonly heads: BranchHeads,
    private readonly own: OwnPullRequests,
    private readonly timers: Timers,
    private readonly clock: Clock,
  ) {}

  @OnEvent(InstallRestoredSchema)
  begin({ atMs }: InstallRestored): Promise<void> {
    return this.timers.set(RECONCILE, reconciliationIdOf(atMs), this.clock.nowMs());
  }

  @OnTimer(RECONCILE)
  async compare(id: string): Promise<void> {
    // A timer fires again while thousands of repositories are read.
    if (this.isBusy || !(await this.isLevel(id)))
      await this.timers.set(RECONCILE, id, this.clock.nowMs() + LOOK_AGAIN_MS);
  }

  private async isLevel(id: string): Promise<boolean> {
    this.isBusy = true;
    try {
      if ((await this.log.read(reconciliation, id))?.obstacles.length === 0) return true;
      const left = (await this.log.idsWith(RepositoryConnectedSchema)).filter((each) => !this.level.has(each));
      const obstacles = (await pLimit(AT_ONCE).map(left, (each) => this.obstaclesIn(each))).flat();
      await this.log.execute(reconciliation, id, obstacles);
      return obstacles.length === 0;
    } finally {
      this.isBusy = false;
    }
  }

  private async obstaclesIn(repositoryId: string): Promise<Obstacle[]> {
    const { connection, settings } = await readSettings(this.log, repositoryId);
    if (!connection || !settings.enabled) return [];
    const problems = await this.problemsIn(repositoryId).catch((error: unknown) => [
      `${connection.name} could not be read: ${messageOf(error)}`,
    ]);
    if (problems.length === 0) this.level.add(repositoryId);
    return problems.map((problem) => ({ repositoryId, problem }));
  }

  private async problemsIn(repositoryId: string): Promise<string[]> {
    const repository = await this.forges.open(repositoryId);
    await this.heads.refreshTracked(repositoryId);
    await this.own.followAll(repository);
    return (await this.forgottenIn(repository)).map(
      (url) => `Merge or close ${url}, which was opened after the backup.`,
    );
  }

  /** Nobody would follow these, and their findings could get a second pull request. */
  private async forgottenIn({ id, access }: ConnectedRepository): Promise<string[]> {
    const forge = access.pullRequests;
    if (!forge) return [];
    const { requests } = await this.log.read(fixQueue, id);
    const requestIds = new Map(requests.map((request) => [branchOfRequest(request.id), request.id]));
    const urls = [];
    for (const branch of await branchesStartingWith(await access.remote(), FIX_BRANCHES)) {
      const requestId = requestIds.get(branch);
      // A request is not enough: its run may end here with nothing published, as when its approval was voided.
      const isKnown = requestId && (await this.log.read(ownPullRequest, requestId));
      const found = isKnown ? undefined : await forge.findByBranch(branch);
      if (found && (await forge.standing(found.number))?.state === 'open') urls.push(found.url);
    }
    return urls;
  }
}
