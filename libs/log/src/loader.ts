import { globSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { brotliCompress, brotliDecompress, constants } from 'node:zlib';
import type { StoredMsg } from '@nats-io/jetstream';
import { Logger } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { type Decider, deriveId, messageOf, ownerOf, sha256 } from '#domain';
import { isMessage, LeaseTakenSchema, type Message } from '#events';
import type { Bus } from './bus.js';
import { claimedVersion, type StoredEvent, unsealIfEvent } from './envelope.js';
import { historyOf } from './history.js';
import { BUCKETS, eventSubject, STREAMS } from './layout.js';

/** An aggregate as of one sequence of the log. */
export interface Loaded<State> {
  readonly state: State;
  /** Of the last message under the aggregate's subjects, event or not. An append names it. */
  readonly sequence: number;
  readonly version: number;
  readonly leaseHolder?: string;
}

export const SNAPSHOT_EVERY_EVENTS = 50;
/** Fewer are replayed as quickly as a snapshot is looked for. */
const MIN_SNAPSHOT_EVENTS = 4;
const SNAPSHOTS_AT_ONCE = 8;
const SNAPSHOT_ALL_WITHIN_MS = 10_000;
const CACHED_AGGREGATES = 5000;

/** The default takes seconds for a large backlog. */
const QUICKLY = { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } };

const DOMAIN_DIR = `${import.meta.dirname}/../../domain/src`;
/** Names the domain's code, so that a state which other rules folded is never read. */
const RULES_ID = deriveId(
  'rules',
  ...globSync('**/*.[jt]s', { cwd: DOMAIN_DIR })
    .sort()
    .map((file) => readFileSync(`${DOMAIN_DIR}/${file}`, 'utf8')),
);

/** Folds an aggregate from its last known state, in memory or in a snapshot, and the events since. */
export class Loader {
  private readonly cache = new LRUCache<string, Loaded<unknown>>({ max: CACHED_AGGREGATES });
  private readonly snapshots = new WeakSet<Loaded<unknown>>();

  constructor(private readonly bus: Bus) {}

  async load<State, Event extends Message>(decider: Decider<State, never, Event>, id: string): Promise<Loaded<State>> {
    const filter = eventSubject(decider.aggregate, id, '*');
    let loaded = this.lastKnown(decider, id);
    const last = await this.bus.manager.streams.getMessage(STREAMS.events, { last_by_subj: filter });
    if (last && loaded && loaded.sequence >= last.seq) return loaded;
    if (last && !loaded && (claimedVersion(last.header) || Infinity) >= MIN_SNAPSHOT_EVENTS) {
      loaded = await this.readSnapshot<State>(decider.aggregate, id);
    }
    loaded ??= { state: decider.initial, sequence: 0, version: 0 };
    const unread = last && last.seq > loaded.sequence ? historyOf(this.bus, filter, loaded.sequence, last) : [];
    for await (const message of unread) {
      const stored = this.eventIn(message);
      // A copy of an earlier event has a good signature, but not the next version.
      const events: Message[] = stored && stored.version > loaded.version ? [stored.event] : [];
      loaded = advance(decider, loaded, events, message.seq);
    }
    // An append may have overtaken this load.
    if (loaded.sequence >= (this.lastKnown(decider, id)?.sequence ?? 0)) this.cache.set(filter, loaded);
    return loaded;
  }

  /** As it was last loaded or written here, which the log may have left behind. */
  lastKnown<State, Event extends Message>(
    decider: Decider<State, never, Event>,
    id: string,
  ): Loaded<State> | undefined {
    return this.cache.get(eventSubject(decider.aggregate, id, '*')) as Loaded<State> | undefined;
  }

  /** Takes in what was just appended. A lost snapshot costs only time. */
  async remember<State, Event extends Message>(
    decider: Decider<State, never, Event>,
    id: string,
    before: Loaded<State>,
    after: Loaded<State>,
  ): Promise<void> {
    this.cache.set(eventSubject(decider.aggregate, id, '*'), after);
    if (Math.floor(after.version / SNAPSHOT_EVERY_EVENTS) > Math.floor(before.version / SNAPSHOT_EVERY_EVENTS)) {
      await this.writeSnapshot(decider.aggregate, id, after);
    }
  }

  /** Of those in memory that have changed since their snapshots, for as long as a stop can wait. */
  async snapshotAll(aggregate: string): Promise<void> {
    const due = [...this.cache.entries()].flatMap(([filter, loaded]) => {
      const id = filter.split('.').at(-2) ?? '';
      const isDue = loaded.version >= MIN_SNAPSHOT_EVENTS && !this.snapshots.has(loaded);
      return isDue && filter === eventSubject(aggregate, id, '*') ? [{ id, loaded }] : [];
    });
    const giveUpAtMs = Date.now() + SNAPSHOT_ALL_WITHIN_MS;
    await pLimit(SNAPSHOTS_AT_ONCE).map(due, async ({ id, loaded }) => {
      if (Date.now() < giveUpAtMs && this.bus.connected) await this.writeSnapshot(aggregate, id, loaded);
    });
  }

  private async writeSnapshot(aggregate: string, id: string, loaded: Loaded<unknown>): Promise<void> {
    this.snapshots.add(loaded);
    const key = snapshotKey(aggregate, id);
    const content = await promisify(brotliCompress)(serialize(loaded), QUICKLY);
    const signature = Buffer.from(`${this.bus.keyring.sign(['snapshot', key, sha256(content)])} `);
    const bucket = await this.bus.bucket(BUCKETS.snapshots);
    await bucket.put(key, Buffer.concat([signature, content])).catch((error: unknown) => {
      const what = `The snapshot of ${aggregate} ${id}, of ${content.length} bytes, was not stored`;
      new Logger('loader').warn(`${what}, so loading it will replay more events: ${messageOf(error)}`);
    });
  }

  private eventIn({ subject, seq: sequence, header: headers, data }: StoredMsg): StoredEvent | undefined {
    return unsealIfEvent({ subject, sequence, headers, data }, this.bus.keyring);
  }

  private async readSnapshot<State>(aggregate: string, id: string): Promise<Loaded<State> | undefined> {
    const key = snapshotKey(aggregate, id);
    const entry = await (await this.bus.bucket(BUCKETS.snapshots)).get(key);
    if (!entry) return undefined;
    const signed = Buffer.from(entry.value);
    const space = signed.indexOf(' ');
    const [signature, content] = [signed.toString('utf8', 0, space), signed.subarray(space + 1)];
    if (!this.bus.keyring.isSignedBy(ownerOf(aggregate) ?? '', ['snapshot', key, sha256(content)], signature)) {
      return undefined;
    }
    const loaded = deserialize(await promisify(brotliDecompress)(content)) as Loaded<State>;
    this.snapshots.add(loaded);
    return loaded;
  }
}

function snapshotKey(aggregate: string, id: string): string {
  return `${ownerOf(aggregate)}.${aggregate}.${id}.${RULES_ID}`;
}

export function advance<State, Event extends Message>(
  decider: Decider<State, never, Event>,
  from: Loaded<State>,
  events: readonly Message[],
  sequence: number,
): Loaded<State> {
  let { state, leaseHolder } = from;
  for (const event of events) {
    if (isMessage(event, LeaseTakenSchema)) leaseHolder = event.holder;
    else state = decider.evolve(state, event as Event);
  }
  return { state, leaseHolder, sequence, version: from.version + events.length };
}
