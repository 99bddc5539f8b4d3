import { randomBytes } from 'node:crypto';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { jest } from '@jest/globals';
import { BlobLost, DAY_MS, feed, putJson } from '#domain';
import { AdvisoriesIndexedSchema, create } from '#events';
import { restoreBackup } from './backup/restore.js';
import { takeBackup } from './backup/take.js';
import { BlobStore } from './blob-store.js';
import { addEncryptionKeys } from './credentials.js';
import { LEASE_MS, startTestBus } from './fixtures/test-bus.js';
import { lastSequence } from './follow.js';
import { STREAMS } from './layout.js';
import { provision } from './provision.js';
import { reencryptSecrets, Secrets } from './secrets.js';
import { sweepBlobs } from './sweep-blobs.js';

const LAYOUT = { leaseMs: LEASE_MS, replicas: 1 };
const servers = [];
const start = async (like) => {
  const copy = (dir) => like && cpSync(like.address.credentialsDir, dir, { recursive: true });
  servers.push(await startTestBus([], copy));
  return servers.at(-1);
};
afterAll(() => Promise.all(servers.map((server) => server.stop())));

function index(log, id, indexBlob) {
  const change = create(AdvisoriesIndexedSchema, { indexBlob, digest: indexBlob });
  return log.execute(feed, id, { feed: 'npm', source: '', origin: 'osv', change });
}
const read = async (nats, hash) => new BlobStore((await nats.as('scanner')).bus).get(hash);

describe('a backup', () => {
  let source, file, taken, large;
  beforeAll(async () => {
    source = await start();
    file = join(source.dir, 'backup');
    const { bus, log } = await source.as('scanner');
    const blobs = new BlobStore(bus);
    large = await blobs.put(randomBytes(2_000_000));
    await new Secrets((await source.as('settings')).bus).put('snyk', 'hush-hush');
    await index(log, 'npm', large);
    const done = new AbortController();
    const writing = (async () => {
      for (let n = 0; !done.signal.aborted; n++) await index(log, 'npm', await putJson(blobs, n));
    })();
    await sleep(100);
    taken = await takeBackup(source.address, file);
    done.abort();
    await writing;
  }, 300_000);

  it('of a log that is being written holds it up to one sequence, with all that it names, and no key', async () => {
    const target = await start(source);
    await restoreBackup(target.address, file, LAYOUT, async () => {});
    const { bus, log } = await target.as('scanner');
    expect([await lastSequence(bus), taken.sequence > 2]).toEqual([taken.sequence, true]);
    const [last] = (await log.read(feed, 'npm')).blobs;
    expect([(await read(target, last)).length > 0, (await read(target, large)).length]).toEqual([true, 2_000_000]);
    expect(await new Secrets((await target.as('settings')).bus).get('snyk')).toBe('hush-hush');
    expect((await index(log, 'npm', large)).sequence).toBe(taken.sequence + 2);
    const idAfterBackup = async (nats) => {
      const { streams } = (await nats.as('setup')).bus.manager;
      return (await streams.getMessage(STREAMS.events, { seq: taken.sequence + 1 })).header.get('ce-id');
    };
    await index((await source.as('scanner')).log, 'npm', large);
    expect(await idAfterBackup(target)).not.toBe(await idAfterBackup(source));

    const text = zstdDecompressSync(readFileSync(file)).toString();
    const keys = JSON.parse(readFileSync(join(source.address.credentialsDir, 'settings.json'), 'utf8'));
    for (const secret of ['hush-hush', keys.natsPassword, ...keys.encryptionKeys]) expect(text).not.toContain(secret);
  });

  it('into a folder that is not there names the file and the cause', async () => {
    const missing = join(source.dir, 'none/backup');
    await expect(takeBackup(source.address, missing)).rejects.toThrow(`${missing} cannot be written (ENOENT).`);
  });

  it('replaces no install, and is refused when it is cut, altered or under other keys', async () => {
    const [target, stranger] = [await start(source), await start()];
    const restore = (to, from = file) => restoreBackup(to.address, from, LAYOUT, async () => {});
    const changed = (name, bytes) => (writeFileSync(join(source.dir, name), bytes), join(source.dir, name));
    const altered = zstdDecompressSync(readFileSync(file)).toString().replace('"sequence":1,', '"sequence":7,');
    await expect(restore(source)).rejects.toThrow('a restore replaces none');
    await expect(restore(stranger)).rejects.toThrow('other credentials');
    await expect(restore(target, changed('cut', readFileSync(file).subarray(0, 100_000)))).rejects.toThrow(/backup/);
    await expect(restore(target, changed('altered', zstdCompressSync(altered)))).rejects.toThrow('was altered');
    await expect(restore(target, join(source.dir, 'none'))).rejects.toThrow('ENOENT');

    await expect(
      restoreBackup(target.address, file, LAYOUT, () => Promise.reject(new Error('Cut short.'))),
    ).rejects.toThrow('Cut short.');
    await expect(provision(target.address, LAYOUT)).rejects.toThrow('has not finished');
    await restore(target);
    await provision(target.address, LAYOUT);
  });
});

it('opens every secret during a rotation, and under the new key alone after it', async () => {
  const nats = await start();
  const secrets = async () => new Secrets((await nats.as('settings')).bus);
  await (await secrets()).put('snyk', 'hush');
  await addEncryptionKeys(nats.address.credentialsDir);
  expect(await (await secrets()).get('snyk')).toBe('hush');
  expect([await reencryptSecrets(nats.address), await reencryptSecrets(nats.address)]).toEqual([1, 0]);

  const file = join(nats.address.credentialsDir, 'settings.json');
  const own = JSON.parse(readFileSync(file, 'utf8'));
  const under = async (encryptionKeys) => {
    writeFileSync(file, JSON.stringify({ ...own, encryptionKeys }));
    return (await secrets()).get('snyk').catch(() => 'closed');
  };
  const [newest, old] = own.encryptionKeys;
  expect([await under([newest]), await under([old])]).toEqual(['hush', 'closed']);
});

it('sweeps what has expired, and keeps what is needed, what that names, and what was put again', async () => {
  const nats = await start();
  const { bus, log } = await nats.as('scanner');
  const blobs = new BlobStore(bus);
  const [shard, oldShard, stray, again] = await Promise.all(['a', 'b', 'c', 'd'].map((it) => putJson(blobs, it)));
  const [first, second] = [await putJson(blobs, [shard, oldShard]), await putJson(blobs, [shard])];
  for (const hash of [first, second]) await index(log, 'npm', hash);
  await sleep(20);
  const putBeforeMs = Date.now();
  const later = jest.spyOn(Date, 'now').mockReturnValue(putBeforeMs + 4 * DAY_MS);
  await putJson(new BlobStore(bus), 'd').finally(() => later.mockRestore());

  const sweep = async (days) =>
    sweepBlobs((await nats.as('runs')).bus, { nowMs: Date.now() + days * DAY_MS, days: 90, putBeforeMs });
  expect([await sweep(89), await sweep(91), await sweep(9000)]).toEqual([1, 2, 0]);
  for (const hash of [stray, first, oldShard]) await expect(read(nats, hash)).rejects.toThrow(BlobLost);
  for (const hash of [second, shard, again]) expect((await read(nats, hash)).length).toBeGreaterThan(0);
});
