import { JetStreamApiError } from '@nats-io/jetstream';
import { BlobLost, Retention } from '#domain';
import { BlobStore } from './blob-store.js';
import type { Bus } from './bus.js';
import { unsealIfEvent } from './envelope.js';
import { lastSequence } from './follow.js';
import { STREAMS } from './layout.js';
import { messagesOf } from './stream-messages.js';

interface Sweep {
  readonly nowMs: number;
  readonly days: number;
  /** What was put since may be named by an event that is not in the log yet. By NATS's clock. */
  readonly putBeforeMs: number;
  readonly signal?: AbortSignal;
}

/** Deletes the blobs that neither the log nor a blob that it needs refers to, and gives their number. */
export async function sweepBlobs(bus: Bus, { nowMs, days, putBeforeMs, signal }: Sweep): Promise<number> {
  const [stored, old] = [new Set<string>(), new Map<string, number[]>()];
  for await (const { subject, seq, time } of messagesOf(bus, STREAMS.blobs, Infinity, { headers_only: true })) {
    const hash = subject.split('.').at(-2) ?? '';
    stored.add(hash);
    if (time.getTime() < putBeforeMs) old.set(hash, [...(old.get(hash) ?? []), seq]);
  }
  if (old.size === 0) return 0;

  const retention = new Retention(days);
  for await (const { subject, seq: sequence, headers, data } of messagesOf(
    bus,
    STREAMS.events,
    await lastSequence(bus),
  )) {
    signal?.throwIfAborted();
    const event = unsealIfEvent({ subject, sequence, headers, data }, bus.keyring);
    if (event) retention.read(event);
  }
  const needed = retention.neededAt(nowMs).intersection(stored).union(stored.difference(old));
  const blobs = new BlobStore(bus);
  for (const hash of needed) {
    signal?.throwIfAborted();
    old.delete(hash);
    if (old.size === 0) break;
    for (const inner of await hashesInside(blobs, hash)) if (stored.has(inner)) needed.add(inner);
  }

  // By sequence, so that a chunk which has been put again since stays.
  for (const sequence of [...old.values()].flat()) {
    await bus.manager.streams.deleteMessage(STREAMS.blobs, sequence, false).catch((error: unknown) => {
      if (!(error instanceof JetStreamApiError)) throw error;
    });
  }
  return old.size;
}

async function hashesInside(blobs: BlobStore, hash: string): Promise<string[]> {
  try {
    return (
      Buffer.from(await blobs.get(hash))
        .toString('latin1')
        .match(/[0-9a-f]{64}/g) ?? []
    );
  } catch (error) {
    if (error instanceof BlobLost) return [];
    throw error;
  }
}
