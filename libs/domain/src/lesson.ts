import {
  create,
  type LessonAccepted,
  LessonAcceptedSchema,
  type LessonDiscarded,
  LessonDiscardedSchema,
  type LessonOffered,
  LessonOfferedSchema,
  type LessonWritten,
  LessonWrittenSchema,
} from '#events';
import { type Decider, type Refusal, refuse } from './decider.js';
import { deriveId } from './ids.js';

export const LESSON_STATUSES = ['draft', 'waiting', 'accepted', 'discarded'] as const;

export interface LessonReview {
  readonly written: LessonWritten;
  readonly status: (typeof LESSON_STATUSES)[number];
}

type Command =
  | ({ readonly type: 'Write'; readonly isMerged: boolean } & Pick<
      LessonWritten,
      'caseId' | 'repositoryId' | 'lessonBlob'
    >)
  /** That person rejected its fix. */
  | { readonly type: 'Withdraw'; readonly by: string }
  | { readonly type: 'Accept'; readonly memoryId: string; readonly edited: boolean }
  | { readonly type: 'Discard' };

const STATUS_AFTER = {
  'suture.lesson.v1.LessonOffered': 'waiting',
  'suture.lesson.v1.LessonAccepted': 'accepted',
  'suture.lesson.v1.LessonDiscarded': 'discarded',
} as const;

export const lessonReview: Decider<
  LessonReview | undefined,
  Command,
  LessonWritten | LessonOffered | LessonAccepted | LessonDiscarded
> = {
  aggregate: 'lesson',
  initial: undefined,

  decide(command, state, { actor }) {
    const isDraft = !state || state.status === 'draft';
    if (command.type === 'Write') {
      const isNews = isDraft && state?.written.lessonBlob !== command.lessonBlob;
      return [
        ...(isNews ? [create(LessonWrittenSchema, command)] : []),
        ...(isDraft && command.isMerged ? [create(LessonOfferedSchema)] : []),
      ];
    }
    const repositoryId = state?.written.repositoryId;
    if (command.type === 'Withdraw') {
      return state && isDraft ? [create(LessonDiscardedSchema, { repositoryId, reviewedBy: command.by })] : [];
    }
    const objection = objectionToReviewing(state);
    if (objection) return objection;
    if (actor.kind !== 'member') return refuse('FORBIDDEN', 'Only a person may review a lesson.');
    const review = { repositoryId, reviewedBy: actor.name };
    return command.type === 'Accept'
      ? [create(LessonAcceptedSchema, { ...command, ...review })]
      : [create(LessonDiscardedSchema, review)];
  },

  evolve(state, event) {
    if (event.$typeName === 'suture.lesson.v1.LessonWritten') return { written: event, status: 'draft' };
    return state && { ...state, status: STATUS_AFTER[event.$typeName] };
  },
};

export function objectionToReviewing(state: LessonReview | undefined): Refusal | undefined {
  if (!state) return unknownLesson();
  if (state.status === 'draft') return refuse('NOT_WAITING', 'A lesson is reviewed once its fix is merged.');
  return state.status === 'waiting' ? undefined : refuse('NOT_WAITING', `This lesson is ${state.status} already.`);
}

/** A case has one lesson for each fix that it comes to: a rejection starts the next. */
export function lessonIdOf(caseId: string, rejectionCount: number): string {
  return deriveId('lesson', caseId, rejectionCount);
}

/** A review that breaks off and is made again finds the memory that it left. */
export function memoryIdOfLesson(lessonId: string): string {
  return deriveId('lesson-memory', lessonId);
}

export function unknownLesson(): Refusal {
  return refuse('NOT_FOUND', 'There is no such lesson. `suture lessons list` shows them.');
}
