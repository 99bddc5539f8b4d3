import type { JsMsg } from '@nats-io/jetstream';
import { type Bus, isMidBatch } from './bus.js';
import type { StoredEvent } from './envelope.js';
import { inOrder } from './in-order.js';
import { LOG_ID, STREAMS } from './layout.js';
import { STRETCH, Stretches } from './stretches.js';

const MAX_HELD_MESSAGES = 2 * STRETCH;
const MAX_HELD_BYTES = 16 * 1024 * 1024;
/** The embedded Postgres answers nobody else while a batch is written. */
const MAX_BATCH_BYTES = 1024 * 1024;

export interface Batch {
  readonly events: readonly StoredEvent[];
  /** The sequence up to which the log has now been read. */
  readonly sequence: number;
  /** Whether the next batch is in the log already. */
  readonly hasMore?: boolean;
}

/** Tells this log from one that was created in its place, whose sequences mean something else. */
export async function logIdentity(bus: Bus): Promise<string> {
  return (await bus.manager.streams.info(STREAMS.events)).config.metadata?.[LOG_ID] ?? '';
}

export async function lastSequence(bus: Bus): Promise<number> {
  return (await bus.manager.streams.info(STREAMS.events)).state.last_seq;
}

/** The whole log after a sequence, in order, in batches of whatever has arrived. */
export async function* follow(bus: Bus, afterSequence: number, signal: AbortSignal): AsyncGenerator<Batch> {
  const source = { stream: STREAMS.events, afterSequence, ahead: MAX_HELD_MESSAGES };
  const stretches = new Stretches(bus);
  let held: JsMsg[] = [];
  let bytes = 0;
  for await (const next of inOrder(bus, source, signal)) {
    const { seq: sequence, data, info } = next.message;
    if (sequence % STRETCH === 1 && info.pending >= STRETCH - 1) stretches.expect(sequence);
    held.push(next.message);
    bytes += data.length;
    // The client parses headers when they are asked for, which would slow a rebuild by a third.
    const hasMore = next.hasMore || isMidBatch(next.message.headers);
    const endsStretch = sequence % STRETCH === 0 && (info.pending >= STRETCH || held.length === STRETCH);
    if (hasMore && !endsStretch && held.length < MAX_HELD_MESSAGES && bytes < MAX_HELD_BYTES) continue;
    yield* inBatches({ events: await stretches.eventsIn(held), sequence, hasMore });
    held = [];
    bytes = 0;
  }
}

function* inBatches(whole: Batch): Generator<Batch> {
  let [start, bytes] = [0, 0];
  for (const [at, { json, sequence }] of whole.events.entries()) {
    if ((bytes += json.length) < MAX_BATCH_BYTES || at === whole.events.length - 1) continue;
    yield { events: whole.events.slice(start, at + 1), sequence, hasMore: true };
    [start, bytes] = [at + 1, 0];
  }
  yield { ...whole, events: whole.events.slice(start) };
}
