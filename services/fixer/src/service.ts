import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';
import { StepWorker } from '#worker';
import { AnswerListings } from './answer-listings.js';
import { Assistants } from './assistants.js';
import { ChooseActions } from './choose-actions.js';
import { DescribeFixes } from './describe-fixes.js';
import { ProposeFixes } from './propose-fixes.js';
import { TestConnections } from './test-connections.js';
import { WidenBriefs } from './widen-briefs.js';
import { WriteBriefs } from './write-briefs.js';

@Module({
  controllers: [AnswerListings, ChooseActions, DescribeFixes, ProposeFixes, TestConnections, WidenBriefs, WriteBriefs],
  providers: [StepWorker, Assistants],
})
class FixerModule {}

export const fixer: ServiceDefinition = { name: 'fixer', module: FixerModule, concurrency: 16 };
