import { DeliverPolicy, type JsMsg } from '@nats-io/jetstream';
import { Bus, type BusAddress } from '../bus.js';
import { lastSequence } from '../follow.js';
import { BUCKETS, STREAMS } from '../layout.js';
import { requireOwnLog } from '../provision.js';
import { entriesOf, messagesOf } from '../stream-messages.js';
import { FORMAT, type Header, type Saved, writeBackup } from './file.js';

/**
 * Services go on working meanwhile, so the order matters. What says that work is still to do is read before the log's
 * end is fixed, and what the log refers to is read after it. Work that falls between is done again, never lost.
 */
export async function takeBackup(address: BusAddress, file: string): Promise<Header> {
  await using cleanUp = new AsyncDisposableStack();
  const bus = cleanUp.adopt(await Bus.connect('setup', address), (open) => open.close());
  await requireOwnLog(bus);
  const consumers = [...(await consumersOf(bus, STREAMS.events)), ...(await consumersOf(bus, STREAMS.deliveries))];
  const cursors = await entriesOf(bus, BUCKETS.cursors);
  const timers = await entriesOf(bus, BUCKETS.timers);
  const secrets = await entriesOf(bus, BUCKETS.secrets);

  const sequence = await lastSequence(bus);
  const { state } = await bus.manager.streams.info(STREAMS.deliveries);
  const firstDelivery = state.messages > 0 ? state.first_seq : state.last_seq + 1;
  const header = { sutureBackup: FORMAT, takenAt: new Date().toISOString(), sequence, firstDelivery, consumers };

  for (const [subject, timer] of await entriesOf(bus, BUCKETS.timers)) {
    if (Number(timer.string()) < Number(timers.get(subject)?.string() ?? Infinity)) timers.set(subject, timer);
  }
  for (const [subject, secret] of await entriesOf(bus, BUCKETS.secrets)) secrets.set(subject, secret);

  async function* records(): AsyncGenerator<Header | Saved> {
    yield header;
    for await (const message of messagesOf(bus, STREAMS.events, sequence)) yield saved(message);
    for await (const message of messagesOf(bus, STREAMS.deliveries, state.last_seq)) yield saved(message);
    for await (const message of messagesOf(bus, STREAMS.blobs)) yield saved(message);
    for (const bucket of [cursors, timers, secrets]) yield* bucket.values().map(saved);
  }
  await writeBackup(file, bus.keyring, records());
  return header;
}

async function consumersOf(bus: Bus, stream: string): Promise<Header['consumers']> {
  const all = await Array.fromAsync(bus.manager.consumers.list(stream));
  return all
    .filter(({ config }) => config.durable_name)
    .map(({ config, ack_floor: finished, delivered, num_ack_pending: unfinished }) => {
      const { durable_name, filter_subjects, ack_policy, ack_wait, max_ack_pending, opt_start_seq = 1 } = config;
      const next = Math.max((unfinished > 0 ? finished : delivered).stream_seq + 1, opt_start_seq);
      const start = { deliver_policy: DeliverPolicy.StartSequence, opt_start_seq: next };
      return { stream, config: { durable_name, filter_subjects, ack_policy, ack_wait, max_ack_pending, ...start } };
    });
}

function saved({ info: { stream }, seq: sequence, subject, headers, data }: JsMsg): Saved {
  // The server's own headers guarded the first write, and would refuse the second.
  const own = [...(headers ?? [])].filter(([name]) => !name.startsWith('Nats-'));
  const base64 = Buffer.from(data).toString('base64');
  return {
    stream,
    sequence,
    subject,
    headers: Object.fromEntries(own.map(([name, [value = '']]) => [name, value])),
    base64,
  };
}
