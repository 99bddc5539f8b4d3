import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';
import { TicketDesk } from '#trackers';
import { Activities } from './activities.js';
import { AnswerLookups } from './answer-lookups.js';
import { BranchHeads } from './branch-heads.js';
import { CatchUp } from './catch-up.js';
import { DiscoverOnForges } from './discover-on-forges.js';
import { Discovery } from './discovery.js';
import { FollowOwnPullRequests } from './follow-own-pull-requests.js';
import { ForgeAccess } from './forge-access.js';
import { IssueTickets } from './issue-tickets.js';
import { MergeAccess } from './merge-access.js';
import { MergeCases } from './merge-cases.js';
import { MirrorServer } from './mirror-server.js';
import { OwnPullRequests } from './own-pull-requests.js';
import { PollCi } from './poll-ci.js';
import { PollRepositories } from './poll-repositories.js';
import { PollSchedule } from './poll-schedule.js';
import { ProposeLessonsToAgents } from './propose-lessons.js';
import { PublishFixes } from './publish-fixes.js';
import { PullRequestProposals } from './pull-request-proposals.js';
import { PullRequestText } from './pull-request-text.js';
import { ReadDeliveries } from './read-deliveries.js';
import { Receipts } from './receipts.js';
import { Reconcile } from './reconcile.js';
import { RecordRevisions } from './record-revisions.js';
import { SetUpWebhooks } from './set-up-webhooks.js';
import { SignReceipts } from './sign-receipts.js';
import { StandingFixes } from './standing-fixes.js';
import { ForgeTests } from './test-forges.js';
import { TellRecurrences } from './tell-recurrences.js';
import { WriteNotices } from './write-notices.js';

@Module({
  controllers: [
    ForgeTests,
    ReadDeliveries,
    AnswerLookups,
    StandingFixes,
    PublishFixes,
    ProposeLessonsToAgents,
    TellRecurrences,
    WriteNotices,
    CatchUp,
    PollCi,
    PollRepositories,
    SetUpWebhooks,
    DiscoverOnForges,
    FollowOwnPullRequests,
    RecordRevisions,
    Reconcile,
    IssueTickets,
    MergeCases,
    SignReceipts,
  ],
  providers: [
    Activities,
    BranchHeads,
    Discovery,
    PollSchedule,
    ForgeAccess,
    MergeAccess,
    MirrorServer,
    PullRequestText,
    OwnPullRequests,
    PullRequestProposals,
    Receipts,
    TicketDesk,
  ],
})
class ForgesModule {}

/** Its handlers mostly wait, some of them for a rate limit, and must leave room for the others. */
export const forges: ServiceDefinition = { name: 'forges', module: ForgesModule, concurrency: 1024 };
