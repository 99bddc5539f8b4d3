import { create, type GuardFired, type RecurrenceDecided, RecurrenceDecidedSchema } from '#events';
import { type Decider, type Refusal, refuse } from './decider.js';
import { guardWatchIdOf } from './guard-watch.js';

export const RECURRENCE_STATUSES = ['waiting', 'confirmed', 'dismissed'] as const;
export type RecurrenceStatus = (typeof RECURRENCE_STATUSES)[number];

interface Decision {
  readonly fired: GuardFired;
  readonly confirmed: boolean;
  readonly reason: string;
}

export const recurrence: Decider<RecurrenceDecided | undefined, Decision, RecurrenceDecided> = {
  aggregate: 'recurrence',
  initial: undefined,

  decide({ fired, confirmed, reason }, state, { actor }) {
    if (state) return refuse('NOT_WAITING', `This recurrence is ${statusOfRecurrence(state)} already.`);
    if (!confirmed && !reason.trim()) return refuse('REASON_REQUIRED', 'Say why this is no recurrence.');
    const place = { caseId: fired.caseId, repositoryId: fired.repositoryId, watchId: guardWatchIdOf(fired) };
    return [create(RecurrenceDecidedSchema, { ...place, confirmed, reason: reason.trim(), decidedBy: actor.name })];
  },

  evolve: (_state, event) => event,
};

export function statusOfRecurrence(decision: RecurrenceDecided | undefined): RecurrenceStatus {
  return decision ? (decision.confirmed ? 'confirmed' : 'dismissed') : 'waiting';
}

export function unknownRecurrence(): Refusal {
  return refuse('NOT_FOUND', 'There is no such recurrence. `suture recurrences list` shows them.');
}
