import type { Storage } from '#domain';
import type { Bus } from './bus.js';
import { BUCKETS, STREAMS, TRIAL_KEY } from './layout.js';

/** Less could fit in a block that the file already has, and so be written to a full disk. */
const ONE_BLOCK = new Uint8Array(4096);

/** Each replaces the last, so nothing grows. A write to the log itself would stay for good. */
export async function tryWrite(bus: Bus): Promise<void> {
  await (await bus.bucket(BUCKETS.cursors)).put(TRIAL_KEY, ONE_BLOCK);
}

export async function storageOf({ manager }: Bus): Promise<Storage> {
  const [log, deliveries, blobs] = await Promise.all([
    manager.streams.info(STREAMS.events),
    manager.streams.info(STREAMS.deliveries),
    manager.streams.info(STREAMS.blobs),
  ]);
  const followers = log.cluster?.replicas ?? [];
  const behind = followers.filter(({ current, offline }) => !current || offline).map(({ name }) => name);
  return {
    behind,
    currentCopies: (log.cluster?.leader ? 1 : 0) + followers.length - behind.length,
    wantedCopies: log.config.num_replicas,
    events: log.state.messages,
    bytes: { events: log.state.bytes, deliveries: deliveries.state.bytes, blobs: blobs.state.bytes },
  };
}
