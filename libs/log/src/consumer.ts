import { setTimeout as sleep } from 'node:timers/promises';
import { AckPolicy, type Consumer, DeliverPolicy, type JsMsg } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { Logger } from '@nestjs/common';
import { messageOf } from '#domain';
import type { Bus } from './bus.js';
import type { Places } from './places.js';

const PULL_EXPIRES_MS = 5000;
/** A message can be a megabyte, and can hold a hundred deliveries. */
const MAX_PULLED = 64;
const MAX_UNACKNOWLEDGED = 20_000;
/** Handlers that stand aside keep their messages in memory. */
const MAX_HELD_BYTES = 256 * 1024 * 1024;

/** The service's one durable consumer of a stream, which its replicas share. */
export async function durableConsumer(
  bus: Bus,
  stream: string,
  subjects: string[],
  leaseMs: number,
): Promise<Consumer> {
  // One that was restored from a backup starts later, and a start cannot be changed.
  const start = (await bus.manager.consumers.info(stream, bus.user).catch(() => undefined))?.config.opt_start_seq;
  const config = {
    durable_name: bus.user,
    filter_subjects: subjects,
    deliver_policy: start ? DeliverPolicy.StartSequence : DeliverPolicy.All,
    opt_start_seq: start,
    ack_policy: AckPolicy.Explicit,
    ack_wait: nanos(leaseMs),
    max_ack_pending: MAX_UNACKNOWLEDGED,
  };
  // The client offers only "create" or "update"; the empty action means either.
  const request = JSON.stringify({ stream_name: stream, config, action: '' });
  const subject = `$JS.API.CONSUMER.CREATE.${stream}.${bus.user}`;
  const { error } = (await bus.connection.request(subject, request, { timeout: 10_000 })).json<{
    error?: { description: string };
  }>();
  if (error) throw new Error(`Cannot consume ${stream}: ${error.description}. Has \`suture setup\` been run?`);
  return bus.stream.consumers.get(stream, bus.user);
}

/** Pulls no more than it has places for, so that a waiting message is free for another replica. `handle` takes them. */
export async function consume(
  consumer: Consumer,
  { places, signal }: { readonly places: Places; readonly signal: AbortSignal },
  handle: (message: JsMsg) => Promise<void>,
): Promise<void> {
  const running = new Set<Promise<void>>();
  let heldBytes = 0;
  let onEnd: (() => void) | undefined;
  while (!signal.aborted) {
    while (heldBytes > MAX_HELD_BYTES) await new Promise<void>((wake) => (onEnd = wake));
    try {
      const count = Math.min(await places.free(), MAX_PULLED);
      const messages = await consumer.fetch({ max_messages: count, expires: PULL_EXPIRES_MS });
      const stop = (): void => messages.stop();
      signal.addEventListener('abort', stop);
      if (signal.aborted) stop();
      try {
        for await (const message of messages) {
          heldBytes += message.data.length;
          const handling = handle(message).finally(() => {
            running.delete(handling);
            heldBytes -= message.data.length;
            onEnd?.();
          });
          running.add(handling);
        }
      } finally {
        signal.removeEventListener('abort', stop);
      }
    } catch (error) {
      new Logger('consumer').warn(`Cannot pull messages: ${messageOf(error)}`);
      await sleep(500);
    }
  }
  await Promise.all(running);
}
