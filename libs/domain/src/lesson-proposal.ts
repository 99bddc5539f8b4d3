import { create, type LessonsIntended, LessonsIntendedSchema, type LessonsProposed } from '#events';
import type { Decider } from './decider.js';
import { type LessonCandidate, mayPublishLessons } from './publication.js';

type Command =
  | ({ readonly type: 'Intend'; readonly intent: Omit<LessonsIntended, '$typeName' | '$unknown'> } & LessonCandidate)
  | { readonly type: 'Record'; readonly proposed: LessonsProposed };

/** Its id is the repository's, and its state the latest proposal. */
export const lessonProposal: Decider<LessonsProposed | undefined, Command, LessonsIntended | LessonsProposed> = {
  aggregate: 'lesson-proposal',
  initial: undefined,
  decide: (command) =>
    command.type === 'Record'
      ? [command.proposed]
      : (mayPublishLessons(command) ?? [create(LessonsIntendedSchema, command.intent)]),
  evolve: (state, event) => (event.$typeName === 'suture.lesson_proposal.v1.LessonsProposed' ? event : state),
};

/** Where coding agents read their instructions, in the order in which they are preferred. */
export const INSTRUCTION_FILES = ['AGENTS.md', 'CLAUDE.md'] as const;
