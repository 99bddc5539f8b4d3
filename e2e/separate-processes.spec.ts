import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Logger } from '@nestjs/common';
import { COMMANDS } from '#commands';
import { digestOf, getJson, MANDATORY_CHECKS, run, SERVICES, verdictStep } from '#domain';
import { CheckStatus, create, VerdictReachedSchema } from '#events';
import { BlobStore, Bus, causedBy, Clock, Log, natsAccounts } from '#log';
import { readConfig, startService } from '#platform';
import { natsProgram, startNats } from '#servers';
import { eventually, freePort } from '#testing';
import { fixer } from '../services/fixer/src/service.js';
import { runs } from '../services/runs/src/service.js';
import { startDatabase, withDatabase } from './fixtures/database.js';
import { mutate } from './fixtures/mutate.js';
import { launch } from './fixtures/program.js';
import { expectFixedOnce, expectOneTrace, RUN_FIELDS, startWorld } from './fixtures/world.js';

let world, database, nats, env, credentialsDir, metricsPort;
const services = {};
const buses = [];

async function start(name) {
  const metrics = { OTEL_METRICS_EXPORTER: 'prometheus', OTEL_EXPORTER_PROMETHEUS_PORT: String(metricsPort) };
  services[name] = launch(process.execPath, [resolve(`dist/services/${name}/src/main.js`)], {
    env: { ...env, ...(name === 'gateway' && metrics) },
  });
  const url = (services[name].url = await services[name].printed(/Serving \w+ at ([^"]+)/));
  if (name === 'gateway') world.url = url;
  if (name === 'ingest') world.github.sendWebhooksTo(`${url}/webhooks/github`);
}

async function startBus(port) {
  const program = await natsProgram(resolve('.suture/tools'), () => {});
  const accounts = await natsAccounts(credentialsDir, COMMANDS);
  nats = await startNats({ program, dir: join(world.user.home, 'nats'), accounts, port });
}

async function connectAs(user) {
  buses.push(await Bus.connect(user, { natsUrl: nats.url, credentialsDir }));
  return buses.at(-1);
}

const eventOf = (pullRequest, type) =>
  eventually(async () => {
    const [{ id: runId, events }] = await pullRequest.runs();
    return { runId, ...JSON.parse(events.find((event) => event.type === type).json) };
  });

beforeAll(async () => {
  [world, database, metricsPort] = await Promise.all([startWorld(), startDatabase(), freePort()]);
  credentialsDir = join(world.env.SUTURE_DATA, 'credentials');
  const setup = (more) => world.user.suture({ dir: world.user.home }, ['setup'], { ...world.env, ...more });
  await setup();
  await startBus();
  env = { ...world.env, SUTURE_NATS_URL: nats.url, SUTURE_DATABASE_URL: database.url };
  expect(await setup(env)).toMatchObject({ code: 0, stdout: expect.stringContaining('streams are ready') });
  // The projector makes the tables, and a service that finds none says so in its log.
  const others = SERVICES.filter((name) => name !== 'projector');
  for (const names of [['projector', ...others.slice(0, 5)], others.slice(5)]) await Promise.all(names.map(start));
}, 300_000);

afterEach(() => {
  world.user.mirror.intercept = undefined;
  expect(world.github.violations).toEqual([]);
});

afterAll(async () => {
  await Promise.all([...Object.values(services).map((service) => service.stop()), ...buses.map((bus) => bus.close())]);
  await Promise.all([nats.stop(), database.stop()]);
  await world.stop();
});

it('refuses a revoked token and a removed member on another gateway at once, while the projector is stalled', async () => {
  const replica = launch(process.execPath, [resolve('dist/services/gateway/src/main.js')], { env });
  const [revoked, removed] = [await world.as('viewer'), await world.as('viewer')];
  const url = `${await replica.printed(/Serving \w+ at ([^"]+)/)}/graphql`;
  const statusOf = async ({ token }) => {
    const headers = { 'content-type': 'application/json', authorization: `Bearer ${token}` };
    return (await fetch(url, { method: 'POST', headers, body: '{ "query": "{ me { id } }" }' })).status;
  };
  expect([await statusOf(revoked), await statusOf(removed)]).toEqual([200, 200]);
  await mutate(world, `revokeToken(id: "${revoked.tokenId}")`);
  expect(await statusOf(revoked)).toBe(401);
  services.projector.signal('SIGSTOP');
  try {
    await mutate(world, `removeMember(input: { member: "${removed.id}" })`);
    expect(await statusOf(removed)).toBe(401);
  } finally {
    services.projector.signal('SIGCONT');
    await replica.stop();
  }
});

it('ends a process in which one service cannot start, though another has', async () => {
  const nowhere = `postgres://postgres@127.0.0.1:${await freePort()}/none`;
  const both = launch(resolve('bin/suture'), ['serve', 'ingest', 'projector'], {
    env: { ...env, SUTURE_DATABASE_URL: nowhere },
  });
  expect([await both.exited, both.output]).toEqual([2, expect.stringMatching(/^suture: .*ECONNREFUSED/m)]);
});

it('takes a comment to a verified commit, each service within its own NATS permissions', async () => {
  const pullRequest = await world.pullRequest();
  await pullRequest.comment('writer', '@suture');
  await expectOneTrace(world, await expectFixedOnce(pullRequest));
  expect(
    Object.values(services)
      .map(({ output }) => output)
      .join(),
  ).not.toMatch(/"level":"error"|Permissions Violation/);
});

it('publishes nothing on a verdict that the verifier did not sign', async () => {
  await services.verifier.stop();
  const pullRequest = await world.pullRequest();
  await pullRequest.comment('writer', '@suture');
  const { runId, stepId, fixBlob } = await eventOf(pullRequest, 'VerdictRequested');

  const [verifier, fixerBus, runsBus] = await Promise.all(['verifier', 'fixer', 'runs'].map(connectAs));
  const logOn = (bus) => new Log(bus, new Clock(), 4000);
  const { request } = await logOn(fixerBus).read(run, runId);
  const verdict = create(VerdictReachedSchema, {
    digest: digestOf(request, (await getJson(new BlobStore(fixerBus), fixBlob)).patch),
    checks: [...MANDATORY_CHECKS, 'code', 'lockfile'].map((name) => ({ name, status: CheckStatus.PASS })),
  });
  const append = (bus, decider, id, command) => causedBy({ runId }, () => logOn(bus).execute(decider, id, command));
  await expect(append(fixerBus, verdictStep, stepId, verdict)).rejects.toThrow('Permissions Violation');

  // The worst case: the verdict gets onto the verifier's subject, and `runs` believes it.
  await services.runs.stop();
  await append(Object.create(verifier, { keyring: { value: fixerBus.keyring } }), verdictStep, stepId, verdict);
  await append(runsBus, run, runId, { type: 'Answer', stepId, answer: verdict });
  expect(await eventOf(pullRequest, 'PublicationRefused')).toMatchObject({ code: 'NOT_VERIFIED' });

  await start('runs');
  expect(await pullRequest.finished()).toMatchObject({ status: 'FAILED', fixes: [] });
  expect(pullRequest.fixCommits()).toEqual([]);
  await eventually(async () =>
    expect(await world.cliJson('parked', 'list')).toMatchObject([{ error: expect.stringContaining('not signed') }]),
  );
  await start('verifier');
});

describe('SIGKILL and a restart still end in one commit, one comment and one check', () => {
  /** Holds the run at a moment when the service is at work. */
  const atGithub = (operation, moment) => () => world.github.hold(operation, moment);

  it.each([
    ['ingest', 'once it has answered', atGithub('git/fetch', 'before')],
    ['settings', 'in mid-run', atGithub('git/fetch', 'before')],
    ['gateway', 'in mid-run', atGithub('git/fetch', 'before')],
    ['projector', 'in mid-run', () => world.holdRegistry()],
    ['scanner', 'while it checks out', atGithub('git/fetch', 'before')],
    ['fixer', 'while it plans', () => world.holdRegistry(1)],
    ['verifier', 'while it checks', () => world.holdRegistry(2)],
    ['forges', 'while it reads the delivery', atGithub('pulls/get', 'before')],
    ['forges', 'while it mirrors', atGithub('git/fetch', 'before')],
    ['forges', 'just after its comment', atGithub('issues/create-comment', 'after')],
    ['forges', 'just before its push', atGithub('graphql/create-commit', 'before')],
    ['forges', 'just after its push', atGithub('graphql/create-commit', 'after')],
    ['forges', 'just after its check', atGithub('checks/create', 'after')],
  ])('%s, %s', async (name, _moment, hold) => {
    const pullRequest = await world.pullRequest();
    const held = hold();
    await pullRequest.comment('writer', '@suture');
    await held.reached;
    await services[name].stop('SIGKILL');
    held.release();
    await start(name);
    await expectFixedOnce(pullRequest);
  });

  it.each([
    ['triggers', atGithub('pulls/get', 'before')],
    ['runs', () => world.holdRegistry(1)],
  ])('%s, with a message delivered and not acknowledged', async (name, hold) => {
    const pullRequest = await world.pullRequest();
    const held = hold();
    await pullRequest.comment('writer', '@suture');
    await held.reached;
    services[name].signal('SIGSTOP');
    held.release();
    await sleep(1000);
    await services[name].stop('SIGKILL');
    await start(name);
    await expectFixedOnce(pullRequest);
  });
});

it('records a commit that was pushed before a crash, though the repository has since been turned off', async () => {
  const pullRequest = await world.pullRequest();
  const held = world.github.hold('graphql/create-commit', 'after');
  await pullRequest.comment('writer', '@suture');
  await held.reached;
  await services.forges.stop('SIGKILL');
  held.release();
  await world.cli('repo', 'off', pullRequest.repositoryId);
  await start('forges');
  await expectFixedOnce(pullRequest);
});

it('fails a run that is still going at its deadline', async () => {
  const pullRequest = await world.pullRequest();
  const held = world.holdRegistry();
  await pullRequest.comment('writer', '@suture');
  await held.reached;
  Logger.overrideLogger(false);
  const replica = await startService(runs, readConfig(env), { nowMs: () => Date.now() + 91 * 60_000 });
  const ended = await pullRequest.finished().finally(() => replica.close());
  held.release();
  expect(ended).toMatchObject({ status: 'FAILED', reason: expect.stringContaining('90 minutes') });
  expect(pullRequest.fixCommits()).toEqual([]);
});

it('starts no attempt after 50 minutes, and publishes what it has', async () => {
  const pullRequest = await world.pullRequest({ files: await world.user.files(['parser'], 'web/') });
  world.user.mirror.unsettle('parser', '1.0.1');
  await Promise.all([services.fixer.stop(), services.verifier.stop()]);
  let aheadMs = 0;
  Logger.overrideLogger(false);
  Object.assign(process.env, { npm_config_userconfig: join(world.user.home, '.npmrc') });
  const replica = await startService(fixer, readConfig(env), { nowMs: () => Date.now() + aheadMs });
  await pullRequest.comment('writer', '@suture');
  await eventually(async () => {
    const [{ events }] = await pullRequest.runs();
    expect(events.filter(({ type }) => type === 'FixProposed')).toHaveLength(2);
  });
  aheadMs = 51 * 60_000;
  await start('verifier');
  const { status, findings } = await pullRequest.finished().finally(() => replica.close());
  await start('fixer');
  expect([status, pullRequest.locked('merge')]).toEqual(['COMPLETED', '1.0.1']);
  expect(findings).toMatchObject([{ outcome: 'FIXED' }, { reason: expect.stringContaining('50 minutes') }]);
});

it('keeps its limits, and answers what it missed, across a restart', async () => {
  const pullRequest = await world.pullRequest({ settings: { maxRounds: 1 } });
  await pullRequest.run();
  await Promise.all(['ingest', 'forges', 'triggers'].map((name) => services[name].stop('SIGKILL')));
  await pullRequest.comment('writer', '@suture');
  await Promise.all(['ingest', 'triggers'].map(start));
  await start('forges');
  await eventually(() => expect(pullRequest.replies()[1]).toContain('maximum rounds'));
  expect(await pullRequest.runs()).toHaveLength(1);
});

it('posts one review though it is killed just after posting it', async () => {
  const pullRequest = await world.pullRequest({ settings: { mode: 'ADVISORY' } });
  const held = world.github.hold('pulls/create-review', 'after');
  await pullRequest.comment('writer', '@suture');
  await held.reached;
  await services.forges.stop('SIGKILL');
  held.release();
  await start('forges');
  expect(await pullRequest.finished()).toMatchObject({ status: 'COMPLETED' });
  expect(pullRequest.reviews(world.github.botLogin)).toHaveLength(1);
});

it('brings an advisory to a backlog, though it was entered while that service was dead', async () => {
  const { id } = await world.repository(await world.user.files(['pinner']));
  const rules = async () =>
    (await world.graphql(`{ findings(filter: { repositoryId: "${id}" }) { nodes { rule } } }`)).nodes;
  await eventually(async () => expect(await rules()).toHaveLength(1));
  await services.backlog.stop('SIGKILL');
  const fields = 'id: "ACME-1", title: "A flaw", severity: LOW, ecosystem: "npm", package: "pinner", fixed: "2.0.0"';
  await world.graphql(`mutation { enterAdvisory(input: { fields: { ${fields} } }) { __typename } }`);
  await start('backlog');
  await eventually(async () => expect(await rules()).toContainEqual({ rule: 'ACME-1' }));
});

it('stores nothing for a wrong signature', async () => {
  const { manager } = await connectAs('setup');
  const stored = async () => (await manager.streams.info('SUTURE_DELIVERIES')).state.messages;
  const before = await stored();
  const headers = {
    'x-github-event': 'ping',
    'x-github-delivery': 'one',
    'x-hub-signature-256': `sha256=${'0'.repeat(64)}`,
  };
  const { status } = await fetch(`${services.ingest.url}/webhooks/github`, { method: 'POST', body: '{}', headers });
  expect([status, await stored()]).toEqual([401, before]);
});

it('answers 503 while the bus is down, and works when it is back', async () => {
  const pullRequest = await world.pullRequest();
  await nats.stop();
  const delivery = await pullRequest.comment('writer', '@suture');
  expect([delivery.status, (await fetch(`${services.ingest.url}/readyz`)).status]).toEqual([503, 503]);
  await startBus(Number(new URL(nats.url).port));
  await eventually(async () => expect((await delivery.redeliver()).status).toBe(202));
  await expectFixedOnce(pullRequest);
  // The outage may have cut into the repository's first scan, which then comes late.
  await eventually(async () =>
    expect(await world.list(`findings(filter: { repositoryId: "${pullRequest.repositoryId}" })`, 'rule')).toEqual([
      { rule: 'GHSA-parser' },
    ]),
  );
});

it('gives the same answers after the database is dropped and rebuilt from the log', async () => {
  const project = await world.user.project('merge', 'abandoned');
  await world.cli('repo', 'add', project.dir);
  const everything = () =>
    world.graphql(`{
      repositories { nodes { id name forge location enabled mode maxIterations } }
      runs { nodes { ${RUN_FIELDS} } }
      findings(filter: { status: ANY }) { nodes { id rule status outcome reason openedAt } }
      fixes { nodes { id status digest } }
      parkedMessages { nodes { id error parkedAt } }
      inventory(package: "parser") { nodes { id file paths } }
      feeds { name count newestRecordAt refreshedAt }
    }`);
  const before = await eventually(async () => {
    const answers = await everything();
    const { repositories, runs, fixes, parkedMessages, feeds } = answers;
    for (const rows of [repositories.nodes, runs.nodes, fixes.nodes, parkedMessages.nodes, feeds])
      expect(rows).not.toEqual([]);
    // The scan of the repository that was just added has to be over.
    expect(answers.findings.nodes).toContainEqual(expect.objectContaining({ rule: 'GHSA-abandoned' }));
    expect(answers.runs.nodes[0].status).toBe('COMPLETED');
    return answers;
  });

  const metrics = async () => (await fetch(`http://localhost:${metricsPort}/metrics`)).text();
  expect(await metrics()).toMatch(/^suture_database_up.* 1$/m);
  expect((await fetch(`${world.url}/readyz`)).status).toBe(200);
  await services.projector.stop();
  await withDatabase(database.url, (orm) => orm.em.execute('drop schema public cascade; create schema public'));
  await expect(everything()).rejects.toThrow('could not answer');
  expect((await fetch(`${world.url}/readyz`)).status).toBe(200);
  expect(await metrics()).toMatch(/^suture_database_up.* 0$/m);
  await start('projector');
  await eventually(async () => expect(await everything()).toEqual(before));
});

it('answers every query, and shows new events, while a rebuild mends the read models across a restart', async () => {
  const execute = (sql) => withDatabase(database.url, (orm) => orm.em.execute(sql));
  const names = async () => (await world.list('repositories', 'name')).map(({ name }) => name);
  const before = await names();
  // A table that a view needs cannot be dropped, which keeps the rebuild from ending.
  await execute(`update repository set name = 'damaged'; create view report as select id from run`);
  const asking = new AbortController();
  const counts = [];
  const asked = (async () => {
    while (!asking.signal.aborted) counts.push((await sleep(10).then(names)).length);
  })();

  expect((await world.cli('rebuild', '--no-wait')).code).toBe(0);
  await services.projector.printed(/The rebuild stopped.*depend/);
  await services.projector.stop();
  await start('projector');
  await world.repository({ 'a.txt': '' }, { enabled: false });
  const added = (await names()).filter((name) => name !== 'damaged');
  expect(added).toHaveLength(1);

  await execute('drop view report');
  await eventually(async () => expect(new Set(await names())).toEqual(new Set([...before, ...added])));
  expect((await world.cli('rebuild')).stdout).toMatch(/^The read models were rebuilt from \d+ events/);
  asking.abort();
  await asked;
  expect(new Set(counts)).toEqual(new Set([before.length, before.length + 1]));
});

it('has migrations that make exactly the tables of the entities', async () => {
  expect(await withDatabase(database.url, (orm) => orm.schema.getUpdateSchemaSQL({ wrap: false }))).toBe('');
});
