import { headers as newHeaders } from '@nats-io/transport-node';
import { Bus, type BusAddress, MAX_BATCH_MESSAGES, type Outgoing } from '../bus.js';
import { BUCKETS, PREFIXES, RESTORING, STREAMS } from '../layout.js';
import { type Layout, provisionStreams } from '../provision.js';
import { reencryptSecrets } from '../secrets.js';
import { checkBackup, type Header, messagesIn, type Saved } from './file.js';

const MAX_BATCH_BYTES = 8 * 1024 * 1024;
const ALL_STREAMS = [...Object.values(STREAMS), ...Object.values(BUCKETS).map((bucket) => `KV_${bucket}`)];

/**
 * Fills a NATS server that holds no log, keeping every sequence. No service starts on it until `prepare` has run, and
 * a restore that was cut short is made anew.
 */
export async function restoreBackup(
  address: BusAddress,
  file: string,
  layout: Layout,
  prepare: (header: Header) => Promise<void>,
): Promise<Header> {
  await using cleanUp = new AsyncDisposableStack();
  const bus = cleanUp.adopt(await Bus.connect('setup', address), (open) => open.close());
  const header = await checkBackup(file, bus.keyring);
  await makeRoom(bus);
  await provisionStreams(bus, layout, { firstDelivery: header.firstDelivery });
  for await (const batch of batchesOf(withoutGaps(messagesIn(file), header.firstDelivery))) await store(bus, batch);
  // Which also shows that these credentials open every one.
  await reencryptSecrets(address);
  await prepare(header);
  for (const { stream, config } of header.consumers) await bus.manager.consumers.add(stream, config);

  const { [RESTORING]: _, ...metadata } = (await bus.manager.streams.info(STREAMS.events)).config.metadata ?? {};
  await bus.manager.streams.update(STREAMS.events, { metadata });
  return header;
}

async function makeRoom({ manager }: Bus): Promise<void> {
  const existing = (await Array.fromAsync(manager.streams.list())).filter(({ config }) =>
    ALL_STREAMS.includes(config.name),
  );
  const log = existing.find(({ config }) => config.name === STREAMS.events);
  const isUsed = existing.some(({ state }) => state.messages > 0 || state.consumer_count > 0);
  if (isUsed && !log?.config.metadata?.[RESTORING]) {
    throw new Error(
      'This NATS server holds an install, and a restore replaces none. Use an empty server or data folder.',
    );
  }
  // The log goes last, as it bears the mark that allows this.
  for (const { config } of existing.toSorted((a, b) => Number(a === log) - Number(b === log))) {
    await manager.streams.delete(config.name);
  }
}

/** A parked delivery is known by its sequence, and some may have expired while the backup was taken. */
async function* withoutGaps(messages: AsyncIterable<Saved>, firstDelivery: number): AsyncGenerator<Saved> {
  let next = firstDelivery;
  for await (const message of messages) {
    if (message.stream === STREAMS.deliveries) {
      const filler = { ...message, subject: `${PREFIXES.deliveryBodies}.expired`, headers: {}, base64: '' };
      while (next++ < message.sequence) yield { ...filler, sequence: next - 1 };
    }
    yield message;
  }
}

/** Each batch is one sync to disk. Buckets take none. */
async function* batchesOf(messages: AsyncIterable<Saved>): AsyncGenerator<Saved[]> {
  let batch: Saved[] = [];
  let bytes = 0;
  for await (const message of messages) {
    const isFull = batch.length === MAX_BATCH_MESSAGES || bytes > MAX_BATCH_BYTES;
    if (batch[0] && (isFull || batch[0].stream !== message.stream || message.stream.startsWith('KV_'))) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(message);
    bytes += message.base64.length;
  }
  if (batch.length > 0) yield batch;
}

async function store(bus: Bus, batch: readonly Saved[]): Promise<void> {
  const stored = await bus.storeAll(batch.map(outgoing));
  const last = batch.at(-1);
  const keepsSequences = last?.stream === STREAMS.events || last?.stream === STREAMS.deliveries;
  if (keepsSequences && stored !== last.sequence) {
    throw new Error(
      `Something else wrote to ${last.stream} during the restore. Stop every service, and restore again.`,
    );
  }
}

function outgoing({ subject, headers: saved, base64 }: Saved): Outgoing {
  const headers = newHeaders();
  for (const [name, value] of Object.entries(saved)) headers.set(name, value);
  return { subject, headers, payload: Buffer.from(base64, 'base64') };
}
