import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';
import { AdmitPlanning } from './admit-planning.js';
import { AdmitRuns } from './admit-runs.js';
import { Batches } from './batches.js';
import { BuildCases } from './build-cases.js';
import { FixQueues } from './fix-queues.js';
import { KeepBudget } from './keep-budget.js';
import { KeepQueuesMoving } from './keep-queues-moving.js';
import { Lanes } from './lanes.js';
import { MemberRuns } from './member-runs.js';
import { RunBatches } from './run-batches.js';
import { ScanBranches } from './scan-branches.js';
import { StartFixes } from './start-fixes.js';
import { FireWorkflows } from './workflows/fire-workflows.js';
import { GatherFindings } from './workflows/gather-findings.js';
import { KeepSchedules } from './workflows/keep-schedules.js';
import { ManageWorkflows } from './workflows/manage-workflows.js';
import { Matcher } from './workflows/matcher.js';
import { PreviewWorkflows } from './workflows/preview-workflows.js';
import { TicketStep } from './workflows/ticket-step.js';

@Module({
  controllers: [
    AdmitPlanning,
    AdmitRuns,
    ScanBranches,
    StartFixes,
    BuildCases,
    RunBatches,
    KeepQueuesMoving,
    KeepBudget,
    ManageWorkflows,
    PreviewWorkflows,
    GatherFindings,
    KeepSchedules,
    FireWorkflows,
  ],
  providers: [Lanes, FixQueues, MemberRuns, Batches, Matcher, TicketStep],
})
class TriggersModule {}

export const triggers: ServiceDefinition = { name: 'triggers', module: TriggersModule, concurrency: 128 };
