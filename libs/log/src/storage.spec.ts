import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { natsProgram, startChild } from '#servers';
import { eventually, freePort } from '#testing';
import { Bus } from './bus.js';
import { ensureCredentials } from './credentials.js';
import { LEASE_MS, startTestBus } from './fixtures/test-bus.js';
import { natsAccounts } from './permissions.js';
import { provision } from './provision.js';
import { storageOf, tryWrite } from './storage.js';

it('stores no more for many trial writes than for one', async () => {
  await using cleanUp = new AsyncDisposableStack();
  const nats = cleanUp.adopt(await startTestBus(), (it) => it.stop());
  const [gateway, setup] = [(await nats.as('gateway')).bus, (await nats.as('setup')).bus];
  const stored = async () =>
    (await Array.fromAsync(setup.manager.streams.list())).reduce((sum, { state }) => sum + state.bytes, 0);
  await tryWrite(gateway);
  const afterOne = await stored();
  for (let count = 0; count < 5; count++) await tryWrite(gateway);
  expect(afterOne).toBeGreaterThan(0);
  expect(await stored()).toBe(afterOne);
});

it('counts the current copies of the log, names a server that is lost, and fails a trial write without two', async () => {
  await using cleanUp = new AsyncDisposableStack();
  const dir = cleanUp.adopt(mkdtempSync(join(tmpdir(), 'suture-cluster-')), (it) => rmSync(it, { recursive: true }));
  await ensureCredentials(dir);
  const [program, accounts] = [await natsProgram(resolve('.suture/tools'), () => {}), await natsAccounts(dir, [])];
  const peers = await Promise.all([0, 1, 2].map(async () => `127.0.0.1:${await freePort()}`));
  const nodes = [];
  for (const [index, listen] of peers.entries()) {
    const [name, file] = [`nats-${index}`, join(dir, `${index}.conf`)];
    const cluster = { name: 'suture', listen, routes: peers.map((peer) => `nats://${peer}`) };
    const jetstream = { store_dir: join(dir, name) };
    writeFileSync(
      file,
      JSON.stringify({ server_name: name, host: '127.0.0.1', port: -1, jetstream, cluster, accounts }),
    );
    const node = await startChild(name, [program, '--config', file], /client connections on (\S+)/);
    nodes.push(cleanUp.adopt(node, (it) => it.stop()));
  }
  const address = { natsUrl: `nats://${nodes[0].match[1]}`, credentialsDir: dir };
  await eventually(() => provision(address, { leaseMs: LEASE_MS, replicas: 3 }));
  const bus = cleanUp.adopt(await Bus.connect('gateway', address), (it) => it.close());
  const expectStorage = (storage) => eventually(async () => expect(await storageOf(bus)).toMatchObject(storage));

  await expectStorage({ currentCopies: 3, wantedCopies: 3, behind: [] });
  await nodes[2].stop();
  await expectStorage({ currentCopies: 2, wantedCopies: 3, behind: ['nats-2'] });
  await eventually(() => tryWrite(bus));
  await nodes[1].stop();
  await expect(tryWrite(bus)).rejects.toThrow(/timeout|not enabled|no responders|unavailable/i);
});
