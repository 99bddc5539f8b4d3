import { DeliverPolicy } from '@nats-io/jetstream';
import { type Bus, isMidBatch } from './bus.js';
import { type StoredEvent, unsealIfEvent } from './envelope.js';
import { LOG_ID, STREAMS } from './layout.js';

const MAX_BATCH_EVENTS = 1000;
/** The embedded Postgres answers nobody else while a batch is written. */
const MAX_BATCH_BYTES = 1024 * 1024;

export interface Batch {
  readonly events: readonly StoredEvent[];
  /** The sequence up to which the log has now been read. */
  readonly sequence: number;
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
  const consumer = await bus.stream.consumers.get(STREAMS.events, {
    deliver_policy: DeliverPolicy.StartSequence,
    opt_start_seq: afterSequence + 1,
  });
  const messages = await consumer.consume({ max_messages: MAX_BATCH_EVENTS });
  const stop = (): void => messages.stop();
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  try {
    let events: StoredEvent[] = [];
    let bytes = 0;
    for await (const { subject, seq: sequence, headers, data, info } of messages) {
      const stored = unsealIfEvent({ subject, sequence, headers, data }, bus.keyring);
      if (stored) events.push(stored);
      bytes += data.length;
      // `pending` is as of the sending, when a reader that has fallen behind since was still level.
      const hasMore = info.pending > 0 || messages.getProcessed() < messages.getReceived() || isMidBatch(headers);
      if (hasMore && events.length < MAX_BATCH_EVENTS && bytes < MAX_BATCH_BYTES) continue;
      yield { events, sequence };
      events = [];
      bytes = 0;
    }
  } finally {
    signal.removeEventListener('abort', stop);
    stop();
  }
}
