import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';
import { Approvals } from './approvals.js';
import { DecideApprovals } from './decide-approvals.js';
import { HoldActions } from './hold-actions.js';
import { HoldFixes } from './hold-fixes.js';
import { OfferMerges } from './offer-merges.js';
import { Seals } from './seals.js';

@Module({ controllers: [DecideApprovals, HoldActions, HoldFixes, OfferMerges], providers: [Approvals, Seals] })
class ApprovalsModule {}

export const approvals: ServiceDefinition = { name: 'approvals', module: ApprovalsModule, concurrency: 128 };
