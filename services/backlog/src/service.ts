import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';
import { Candidates } from '#read-models';
import { Dismissals } from './dismissals.js';
import { FollowAdvisories } from './follow-advisories.js';
import { FollowBranches } from './follow-branches.js';
import { ReleaseChecker } from './release-checker.js';
import { InventoryMatcher } from './inventory-matcher.js';
import { LinkTickets } from './link-tickets.js';
import { TellTickets } from './tell-tickets.js';
import { TrackedBranches } from './tracked-branches.js';
import { WarmUp } from './warm-up.js';
import { WatchReleases } from './watch-releases.js';

@Module({
  controllers: [FollowBranches, Dismissals, WatchReleases, FollowAdvisories, LinkTickets, TellTickets],
  providers: [Candidates, WarmUp, TrackedBranches, ReleaseChecker, InventoryMatcher],
})
class BacklogModule {}

export const backlog: ServiceDefinition = { name: 'backlog', module: BacklogModule, concurrency: 128 };
