import type { StoredMsg } from '@nats-io/jetstream';
import type { MsgHdrs } from '@nats-io/transport-node';
import { present } from '#events';
import type { Bus } from './bus.js';
import { STREAMS } from './layout.js';

const GUARD_SEQUENCE = 'Nats-Expected-Last-Subject-Sequence';
const GUARD_SUBJECTS = 'Nats-Expected-Last-Subject-Sequence-Subject';
/** They are held in memory until the earliest is found. */
const MAX_TRACED = 1000;

/** Has NATS store a message only if the last one under these subjects has this sequence. */
export function guard(headers: MsgHdrs, filter: string, sequence: number): void {
  headers.set(GUARD_SEQUENCE, String(sequence));
  headers.set(GUARD_SUBJECTS, filter);
}

/** One aggregate's messages after a sequence, up to and including `last`, in order. */
export async function* historyOf(bus: Bus, filter: string, after: number, last: StoredMsg): AsyncGenerator<StoredMsg> {
  const traced = [last];
  let earliest = last;
  // NATS finds a message by its sequence at once, but the next under a wildcard only by reading all that lies between.
  while (traced.length < MAX_TRACED) {
    const seq = sequenceBefore(earliest, filter);
    if (seq <= after) return yield* traced.reverse();
    const message = await bus.manager.streams.getMessage(STREAMS.events, { seq });
    if (!message?.subject.startsWith(filter.slice(0, -'*'.length))) break;
    traced.push((earliest = message));
  }
  for (let seq = after + 1; ;) {
    const next = { seq, next_by_subj: filter };
    const message = present((await bus.manager.streams.getMessage(STREAMS.events, next)) ?? undefined);
    if (message.seq >= earliest.seq) return yield* traced.reverse();
    yield message;
    seq = message.seq + 1;
  }
}

/** None of the aggregate's messages lies between that and this: an append's first has a guard, and the rest follow it. */
function sequenceBefore({ header, seq }: StoredMsg, filter: string): number {
  // Only a guard that NATS enforced says anything, and it passes over an empty one.
  const isGuarded = header.get(GUARD_SUBJECTS) === filter && /^\d+$/.test(header.get(GUARD_SEQUENCE));
  return isGuarded ? Number(header.get(GUARD_SEQUENCE)) : seq - 1;
}
