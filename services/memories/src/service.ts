import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';
import { AnswerAgents } from './answer-agents.js';
import { AnswerPeople } from './answer-people.js';
import { EraseTexts } from './erase-texts.js';
import { MemoryStore } from './memory-store.js';
import { ReviewLessons } from './review-lessons.js';
import { Texts } from './texts.js';
import { WriteLessons } from './write-lessons.js';

@Module({
  controllers: [AnswerPeople, AnswerAgents, EraseTexts, WriteLessons, ReviewLessons],
  providers: [MemoryStore, Texts],
})
class MemoriesModule {}

export const memories: ServiceDefinition = { name: 'memories', module: MemoriesModule };
