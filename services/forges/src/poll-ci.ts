import { Controller } from '@nestjs/common';
import { HOUR_MS, MINUTE_MS, ownPullRequest } from '#domain';
import { CheckStatus, CiSchema, type CiSeen, CiSeenSchema, equals, FixStage } from '#events';
import { Clock, Log, OnEvent, OnTimer, type StoredEvent, Timers } from '#log';
import { Config } from '#platform';
import { type ConnectedRepository, ForgeAccess } from './forge-access.js';
import { OwnPullRequests } from './own-pull-requests.js';
import { pollIntervalMs } from './reach.js';
import { readCi } from './read-ci.js';

const CI = 'ci';
/** The wait is this share of the time for which nothing has changed. */
const SLOWING = 0.1;

/** A change of CI does not update its pull request, so the poll of a repository does not find it. */
@Controller()
export class PollCi {
  constructor(
    private readonly log: Log,
    private readonly forges: ForgeAccess,
    private readonly own: OwnPullRequests,
    private readonly timers: Timers,
    private readonly clock: Clock,
    private readonly config: Config,
  ) {}

  @OnEvent(CiSeenSchema)
  async afterChange({ repositoryId }: CiSeen, { aggregateId }: StoredEvent): Promise<void> {
    await this.schedule(await this.forges.open(repositoryId), aggregateId);
  }

  @OnTimer(CI)
  async poll(id: string): Promise<void> {
    const own = await this.log.read(ownPullRequest, id);
    if (own?.stage !== FixStage.OPEN || !own.ci) return;
    const repository = await this.forges.open(own.opened.repositoryId);
    if (!repository.settings.enabled) return;
    // Set first, so that a forge which is down is not asked again at once.
    await this.schedule(repository, id);
    if (!equals(CiSchema, own.ci, await readCi(repository, own.headCommit))) await this.own.follow(repository, id);
  }

  /** From an hour up, the hourly look at every pull request takes over. */
  private async schedule({ forge, access }: ConnectedRepository, id: string): Promise<void> {
    const { ci, ciSeenAtMs = 0 } = (await this.log.read(ownPullRequest, id)) ?? {};
    // Even where webhooks tell everything, none says that a queued suite has been given up on.
    const leastMs = pollIntervalMs(this.config, forge) ?? (ci?.status === CheckStatus.PENDING ? MINUTE_MS : HOUR_MS);
    const nowMs = this.clock.nowMs();
    const waitMs = Math.max(leastMs, Math.round((nowMs - ciSeenAtMs) * SLOWING));
    if (access.pullRequests && waitMs < HOUR_MS) await this.timers.set(CI, id, nowMs + waitMs);
  }
}
