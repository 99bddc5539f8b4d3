import {
  type BriefCallCounted,
  BriefCallCountedSchema,
  type BriefRefused,
  type BriefWidened,
  type BriefWritten,
  create,
} from '#events';
import { type Case, objectionToChanging } from './case/state.js';
import { type Decider, type Refusal, refuse } from './decider.js';
import { deriveId } from './ids.js';

export const MAX_BRIEF_CALLS_A_DAY = 25;
const REMEMBERED_SCOPINGS = 100;

export interface Briefing {
  /** The brief that stands, once there is one. */
  readonly current?: { readonly repositoryId: string; readonly briefBlob: string };
  readonly answeredScopeIds: readonly string[];
}

type Command =
  | { readonly type: 'Answer'; readonly answer: BriefWritten | BriefRefused }
  | { readonly type: 'Widen'; readonly fromBlob: string; readonly widening: BriefWidened };

/** One for each case. */
export const briefing: Decider<Briefing, Command, BriefWritten | BriefRefused | BriefWidened> = {
  aggregate: 'brief',
  initial: { answeredScopeIds: [] },

  decide(command, { current, answeredScopeIds }, { actor }) {
    if (command.type === 'Answer') return answeredScopeIds.includes(command.answer.scopeId) ? [] : [command.answer];
    if (actor.kind !== 'member') return refuse('FORBIDDEN', 'Only a person can widen a brief.');
    return current?.briefBlob === command.fromBlob
      ? [command.widening]
      : refuse('BRIEF_CHANGED', 'The brief changed meanwhile. Read it, and widen it again.');
  },

  evolve: ({ current, answeredScopeIds }, event) => ({
    current: 'briefBlob' in event ? { repositoryId: event.repositoryId, briefBlob: event.briefBlob } : current,
    answeredScopeIds:
      'scopeId' in event ? [...answeredScopeIds, event.scopeId].slice(-REMEMBERED_SCOPINGS) : answeredScopeIds,
  }),
};

export function objectionToWidening(state: Case): Refusal | undefined {
  if (state.merge) return refuse('ALREADY_MERGED', "This case's fix has been merged.");
  if (state.ended) return objectionToChanging(state);
  if (state.scoping) return refuse('CASE_BUSY', 'A new brief is being written. Widen that one.');
  return state.brief ? undefined : refuse('NO_BRIEF', 'This case has no brief yet. `suture cases scope` writes one.');
}

/** One for each day, by UTC. Its state is the scopings that have called a model. */
export const briefDay: Decider<readonly string[], { readonly scopeId: string }, BriefCallCounted> = {
  aggregate: 'brief-day',
  initial: [],

  decide({ scopeId }, counted) {
    if (counted.includes(scopeId)) return [];
    if (counted.length < MAX_BRIEF_CALLS_A_DAY) return [create(BriefCallCountedSchema, { scopeId })];
    return refuse(
      'BRIEF_LIMIT',
      `A model has been asked for ${MAX_BRIEF_CALLS_A_DAY} briefs today, which is the most. Scope it again after 00:00 UTC.`,
    );
  },

  evolve: (counted, { scopeId }) => [...counted, scopeId],
};

export function briefDayIdOf(day: string): string {
  return deriveId('brief-day', day);
}
