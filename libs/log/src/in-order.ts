import { type ConsumerMessages, DeliverPolicy, type JsMsg } from '@nats-io/jetstream';
import type { Bus } from './bus.js';

const HEARTBEAT_MS = 3000;

interface Source {
  readonly stream: string;
  readonly subjects?: string;
  readonly afterSequence: number;
  /** How many messages are asked for ahead of the reader. */
  readonly ahead: number;
}

/**
 * Every message after a sequence, until the signal fires. An ordered consumer lives on one node, and the client waits for
 * that node for good. Nor does it miss a lost message until another comes. So one that is in doubt is replaced.
 */
export async function* inOrder(
  bus: Bus,
  { stream, subjects, afterSequence, ahead }: Source,
  signal: AbortSignal,
): AsyncGenerator<{ readonly message: JsMsg; readonly hasMore: boolean }> {
  for (let reached = afterSequence; !signal.aborted;) {
    const consumer = await bus.stream.consumers.get(stream, {
      deliver_policy: DeliverPolicy.StartSequence,
      opt_start_seq: reached + 1,
      filter_subjects: subjects,
    });
    const messages = await consumer.consume({ max_messages: ahead, idle_heartbeat: HEARTBEAT_MS });
    const stop = (): void => messages.stop();
    void untilInDoubt(messages).then(stop);
    signal.addEventListener('abort', stop);
    if (signal.aborted) stop();
    try {
      for await (const message of messages) {
        reached = message.seq;
        // `pending` is as of the sending, when a reader that has fallen behind since was still level.
        yield { message, hasMore: message.info.pending > 0 || messages.getProcessed() < messages.getReceived() };
      }
    } finally {
      signal.removeEventListener('abort', stop);
      stop();
    }
  }
}

async function untilInDoubt(messages: ConsumerMessages): Promise<void> {
  for await (const news of messages.status()) {
    // Once the client has made the consumer anew, the two counts no longer compare.
    if (news.type === 'heartbeats_missed' || news.type === 'ordered_consumer_recreated') return;
    if (news.type === 'heartbeat' && news.lastConsumerSequence > messages.getReceived()) return;
  }
}
