import { randomUUID } from 'node:crypto';
import { JetStreamApiCodes, JetStreamApiError, StorageType, type StreamConfig } from '@nats-io/jetstream';
import { Kvm } from '@nats-io/kv';
import { nanos } from '@nats-io/transport-node';
import semver from 'semver';
import { DAY_MS, messageOf, OLDEST_NATS } from '#domain';
import { Bus, type BusAddress } from './bus.js';
import { BUCKETS, LOG_ID, PREFIXES, RESTORING, STREAMS } from './layout.js';
import { consumerOf, readSubscribers, type Subscriber } from './subscribers.js';

const MADE_BY = 'suture.made-by';
const DELIVERY_RETENTION_MS = 7 * DAY_MS;
const SNAPSHOT_RETENTION_MS = 30 * DAY_MS;

export interface Layout {
  readonly leaseMs: number;
  /** Left out, it stays as the log has it, or is one. */
  readonly replicas?: number;
}

/** Creates the streams and buckets, or brings their settings up to date. Nothing stored is touched. */
export async function provision(address: BusAddress, layout: Layout): Promise<void> {
  const bus = await Bus.connect('setup', address);
  try {
    await provisionStreams(bus, layout);
    await requireOwnLog(bus);
    for (const subscriber of await readSubscribers(address.credentialsDir)) await ensureConsumer(bus, subscriber);
  } finally {
    await bus.close();
  }
}

export async function provisionStreams(
  bus: Bus,
  { replicas: asked, leaseMs }: Layout,
  restoring?: { readonly firstDelivery: number },
): Promise<void> {
  requireUsableServer(bus);
  const replicas = asked ?? (await replicasOfLog(bus));
  if (replicas > 1 && !bus.isClustered) {
    throw new Error(
      `SUTURE_NATS_REPLICAS is ${replicas}, but this NATS server is not in a cluster, and can keep only one copy. Set it to 1.`,
    );
  }
  const durable = { storage: StorageType.File, num_replicas: replicas, allow_atomic: true };
  await ensureStream(
    bus,
    { name: STREAMS.events, subjects: [`${PREFIXES.events}.>`], deny_delete: true, deny_purge: true, ...durable },
    restoring && { [RESTORING]: 'true' },
  );
  await ensureStream(bus, {
    name: STREAMS.blobs,
    subjects: [`${PREFIXES.blobs}.>`],
    max_msgs_per_subject: 1,
    ...durable,
  });
  await ensureStream(bus, {
    name: STREAMS.deliveries,
    subjects: [`${PREFIXES.deliveries}.>`, `${PREFIXES.deliveryBodies}.>`],
    max_age: nanos(DELIVERY_RETENTION_MS),
    ...(restoring && { first_seq: restoring.firstDelivery }),
    ...durable,
  });
  const buckets = new Kvm(bus.stream);
  await buckets.create(BUCKETS.snapshots, { replicas, ttl: SNAPSHOT_RETENTION_MS });
  await buckets.create(BUCKETS.secrets, { replicas, history: 1 });
  await buckets.create(BUCKETS.cursors, { replicas });
  await buckets.create(BUCKETS.timers, { replicas, markerTTL: 60_000 });
  await buckets.create(BUCKETS.leases, { replicas, ttl: leaseMs });
  // `create` leaves a bucket that exists as it is.
  for (const bucket of Object.values(BUCKETS)) {
    await bus.manager.streams.update(`KV_${bucket}`, {
      num_replicas: replicas,
      ...(bucket === BUCKETS.leases && { max_age: nanos(leaseMs), duplicate_window: nanos(leaseMs) }),
    });
  }
}

async function replicasOfLog({ manager }: Bus): Promise<number> {
  const streams = await Array.fromAsync(manager.streams.list());
  return streams.find(({ config }) => config.name === STREAMS.events)?.config.num_replicas ?? 1;
}

function requireUsableServer({ connection: { info } }: Bus): void {
  if (!info?.jetstream) throw new Error('This NATS server has JetStream turned off. Start it with `--jetstream`.');
  if (semver.lt(info.version, OLDEST_NATS))
    throw new Error(`NATS ${info.version} is too old: Suture needs ${OLDEST_NATS} or later.`);
}

/** Rejects unless the server holds the whole of an install that has these credentials. */
export async function requireInstall(address: BusAddress): Promise<void> {
  const bus = await Bus.connect('setup', address);
  await requireOwnLog(bus).finally(() => bus.close());
}

/** Under other keys, every stored event would be passed over as forged. */
export async function requireOwnLog(bus: Bus): Promise<void> {
  const { config } = await bus.manager.streams.info(STREAMS.events).catch((error: unknown) => {
    if (!isMissingStream(error)) throw error;
    throw new Error('This NATS server holds no install. Set SUTURE_NATS_URL to the one that does.');
  });
  const { metadata } = config;
  if (metadata?.[RESTORING])
    throw new Error('A restore into this NATS server has not finished. Run `suture restore` again.');
  if (bus.keyring.isSignedBy('setup', [MADE_BY], metadata?.[MADE_BY] ?? '')) return;
  throw new Error(
    'This NATS server holds a log that was written with other credentials. ' +
      'Set SUTURE_CREDENTIALS to the folder that it was set up with.',
  );
}

async function ensureStream(
  bus: Bus,
  config: Partial<StreamConfig> & { name: string },
  marks?: Record<string, string>,
): Promise<void> {
  try {
    await bus.manager.streams.update(config.name, config);
  } catch (error) {
    if (!isMissingStream(error)) throw error;
    await bus.manager.streams
      .add({ ...config, metadata: { ...marks, [LOG_ID]: randomUUID(), [MADE_BY]: bus.keyring.sign([MADE_BY]) } })
      // Another process may have started at the same moment, and won.
      .catch((refusal: unknown) =>
        bus.manager.streams.update(config.name, config).catch(() => {
          const what = `the stream ${config.name} with SUTURE_NATS_REPLICAS=${config.num_replicas}`;
          throw new Error(`NATS did not create ${what}: ${messageOf(refusal)}`);
        }),
      );
  }
}

function isMissingStream(error: unknown): boolean {
  return error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamNotFound;
}

/** One that exists keeps its place in the log. */
async function ensureConsumer({ manager }: Bus, subscriber: Subscriber): Promise<void> {
  const config = consumerOf(subscriber);
  try {
    await manager.consumers.update(subscriber.stream, subscriber.consumer, { filter_subjects: config.filter_subjects });
  } catch (error) {
    if (!(error instanceof JetStreamApiError && error.code === JetStreamApiCodes.ConsumerNotFound)) throw error;
    await manager.consumers.add(subscriber.stream, config);
  }
}
