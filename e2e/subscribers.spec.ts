import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { jetstream } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { AdvisoriesIndexedSchema, create } from '#events';
import { lastSequence, provision } from '#log';
import { eventually } from '#testing';
import { LEASE_MS, startTestBus } from '../libs/log/src/fixtures/test-bus.js';
import { launch } from './fixtures/program.js';

let nats, log, folder;

const suture = (...args) =>
  execFileSync(resolve('bin/suture'), ['subscribers', ...args], {
    env: { ...process.env, SUTURE_CREDENTIALS: folder },
    encoding: 'utf8',
    stdio: 'pipe',
  });
const fileOf = (name) => join(folder, 'subscribers', `${name}.json`);
const start = (name, { address } = nats) =>
  launch(process.execPath, ['examples/subscriber/subscriber.js', address.natsUrl, fileOf(name)]);
const countsIn = ({ output }) => [...output.matchAll(/"advisoryCount":(\d+)/g)].map(([, count]) => Number(count));

const feed = {
  aggregate: 'feed',
  initial: 0,
  decide: (counts) => counts.map((advisoryCount) => create(AdvisoriesIndexedSchema, { advisoryCount })),
  evolve: (state) => state,
};

async function connectAs(name) {
  const subscriber = JSON.parse(readFileSync(fileOf(name), 'utf8'));
  const connection = await connect({ servers: nats.address.natsUrl, user: subscriber.user, pass: subscriber.password });
  const client = jetstream(connection, { apiPrefix: subscriber.apiPrefix });
  return { ...subscriber, connection, client, [Symbol.asyncDispose]: () => connection.close() };
}

beforeAll(async () => {
  nats = await startTestBus([], (credentialsDir) => {
    folder = credentialsDir;
    for (const args of [['siem'], ['other'], ['runs', '--aggregate', 'run'], ['gone']]) suture('add', ...args);
    suture('remove', 'gone');
  });
  ({ log } = await nats.as('scanner'));
  await log.execute(feed, 'osv', [1, 2, 3]);
}, 300_000);
afterAll(() => nats.stop());

it('has the example go on where it stopped, in order, also after set-up ran again', async () => {
  const first = start('siem');
  await eventually(() => expect(countsIn(first)).toEqual([1, 2, 3]));
  expect(await first.stop()).toBe(0);
  await log.execute(feed, 'osv', [4, 5]);
  await provision(nats.address, { leaseMs: LEASE_MS, replicas: 1 });
  const second = start('siem');
  await eventually(() => expect(countsIn(second)).toEqual([4, 5]));
  await second.stop();
});

it('gives a subscriber only its aggregates, and with --from-now only later events', async () => {
  await using runs = await connectAs('runs');
  expect((await (await runs.client.consumers.get(runs.stream, runs.consumer)).info()).num_pending).toBe(0);

  suture('add', 'late', '--from-now');
  await log.execute(feed, 'osv', [6]);
  await provision(nats.address, { leaseMs: LEASE_MS, replicas: 1 });
  const { bus } = await nats.as('setup');
  expect((await bus.manager.consumers.info(runs.stream, 'subscriber-late')).num_pending).toBe(1);
});

it("lets a subscriber write nothing, not even by a reply, and read no other's consumer", async () => {
  const { bus } = await nats.as('projector');
  const before = await lastSequence(bus);
  await using other = await connectAs('other');
  const { connection, client, stream, consumer, apiPrefix } = other;
  const event = 'suture.events.feed.osv.AdvisoriesIndexed';
  connection.publish(event, '{}');
  connection.publish(`${apiPrefix}.CONSUMER.INFO.${stream}.${consumer}`, '', { reply: event });
  expect((await (await client.consumers.get(stream, consumer)).info()).num_pending).toBe(before);
  await expect(client.consumers.get(stream, 'subscriber-siem')).rejects.toThrow();
  const read = await connection.request(`$JS.API.STREAM.MSG.GET.${stream}`, '{"seq":1}').then(
    (reply) => reply.json().message,
    () => undefined,
  );
  expect(read).toBeUndefined();
  expect(await lastSequence(bus)).toBe(before);
});

it('lists subscribers, and names what is wrong with a request', () => {
  expect(suture('list')).toMatch(/other: every event\nruns: run\nsiem: every event\n$/);
  expect(readFileSync(join(folder, 'nats-accounts.conf'), 'utf8')).not.toContain('subscriber-gone');
  expect(() => suture('add', 'siem')).toThrow('There is a subscriber named siem');
  expect(() => suture('add', '../setup')).toThrow('A name is');
  expect(() => suture('add', 'x', '--aggregate', 'runs')).toThrow('"runs" is not an aggregate');
});

it('has the example end when it is told to, though NATS is gone', async () => {
  const own = await startTestBus([], (credentialsDir) => {
    folder = credentialsDir;
    suture('add', 'siem');
  });
  await (await own.as('scanner')).log.execute(feed, 'osv', [1]);
  const example = start('siem', own);
  await eventually(() => expect(countsIn(example)).toEqual([1])).finally(() => own.stop());
  expect(await example.stop()).toBe(1);
});
