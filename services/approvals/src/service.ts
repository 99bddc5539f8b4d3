import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';
import { Approvals } from './approvals.js';
import { DecideApprovals } from './decide-approvals.js';
import { HoldFixes } from './hold-fixes.js';

@Module({ controllers: [DecideApprovals, HoldFixes], providers: [Approvals] })
class ApprovalsModule {}

export const approvals: ServiceDefinition = { name: 'approvals', module: ApprovalsModule, concurrency: 128 };
