import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { headers, MsgHdrsImpl } from '@nats-io/transport-node';
import { ConsoleLogger, Logger } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { refuse, sha256, verdictStep } from '#domain';
import { AdvisoriesIndexedSchema, create, eventSchemas, VerdictReachedSchema } from '#events';
import { BlobStore, CHUNK_BYTES } from './blob-store.js';
import { ensureCredentials, readCredentials } from './credentials.js';
import { Deliveries } from './deliveries.js';
import { seal } from './envelope.js';
import { LEASE_MS, startTestBus } from './fixtures/test-bus.js';
import { follow, lastSequence } from './follow.js';
import { BUCKETS, ownKey, STREAMS } from './layout.js';
import { LeaseLost } from './lease.js';
import { SNAPSHOT_EVERY_EVENTS } from './loader.js';
import { provision } from './provision.js';
import { STRETCH } from './stretches.js';

let nats;
beforeAll(async () => {
  nats = await startTestBus();
}, 300_000);
afterAll(() => nats.stop());

let evolved = 0;
/** Appends `count` events, each numbered one above the last. */
const counter = {
  aggregate: 'feed',
  initial: [],
  decide: (count, seen) =>
    count < 0
      ? refuse('NEGATIVE', 'No.')
      : Array.from({ length: count }, (_, n) =>
          create(AdvisoriesIndexedSchema, { advisoryCount: seen.length + n + 1 }),
        ),
  evolve: (seen, { advisoryCount }) => (evolved++, [...seen, advisoryCount]),
};
const upTo = (count) => Array.from({ length: count }, (_, n) => n + 1);

describe('appending', () => {
  it('loses and repeats nothing when replicas decide at once', async () => {
    const replicas = await Promise.all(upTo(4).map(() => nats.as('scanner')));
    await Promise.all(upTo(24).map((n) => replicas[n % 4].log.execute(counter, 'race', 1 + (n % 3))));
    expect(await (await nats.as('runs')).log.read(counter, 'race')).toEqual(upTo(48));
  });

  it('guards each of several aggregates that are decided together, and appends to all or none', async () => {
    const replicas = await Promise.all(upTo(4).map(() => nats.as('scanner')));
    const together = (n, count) =>
      replicas[n % 4].log.executeTogether(counter, [
        [`own-${n}`, 1],
        ['shared', count],
      ]);
    await Promise.all(upTo(8).map((n) => together(n, 2)));
    await expect(together(1, -1)).rejects.toMatchObject({ code: 'NEGATIVE' });
    const { log } = await nats.as('runs');
    expect([await log.read(counter, 'own-1'), await log.read(counter, 'shared')]).toEqual([[1], upTo(16)]);
  });

  it('never acts, refuses or does nothing on a state that another replica has left behind', async () => {
    const [one, other] = await Promise.all(upTo(2).map(() => nats.as('scanner')));
    const whenEven = (otherwise) => ({
      ...counter,
      decide: (count, seen) => (seen.length % 2 === 0 ? counter.decide(count, seen) : otherwise),
    });
    await one.log.execute(counter, 'stale', 1);
    for (const decider of [counter, whenEven([]), whenEven(refuse('ODD', 'No.'))]) {
      await other.log.execute(counter, 'stale', 1);
      await one.log.execute(decider, 'stale', 1);
    }
    expect(await other.log.read(counter, 'stale')).toEqual(upTo(7));
  });

  it('throws a refusal and stores nothing', async () => {
    const { log } = await nats.as('scanner');
    await expect(log.execute(counter, 'refused', -1)).rejects.toMatchObject({ code: 'NEGATIVE' });
    expect(await log.read(counter, 'refused')).toEqual([]);
  });

  it('writes protobuf JSON with CloudEvents headers', async () => {
    const { bus, log } = await nats.as('scanner');
    const { sequence } = await log.execute(counter, 'plain', 1);
    const message = await bus.manager.streams.getMessage(STREAMS.events, { seq: sequence });
    expect([message.subject, message.json()]).toEqual([
      'suture.events.feed.plain.AdvisoriesIndexed',
      { advisoryCount: 1 },
    ]);
    expect(['specversion', 'source', 'type', 'actor'].map((name) => message.header.get(`ce-${name}`))).toEqual([
      '1.0',
      '/suture/scanner',
      'suture.feed.v1.AdvisoriesIndexed',
      'service:scanner',
    ]);
  });

  it('loads a long aggregate from its snapshot and the tail', async () => {
    const { log } = await nats.as('scanner');
    await log.execute(counter, 'long', SNAPSHOT_EVERY_EVENTS);
    await log.execute(counter, 'long', 3);
    evolved = 0;
    expect(await (await nats.as('scanner')).log.read(counter, 'long')).toEqual(upTo(SNAPSHOT_EVERY_EVENTS + 3));
    expect(evolved).toBe(3);
  });

  it('replays nothing of what a stopping service had in memory, and all that came after', async () => {
    const [stopping, other] = await Promise.all(upTo(2).map(() => nats.as('scanner')));
    await other.log.execute(counter, 'stopped', 5);
    await stopping.log.read(counter, 'stopped');
    await other.log.execute(counter, 'stopped', 2);
    await stopping.log.snapshotAll(counter);
    evolved = 0;
    expect(await (await nats.as('scanner')).log.read(counter, 'stopped')).toEqual(upTo(7));
    expect(evolved).toBe(2);
  });

  it('finds a history by its sequences, and searches the log only past a message that it did not write', async () => {
    const { bus, log } = await nats.as('scanner');
    const appendAmongOthers = async () => {
      await log.executeTogether(
        counter,
        ['before', 'traced', 'after'].map((id) => [id, 2]),
      );
      await log.execute(counter, 'traced', 1);
    };
    const readAnew = async () => {
      const reader = await nats.as('runs');
      const asked = jest.spyOn(reader.bus.manager.streams, 'getMessage');
      const state = await reader.log.read(counter, 'traced');
      return { state, searches: asked.mock.calls.filter(([, query]) => 'next_by_subj' in query).length };
    };
    await appendAmongOthers();
    await appendAmongOthers();
    expect(await readAnew()).toEqual({ state: upTo(6), searches: 0 });

    await log.execute(counter, 'after', 1);
    await bus.stream.publish('suture.events.feed.traced.AdvisoriesIndexed', 'noise');
    await appendAmongOthers();
    expect(await readAnew()).toEqual({ state: upTo(9), searches: 7 });
  });

  it('reads the whole history, however it is mixed with others and with messages that claim a guard', async () => {
    const [{ bus, log }, follower] = await Promise.all([nats.as('scanner'), nats.as('runs')]);
    const noise = (id, guard) => {
      const claims = headers();
      claims.set('Nats-Expected-Last-Subject-Sequence', guard);
      claims.set('Nats-Expected-Last-Subject-Sequence-Subject', `suture.events.feed.${id}.*`);
      return bus.stream.publish(`suture.events.feed.${id}.AdvisoriesIndexed`, '', { headers: claims }).catch(() => {});
    };
    const counts = { 'mixed-0': 0, 'mixed-1': 0, 'mixed-2': 0 };
    for (const step of upTo(90)) {
      const [kind, which, size] = Buffer.from(sha256(`step ${step}`), 'hex');
      const ids = [which % 3, (which + 1) % 3].slice(0, 1 + (kind % 2)).map((n) => `mixed-${n}`);
      if (kind % 5 === 0) await noise(ids[0], ['', '0', '1', 'none'][size % 4]);
      else if (kind % 5 === 1) expect(await follower.log.read(counter, ids[0])).toEqual(upTo(counts[ids[0]]));
      else {
        const commands = ids.map((id) => [id, size % 3]);
        await log.executeTogether(counter, commands);
        for (const id of ids) counts[id] += size % 3;
      }
    }
    const reader = await nats.as('runs');
    for (const [id, count] of Object.entries(counts)) {
      await noise(id, '');
      expect(await reader.log.read(counter, id)).toEqual(upTo(count));
    }
  });

  it('names each aggregate that has had an event once', async () => {
    const { log } = await nats.as('verifier');
    const reaching = { ...verdictStep, decide: () => upTo(2).map(() => create(VerdictReachedSchema)) };
    for (const id of ['listed-b', 'listed-a']) await log.execute(reaching, id, undefined);
    const ids = await (await nats.as('backlog')).log.idsWith(VerdictReachedSchema);
    expect(ids.filter((id) => id.startsWith('listed'))).toEqual(['listed-a', 'listed-b']);
    expect(ids).not.toContain('traced');
  });

  it('stores a snapshot that fits a message only when compressed, and says when one does not fit', async () => {
    const holding = (text) => ({ ...counter, evolve: (seen) => (evolved++, [...seen, text()]) });
    const replayedOf = async (id, decider) => {
      await (await nats.as('scanner')).log.execute(decider, id, SNAPSHOT_EVERY_EVENTS);
      evolved = 0;
      expect(await (await nats.as('scanner')).log.read(decider, id)).toHaveLength(SNAPSHOT_EVERY_EVENTS);
      return evolved;
    };
    const warnings: string[] = [];
    Logger.overrideLogger({ warn: (message) => warnings.push(message) });
    expect(
      await replayedOf(
        'wordy',
        holding(() => 'finding '.repeat(10_000)),
      ),
    ).toBe(0);
    expect(
      await replayedOf(
        'huge',
        holding(() => randomBytes(30_000).toString('hex')),
      ),
    ).toBe(SNAPSHOT_EVERY_EVENTS);
    Logger.overrideLogger(new ConsoleLogger());
    expect(warnings).toEqual([expect.stringMatching(/snapshot of feed huge.* was not stored/)]);
  });

  it('keeps everything when set-up is run again', async () => {
    await (await nats.as('scanner')).log.execute(counter, 'kept', 2);
    await provision(nats.address, { leaseMs: LEASE_MS, replicas: 1 });
    expect(await (await nats.as('scanner')).log.read(counter, 'kept')).toEqual([1, 2]);
  });
});

it('gives a follower whole appends, and all that it fell behind by in one batch', async () => {
  const [{ log }, { bus }] = await Promise.all([nats.as('scanner'), nats.as('projector')]);
  const batches = follow(bus, await lastSequence(bus), new AbortController().signal);
  const nextSize = async () => (await batches.next()).value.events.length;
  expect((await Promise.all([nextSize(), log.execute(counter, 'followed', 40)]))[0]).toBe(40);

  const received = bus.connection.stats().inMsgs;
  for (const _ of upTo(10)) await log.execute(counter, 'followed', 1);
  while (bus.connection.stats().inMsgs < received + 10) await sleep(5);
  expect(await nextSize()).toBe(10);
  await batches.return();
});

it('has a follower check the signatures of a stretch once, unless one is bad or the stretch differs', async () => {
  const [{ log, bus: writer }, { bus }] = await Promise.all([nats.as('scanner'), nats.as('projector')]);
  const fill = async (id) => log.execute(counter, id, STRETCH - ((await lastSequence(bus)) % STRETCH));
  const { sequence: start } = await fill('before');
  await fill('good');
  const envelope = { aggregate: 'feed', aggregateId: 'bad', version: 1, atMs: 0, actor: 'nobody' };
  await writer.storeAll([seal(create(AdvisoriesIndexedSchema), envelope, bus.keyring)]);
  const { sequence: end } = await fill('after');
  const isSignedBy = jest.spyOn(bus.keyring, 'isSignedBy');
  const read = async () => {
    isSignedBy.mockClear();
    const all = [];
    for await (const { events, sequence } of follow(bus, start, new AbortController().signal)) {
      all.push(...events);
      if (sequence === end) break;
    }
    return { all, checks: isSignedBy.mock.calls.filter(([signer]) => signer === 'scanner').length };
  };
  const first = await read();
  const parseHeaders = jest.spyOn(MsgHdrsImpl, 'decode');
  const second = await read();
  // Parsing the headers of the good stretch too would take back much of what was saved.
  expect(Math.round(parseHeaders.mock.calls.length / STRETCH)).toBe(1);
  parseHeaders.mockRestore();
  expect([first.all.length, first.checks, second.checks]).toEqual([2 * STRETCH - 1, 2 * STRETCH, STRETCH]);
  expect(second.all).toEqual(first.all);

  const cursors = await bus.bucket(BUCKETS.cursors);
  const markOf = (sequence) => ownKey('projector', `stretch ${sequence}`);
  await cursors.put(markOf(end), (await cursors.get(markOf(start + STRETCH))).value);
  expect(await read()).toEqual(second);
});

describe('permissions and signatures', () => {
  it('refuses to set up a log that other credentials wrote', async () => {
    const credentialsDir = join(nats.dir, 'other');
    await ensureCredentials(credentialsDir);
    const { natsPassword } = await readCredentials(nats.address.credentialsDir, 'setup');
    const address = { credentialsDir, natsUrl: nats.address.natsUrl.replace('//', `//setup:${natsPassword}@`) };
    await expect(provision(address, { leaseMs: LEASE_MS, replicas: 1 })).rejects.toThrow('other credentials');
  });

  it('gives credentials to a service that a later release adds, and keeps the rest', async () => {
    const dir = join(nats.dir, 'earlier');
    await ensureCredentials(dir);
    const { publicKeys, ...secrets } = await readCredentials(dir, 'runs');
    writeFileSync(join(dir, 'public-keys.json'), JSON.stringify({ ...publicKeys, fixer: undefined }));
    rmSync(join(dir, 'fixer.json'));
    await ensureCredentials(dir);
    expect((await readCredentials(dir, 'fixer')).publicKeys).toEqual({ ...publicKeys, fixer: expect.any(String) });
    expect(await readCredentials(dir, 'runs')).toMatchObject(secrets);
  });

  it('decides nothing on an aggregate that holds an event from a newer release', async () => {
    const { bus, log } = await nats.as('scanner');
    const envelope = { aggregate: 'feed', aggregateId: 'newer', version: 1, atMs: 0, actor: 'service:scanner' };
    const newer = { ...AdvisoriesIndexedSchema, typeName: 'suture.feed.v1.Newer', name: 'Newer' };
    eventSchemas.set(newer.typeName, newer);
    const message = seal(create(newer), envelope, bus.keyring);
    eventSchemas.delete(newer.typeName);
    await bus.storeAll([message]);
    await expect(log.execute(counter, 'newer', 1)).rejects.toThrow('not an event that this version');
  });

  it("keeps a service from writing another's events", async () => {
    await expect((await nats.as('fixer')).log.execute(counter, 'foreign', 1)).rejects.toThrow(/Permissions Violation/);
  });

  it('lets only set-up manage streams, and not even set-up purge the log', async () => {
    const { bus } = await nats.as('runs');
    await expect(bus.manager.streams.delete(STREAMS.events)).rejects.toThrow(/Permissions Violation/);
    await expect((await nats.as('setup')).bus.manager.streams.purge(STREAMS.events)).rejects.toThrow(/not permitted/);
  });

  it('passes over a verdict that another key signed, and still takes the real one', async () => {
    const [verifier, fixer] = await Promise.all([nats.as('verifier'), nats.as('fixer')]);
    const envelope = { aggregate: 'verdict', aggregateId: 'forged', version: 1, atMs: 0, actor: 'service:verifier' };
    await verifier.bus.storeAll([
      seal(create(VerdictReachedSchema, { digest: 'forged' }), envelope, fixer.bus.keyring),
    ]);
    expect(await fixer.log.read(verdictStep, 'forged')).toBeUndefined();
    await verifier.log.execute(verdictStep, 'forged', create(VerdictReachedSchema, { digest: 'real' }));
    expect(await fixer.log.read(verdictStep, 'forged')).toMatchObject({ digest: 'real' });
  });

  it('passes over a copy of an earlier event, and a message that is no event', async () => {
    const { bus, log } = await nats.as('scanner');
    const { sequence } = await log.execute(counter, 'copied', 1);
    const { subject, data, header } = await bus.manager.streams.getMessage(STREAMS.events, { seq: sequence });
    header.delete('Nats-Expected-Last-Subject-Sequence');
    header.delete('Nats-Expected-Last-Subject-Sequence-Subject');
    await bus.stream.publish(subject, data, { headers: header });
    await bus.stream.publish(subject, 'noise');
    expect((await log.execute(counter, 'copied', 1)).state).toEqual([1, 2]);
  });
});

describe('leases', () => {
  it('keep other workers waiting for as long as they are renewed', async () => {
    const order = [];
    const work = async (name) =>
      (await nats.as('scanner')).log.withLease(counter, 'leased', async (held) => {
        order.push(name);
        await sleep(LEASE_MS * 1.5);
        await held.execute(1);
        order.push(name);
      });
    await Promise.all([work('one'), work('two')]);
    expect([order[0] === order[1], order[2] === order[3]]).toEqual([true, true]);
  });

  it('stop a worker that lost one from appending', async () => {
    const [stalled, next] = await Promise.all([nats.as('scanner'), nats.as('scanner')]);
    const work = stalled.log.withLease(counter, 'lost', async (held) => {
      await (await next.bus.bucket('suture-leases')).delete('scanner.feed.lost');
      await next.log.withLease(counter, 'lost', () => once(held.signal, 'abort'));
      await held.execute(1);
    });
    await expect(work).rejects.toBeInstanceOf(LeaseLost);
    expect(await next.log.read(counter, 'lost')).toEqual([]);
  });
});

describe('blobs', () => {
  const store = async (service) => new BlobStore((await nats.as(service)).bus);

  it.each([0, 3_000_000])('of %d bytes come back whole, however many put them', async (size) => {
    const content = randomBytes(size);
    const hashes = await Promise.all(['fixer', 'scanner'].map(async (service) => (await store(service)).put(content)));
    expect(hashes).toEqual([sha256(content), sha256(content)]);
    expect(sha256(await (await store('gateway')).get(hashes[0]))).toBe(hashes[0]);
  });

  it('are hashed again on reading', async () => {
    const { bus } = await nats.as('fixer');
    const [real, other] = await Promise.all(['real', 'other'].map((text) => new BlobStore(bus).put(Buffer.from(text))));
    const { data, header } = await bus.manager.streams.getMessage(STREAMS.blobs, {
      last_by_subj: `suture.blobs.${other}.0`,
    });
    header.delete('Nats-Expected-Last-Subject-Sequence');
    await bus.stream.publish(`suture.blobs.${real}.0`, data, { headers: header });
    await expect((await store('forges')).get(real)).rejects.toThrow('does not match its hash');
  });
});

it('stores every delivery of a burst, large ones too', async () => {
  const sizes = [...upTo(1200), 600_000, 600_000, CHUNK_BYTES, 2_000_000];
  const bodies = sizes.map((size) => randomBytes(size));
  const deliveries = new Deliveries((await nats.as('ingest')).bus);
  await Promise.all(bodies.map((body, n) => deliveries.store({ forge: 'github', event: 'ping', id: `d${n}`, body })));

  const stored = await Array.fromAsync(new Deliveries((await nats.as('setup')).bus).all());
  expect(stored.map(({ id, body }) => [id, sha256(body)])).toEqual(bodies.map((body, n) => [`d${n}`, sha256(body)]));
});
