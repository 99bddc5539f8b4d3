import type { JsMsg, OrderedConsumerOptions } from '@nats-io/jetstream';
import type { Bus } from './bus.js';
import { STREAMS } from './layout.js';

/** A chunk of a blob or a delivery is up to a megabyte. */
const A_FETCH = { small: 1000, large: 64 };

/** A stream from its start, until nothing is left or that sequence is passed. It may be written to meanwhile. */
export async function* messagesOf(
  bus: Bus,
  stream: string,
  untilSequence = Infinity,
  options: Partial<OrderedConsumerOptions> = {},
): AsyncGenerator<JsMsg> {
  const hasMore = async (after: number): Promise<boolean> => {
    const next = { seq: after + 1, next_by_subj: '>' };
    return after < untilSequence && Boolean(await bus.manager.streams.getMessage(stream, next));
  };
  const size = stream === STREAMS.events || options.headers_only ? A_FETCH.small : A_FETCH.large;
  const consumer = await bus.stream.consumers.get(stream, options);
  try {
    for (let reached = 0; await hasMore(reached);) {
      for await (const message of await consumer.fetch({ max_messages: size, expires: 5000 })) {
        if (message.seq > untilSequence) return;
        yield message;
        reached = message.seq;
        if (message.info.pending === 0) break;
      }
    }
  } finally {
    await consumer.delete().catch(() => undefined);
  }
}

/** What a bucket holds, by subject. */
export async function entriesOf(bus: Bus, bucket: string): Promise<Map<string, JsMsg>> {
  const entries = new Map<string, JsMsg>();
  for await (const message of messagesOf(bus, `KV_${bucket}`)) {
    const isDeleted = message.headers?.has('KV-Operation') || message.headers?.has('Nats-Marker-Reason');
    if (isDeleted) entries.delete(message.subject);
    else entries.set(message.subject, message);
  }
  return entries;
}
