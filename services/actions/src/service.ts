import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';
import { Actions } from './actions.js';
import { AnswerPeople } from './answer-people.js';
import { AnswerRunners } from './answer-runners.js';
import { Contacts } from './contacts.js';
import { FollowActions } from './follow-actions.js';
import { FollowCases } from './follow-cases.js';
import { ManageRunners } from './manage-runners.js';
import { Proposals } from './proposals.js';

@Module({
  controllers: [AnswerPeople, AnswerRunners, FollowActions, FollowCases, ManageRunners],
  providers: [Actions, Contacts, Proposals],
})
class ActionsModule {}

export const actions: ServiceDefinition = { name: 'actions', module: ActionsModule, concurrency: 128 };
