import {
  type BriefCallCounted,
  BriefCallCountedSchema,
  type BriefRefused,
  type BriefWidened,
  BriefWidenedSchema,
  type BriefWritten,
  create,
  isMessage,
} from '#events';
import type { Scoped } from './case/scoping.js';
import { type Case, objectionToChanging } from './case/state.js';
import { type Decider, type Refusal, refuse } from './decider.js';
import { deriveId } from './ids.js';

const REMEMBERED_SCOPINGS = 100;

export interface Briefing {
  /** The latest, which the case may have yet to take. */
  readonly widening?: BriefWidened;
  readonly answeredScopeIds: readonly string[];
}

type Command =
  | { readonly type: 'Answer'; readonly answer: BriefWritten | BriefRefused }
  | { readonly type: 'Widen'; readonly widening: BriefWidened };

/** One for each case. */
export const briefing: Decider<Briefing, Command, BriefWritten | BriefRefused | BriefWidened> = {
  aggregate: 'brief',
  initial: { answeredScopeIds: [] },

  decide(command, { answeredScopeIds }, { actor }) {
    if (command.type === 'Answer') return answeredScopeIds.includes(command.answer.scopeId) ? [] : [command.answer];
    return actor.kind === 'member' ? [command.widening] : refuse('FORBIDDEN', 'Only a person can widen a brief.');
  },

  evolve: ({ widening, answeredScopeIds }, event) => ({
    widening: isMessage(event, BriefWidenedSchema) ? event : widening,
    answeredScopeIds: isMessage(event, BriefWidenedSchema)
      ? answeredScopeIds
      : [...answeredScopeIds, event.scopeId].slice(-REMEMBERED_SCOPINGS),
  }),
};

/** A widening counts only on the brief that it was made from. */
export function takeWidening({ brief, method, scoping }: Case, { widening }: Briefing): Scoped | undefined {
  const isDue = brief && method && !scoping && widening?.scopeId === brief.scopeId && widening.fromBlob === brief.blob;
  return isDue ? { scopeId: brief.scopeId, briefBlob: widening.briefBlob, method } : undefined;
}

export function objectionToWidening(state: Case): Refusal | undefined {
  if (state.merge) return refuse('ALREADY_MERGED', "This case's fix has been merged.");
  if (state.ended) return objectionToChanging(state);
  if (state.scoping) return refuse('CASE_BUSY', 'A new brief is being written. Widen that one.');
  return state.brief ? undefined : refuse('NO_BRIEF', 'This case has no brief yet. `suture cases scope` writes one.');
}

/** One for each day, by UTC. Its state is the scopings that have called a model. */
export const briefDay: Decider<
  readonly string[],
  { readonly scopeId: string; readonly limit: number },
  BriefCallCounted
> = {
  aggregate: 'brief-day',
  initial: [],

  decide({ scopeId, limit }, counted) {
    if (counted.includes(scopeId)) return [];
    if (counted.length < limit) return [create(BriefCallCountedSchema, { scopeId })];
    return refuse(
      'BRIEF_LIMIT',
      `A model may be asked for ${limit} briefs a day, and has been. Scope it again after 00:00 UTC, or raise that in the case policy.`,
    );
  },

  evolve: (counted, { scopeId }) => [...counted, scopeId],
};

export function briefDayIdOf(day: string): string {
  return deriveId('brief-day', day);
}
