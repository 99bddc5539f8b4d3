import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';
import { Candidates } from '#read-models';
import { AnswerPeople } from './answer-people.js';
import { CaseFiles } from './case-files.js';
import { DecideCases } from './decide-cases.js';
import { Desk } from './desk.js';
import { FollowWindows } from './follow-windows.js';
import { FollowCases } from './follow-cases.js';
import { FollowPolicy } from './follow-policy.js';
import { OpenCases } from './open-cases.js';
import { Progress } from './progress.js';
import { TakeBriefs } from './take-briefs.js';

@Module({
  controllers: [OpenCases, AnswerPeople, DecideCases, TakeBriefs, FollowCases, FollowPolicy, FollowWindows],
  providers: [CaseFiles, Progress, Desk, Candidates],
})
class CasesModule {}

export const cases: ServiceDefinition = { name: 'cases', module: CasesModule, concurrency: 128 };
