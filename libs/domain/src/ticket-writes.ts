import type { TicketCreated, TicketNoted, TicketNoteRequested, TicketRefused, TicketWriteIntended } from '#events';
import type { Decider } from './decider.js';
import { DAY_MS } from './limits.js';
import type { OrganisationSettings } from './organisation.js';
import type { Aggregate } from './owners.js';
import { FORGE_TRACKER } from './trackers.js';

/** Each look costs requests, so a restored install does not look for good. */
const LOOK_AFTER_RESTORE_MS = 30 * DAY_MS;

type Outcome = TicketCreated | TicketRefused | TicketNoted;

interface TicketWrite {
  /** When the write was last about to be sent. Without an outcome, it may or may not have taken effect. */
  readonly intendedAtMs?: number;
  readonly outcome?: Outcome;
}

export type TicketWriteDecider = Decider<TicketWrite, TicketWriteIntended | Outcome, TicketWriteIntended | Outcome>;

/** A record of one effect, written under a lease by the worker that makes it. */
function writtenOnce(aggregate: Aggregate): TicketWriteDecider {
  return {
    aggregate,
    initial: {},
    decide: (effect, { outcome }) => (outcome ? [] : [effect]),
    evolve: (state, event) => ('atMs' in event ? { intendedAtMs: event.atMs } : { ...state, outcome: event }),
  };
}

const [ON_TRACKER, ON_FORGE] = [writtenOnce('ticket'), writtenOnce('forge-ticket')];

/** When a write may have been sent before: by an earlier try, or by the install whose backup this one is. */
export function maybeSent(
  { intendedAtMs }: TicketWrite,
  { backedUpAtMs, restoredAtMs }: Pick<OrganisationSettings, 'backedUpAtMs' | 'restoredAtMs'>,
  nowMs: number,
): { fromMs: number; untilMs: number } | undefined {
  const times = [
    ...(intendedAtMs === undefined ? [] : [intendedAtMs]),
    ...(restoredAtMs > 0 && nowMs < restoredAtMs + LOOK_AFTER_RESTORE_MS ? [backedUpAtMs, restoredAtMs] : []),
  ];
  return times.length === 0 ? undefined : { fromMs: Math.min(...times), untilMs: Math.max(...times) };
}

/** Each of the two services that write to trackers has an aggregate of its own. */
export function ticketWriteIn(tracker: string): TicketWriteDecider {
  return tracker === FORGE_TRACKER ? ON_FORGE : ON_TRACKER;
}

/** Its id is made of the pull request, the ticket and the news, so each is asked for once. */
export const ticketNote: Decider<boolean, TicketNoteRequested, TicketNoteRequested> = {
  aggregate: 'ticket-note',
  initial: false,
  decide: (request, requested) => (requested ? [] : [request]),
  evolve: () => true,
};
