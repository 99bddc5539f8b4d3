import { copyFileSync, cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Bus, Deliveries } from '#log';
import { eventually, startLinear, startReceiver } from '#testing';
import { verifiedCase } from './fixtures/cases.js';
import { startClockedStack } from './fixtures/clocked-stack.js';
import { python, WEAK_YAML } from './fixtures/code.js';
import { startDatabase } from './fixtures/database.js';
import { connected } from './fixtures/fixes.js';
import { mutate } from './fixtures/mutate.js';
import { startWorld } from './fixtures/world.js';
import { ticketsIn } from './suites/tickets.js';

/** One folder for each format that was released, which every later version must open. */
const STORED = resolve('e2e/fixtures/stored');

/** What does not change with time, and needs the log, its blobs and its secrets. */
const CONTENTS = `{
  repositories { nodes { id name } }
  findings(filter: { status: ANY }) { nodes { id rule title file } }
  memories { nodes { title content } }
  cases(first: 5) { nodes { id title digest diff brief { rootCause } merge { commit by } decision { receipt }
    checks { name status evidence { title } } runs { status findingCount fixes { digest diff } } } }
}`;

let world, database, linear, suture;
beforeAll(
  async () => void ([world, database, linear] = await Promise.all([startWorld(), startDatabase(), startLinear()])),
  300_000,
);
afterAll(async () => {
  await suture.stop();
  await Promise.all([database.stop(), world.stop(), linear.close()]);
});

const operate = (env, ...args) => world.user.suture({ dir: world.user.home }, args, env);

async function start(env) {
  await suture?.stop();
  suture = await startClockedStack(world, { ...env, SUTURE_DATABASE_URL: database.url, OTEL_TRACES_EXPORTER: 'none' });
  world.github.sendWebhooksTo(`${world.url}/webhooks/github`);
}

async function restore(file, credentials, env) {
  const data = world.user.folder().dir;
  cpSync(credentials, join(data, 'credentials'), { recursive: true });
  const restored = await operate({ ...env, SUTURE_DATA: data }, 'restore', file);
  expect(restored).toMatchObject({ code: 0, stderr: '' });
  await start({ ...env, SUTURE_DATA: data });
  return restored.stdout;
}

it('restores a live install paused, with unspent approvals void, and writes nothing until it is level with its forge', async () => {
  await start(world.env);
  await using receiver = await startReceiver();
  receiver.replies.push({ status: 503, headers: { 'retry-after': '600' } });
  await world.cli(
    'notifications',
    'add',
    'siem',
    '--kind',
    'webhook',
    '--url',
    receiver.url,
    '--events',
    'fix-waiting',
  );
  const merged = await verifiedCase(world);
  await merged.approve();
  await merged.until({ band: 'WATCHING', windows: [{}] });
  await eventually(async () =>
    expect(await world.list(`findings(filter: { repositoryId: "${merged.repository.id}" })`, 'id')).toEqual([]),
  );
  await world.remember({ repositoryId: merged.repository.id }, 'Pin nothing.');
  const [held, later, noted] = [
    await connected(world, { 'a.py': python(WEAK_YAML) }),
    await connected(world, { 'b.py': python(WEAK_YAML) }),
    await connected(world, { 'c.py': python(WEAK_YAML) }),
  ];
  const [tickets, issue] = [ticketsIn(world), noted.forge.openIssue('Weak YAML', '', 'writer')];
  await tickets.link(await noted.findingIn(null), `#${issue.number}`);
  await Promise.all([held.fix(null, '--hold'), later.hasFindings(1), noted.fix(null)]);
  const hasNoted = (count) =>
    eventually(async () => expect(await world.list('events(type: "TicketNoted")', 'id')).toHaveLength(count));
  await hasNoted(1);
  const [{ id, digest }] = await eventually(async () => {
    const waiting = await world.cliJson('approvals', 'list');
    expect(waiting).toHaveLength(1);
    return waiting;
  });
  const notifications = () => world.list('notifications', 'status');
  await eventually(() => expect(receiver.requests).toHaveLength(1));
  await world.cli('pause');
  await mutate(world, `grantApproval(id: "${id}", digest: "${digest}")`);

  expect([(await operate(world.env, 'keys', 'add')).code, (await operate(world.env, 'keys', 'apply')).code]).toEqual([
    0, 0,
  ]);
  const [file, credentials] = [join(world.user.home, 'suture.backup'), join(world.env.SUTURE_DATA, 'credentials')];
  const contents = await world.graphql(CONTENTS);
  expect(await operate(world.env, 'backup', file)).toMatchObject({ code: 0, stderr: '' });
  await world.cli('resume');
  const findingId = await later.findingIn(null);
  const { key, url } = (await tickets.create(findingId, 'tracker: "forge"')).ticket;
  await later.fix(null);
  await held.reaches('OPEN');
  await Object.assign(noted.forge.pullRequest(1), { draft: false }).merge();
  await hasNoted(2);

  expect(await restore(file, credentials, world.env)).toContain('Unspent approvals voided: 1.');
  await eventually(async () => expect(await world.graphql(CONTENTS)).toEqual(contents));
  expect(await world.graphql('{ organisation { paused } }')).toEqual({ paused: true });
  await tickets.connect('linear', linear.account);
  const heldFindingId = await held.findingIn(null);
  expect(await tickets.create(heldFindingId, 'tracker: "linear"')).toMatchObject({ pending: true });
  // The backup knows of the request for one, and nothing of the other.
  const opened = [held, later].map(({ forge }) => forge.pullRequest(1));
  await eventually(async () => {
    const { stderr } = await world.cli('resume');
    for (const pullRequest of opened) expect(stderr).toContain(pullRequest.url);
  });
  for (const pullRequest of opened) await pullRequest.close();
  await world.pass(600_000);
  await world.cli('tickets', 'link', linear.add('Made since the backup'), heldFindingId, '--tracker', 'linear');
  await eventually(async () => expect(await world.cli('resume')).toMatchObject({ code: 0 }));
  await eventually(async () => expect((await held.requests())[0].stage).not.toMatch(/RUNNING|HELD|AWAITING/));
  expect([held.forge.listPullRequests().length, held.forge.branches().length, world.github.violations]).toEqual([
    1,
    2,
    [],
  ]);

  await eventually(async () => expect(await world.list('events(type: "TicketRefused")', 'id')).toHaveLength(1));
  expect(linear.tickets).toHaveLength(1);
  expect(await tickets.create(findingId, 'tracker: "forge"')).toEqual({ pending: false, ticket: { key, url } });
  await eventually(async () => expect(await notifications()).toEqual([{ status: 'CANCELLED' }]));
  expect(receiver.requests).toHaveLength(1);
  await hasNoted(2);
  expect(issue.comments()).toHaveLength(2);

  const { SUTURE_STORE_AS: name } = process.env;
  if (!name) return;
  mkdirSync(join(STORED, name), { recursive: true });
  copyFileSync(file, join(STORED, name, 'suture.backup'));
  cpSync(credentials, join(STORED, name, 'credentials'), { recursive: true });
  writeFileSync(join(STORED, name, 'contents.json'), `${JSON.stringify(contents, null, 2)}\n`);
}, 240_000);

it.each(readdirSync(STORED))(
  'opens what format %s stored, whole',
  async (name) => {
    const { PATH, HOME, SUTURE_PORT, SUTURE_ADMIN_TOKEN, SUTURE_ADVISORIES } = world.env;
    const env = { PATH, HOME, SUTURE_PORT, SUTURE_ADMIN_TOKEN, SUTURE_ADVISORIES };
    await restore(join(STORED, name, 'suture.backup'), join(STORED, name, 'credentials'), env);
    const contents = JSON.parse(readFileSync(join(STORED, name, 'contents.json'), 'utf8'));
    await eventually(async () => expect(await world.graphql(CONTENTS)).toEqual(contents));

    const bus = await Bus.connect('setup', {
      natsUrl: world.natsUrl,
      credentialsDir: join(STORED, name, 'credentials'),
    });
    const deliveries = await Array.fromAsync(new Deliveries(bus).all()).finally(() => bus.close());
    expect(deliveries.map(({ event, body }) => [event, JSON.parse(Buffer.from(body))])).toContainEqual([
      'push',
      expect.objectContaining({ ref: 'refs/heads/main' }),
    ]);
  },
  120_000,
);
