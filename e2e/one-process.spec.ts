import { spawnSync } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  eventually,
  freePort,
  lockedIn,
  osvRecord,
  semgrepFolder,
  startGoProxy,
  startSnyk,
  writeOsvExport,
} from '#testing';
import { startDatabase } from './fixtures/database.js';
import { launch } from './fixtures/program.js';
import { expectFixedOnce, expectOneTrace, startWorld } from './fixtures/world.js';
import { describeSettings } from './suites/settings.js';
import { describeCodeFixes } from './suites/code-fixes.js';
import { describeCommands } from './suites/commands.js';
import { describeLimits } from './suites/limits.js';
import { describeMemories } from './suites/memories.js';
import { describeModes } from './suites/modes.js';
import { describeObserving } from './suites/observing.js';
import { describeScanners } from './suites/scanners.js';
import { describeScope } from './suites/scope.js';

let world, database, goProxy, suture;

beforeAll(async () => {
  [world, database, goProxy] = await Promise.all([startWorld(), startDatabase(), startGoProxy()]);
  world.database = database;
  world.snyk = await startSnyk();
  const PATH = [world.snyk.binDir, await semgrepFolder(), world.env.PATH].filter(Boolean).join(':');
  const first = await world.user.project();
  const port = await freePort();
  const metrics = { OTEL_METRICS_EXPORTER: 'prometheus', OTEL_EXPORTER_PROMETHEUS_PORT: String(port) };
  world.metricsUrl = `http://localhost:${port}/metrics`;
  suture = launch(resolve('bin/suture'), ['up', first.dir], {
    env: { ...world.env, PATH, SUTURE_DATABASE_URL: database.url, GOPROXY: goProxy.url, GOSUMDB: 'off', ...metrics },
  });
  world.url = await suture.printed(/Suture is ready at (\S+)/);
  world.github.sendWebhooksTo(`${world.url}/webhooks/github`);
}, 300_000);

afterEach(() => {
  world.user.mirror.intercept = undefined;
  expect(world.github.violations).toEqual([]);
});

afterAll(async () => {
  await suture.stop();
  await Promise.all([database.stop(), world.stop(), world.snyk.close(), goProxy[Symbol.asyncDispose]()]);
});

describe('a comment on a pull request', () => {
  it('becomes one verified commit for what the pull request introduced, under one trace', async () => {
    const pullRequest = await world.pullRequest();
    const hold = world.holdRegistry();
    expect((await pullRequest.comment('writer', '@suture')).status).toBe(202);
    await eventually(() => expect(pullRequest.replies()).toEqual([expect.stringContaining('scanning and fixing')]));
    hold.release();

    const run = await expectFixedOnce(pullRequest);
    expect([pullRequest.locked('merge'), pullRequest.locked('parser')]).toEqual(['1.0.1', '1.0.0']);
    expect(pullRequest.comments(world.github.botLogin)[0].edits).toBe(1);
    expect(run).toMatchObject({ requester: 'writer', pullRequest: 1, fixedCount: 1 });
    expect(run.fixes).toMatchObject([
      { status: 'PUBLISHED', commit: pullRequest.head(), diff: expect.stringContaining('1.0.1') },
    ]);
    const path = run.events.filter(({ aggregate, type }) => aggregate !== 'notice' && !/Lease|Answered/.test(type));
    expect(path.map(({ type }) => type).join(' ')).toBe(
      'SutureAsked RunAdmitted RunStarted ScanRequested ScanCompleted AttemptRequested FixProposed ' +
        'VerdictRequested VerdictReached PublicationRequested PublicationIntended FixPublished RunEnded',
    );
    await expectOneTrace(world, run);
  });

  it('starts nothing twice when its delivery is repeated, during the run or after it', async () => {
    const pullRequest = await world.pullRequest();
    const delivery = await pullRequest.comment('writer', '@suture');
    await Promise.all([delivery.redeliver(), delivery.redeliver()]);
    await expectFixedOnce(pullRequest);
    expect((await delivery.redeliver()).status).toBe(202);
    await pullRequest.comment('reader', '@suture');
    await eventually(() => expect(pullRequest.replies()[1]).toContain('write access'));
    expect([pullRequest.replies().length, (await pullRequest.runs()).length]).toEqual([2, 1]);
  });

  it('gets a second attempt when the first is refuted', async () => {
    const pullRequest = await world.pullRequest();
    world.user.mirror.unsettle('merge', '1.0.1');
    await pullRequest.comment('writer', '@suture');
    const { fixes } = await expectFixedOnce(pullRequest);
    expect([fixes.map(({ status }) => status), pullRequest.locked('merge')]).toEqual([
      ['REFUTED', 'PUBLISHED'],
      '1.0.2',
    ]);
  });

  it('publishes nothing when no attempt is verified', async () => {
    const pullRequest = await world.pullRequest();
    world.user.mirror.unsettle('merge', '1.0.1', '1.0.2');
    await pullRequest.comment('writer', '@suture');
    expect((await pullRequest.finished()).findings).toMatchObject([{ outcome: 'COULD_NOT_FIX' }]);
    expect([pullRequest.fixCommits(), pullRequest.checks()[0].conclusion]).toEqual([[], 'failure']);
  });

  it('fixes the other lockfiles in one commit when one is broken, and does not pass', async () => {
    const files = {
      ...(await world.user.files(['merge'], 'web/')),
      'api/package.json': '{}',
      'api/package-lock.json': '{',
    };
    const pullRequest = await world.pullRequest({ files });
    await pullRequest.comment('writer', '@suture');
    expect(await pullRequest.finished()).toMatchObject({
      fixedCount: 2,
      notScanned: expect.arrayContaining([
        { file: 'api/package-lock.json', reason: expect.stringContaining('not valid JSON') },
      ]),
    });
    expect([pullRequest.fixCommits().length, pullRequest.checks()[0].conclusion]).toEqual([1, 'failure']);
    expect(lockedIn(pullRequest.read('web/package-lock.json'), 'merge')).toBe('1.0.1');
  });

  it('gets no reply where Suture was never connected, and a reason where it is off', async () => {
    const [unknown, off] = [await world.pullRequest({ settings: null }), await world.pullRequest()];
    expect(await world.cliJson('repo', 'off', off.repositoryId)).toMatchObject({ enabled: false });
    await unknown.comment('writer', '@suture');
    await off.comment('writer', '@suture');
    await eventually(() => expect(off.replies()).toEqual([expect.stringContaining('turned off')]));
    expect([unknown.replies(), await off.runs()]).toEqual([[], []]);
  });

  it.each([
    ['the head moves', (pullRequest) => pullRequest.push({ 'notes.txt': 'later' }), 'changed during the run'],
    ['the repository is turned off', ({ repositoryId }) => world.cli('repo', 'off', repositoryId), 'turned off'],
    ['the pull request is closed', (pullRequest) => pullRequest.close(), 'was closed'],
    ['the branch is protected', ({ repository }) => repository.protectBranches(), 'Protected branch'],
  ])('publishes nothing when %s in mid-run', async (_case, interfere, reason) => {
    const pullRequest = await world.pullRequest();
    const hold = world.holdRegistry();
    await pullRequest.comment('writer', '@suture');
    await hold.reached;
    await interfere(pullRequest);
    hold.release();
    expect(await pullRequest.finished()).toMatchObject({
      status: 'FAILED',
      reason: expect.stringContaining(reason),
      fixedCount: 0,
    });
    expect([pullRequest.fixCommits(), pullRequest.checks()[0].conclusion]).toEqual([[], 'failure']);
  });

  it('can be cancelled, blocks a second request meanwhile, and blocks no other pull request', async () => {
    const [pullRequest, other] = [await world.pullRequest(), await world.pullRequest()];
    const hold = world.github.hold('git/fetch', 'before');
    await pullRequest.comment('writer', '@suture');
    await hold.reached;
    await pullRequest.comment('writer', '@suture');
    await eventually(() => expect(pullRequest.replies().join()).toContain('is still going'));
    await other.comment('writer', '@suture');
    await expectFixedOnce(other);

    const [{ id }] = await pullRequest.runs();
    expect(await world.cliJson('runs', 'cancel', id)).toMatchObject({ id, status: 'cancelled' });
    hold.release();
    await pullRequest.finished();
    expect([pullRequest.fixCommits(), pullRequest.checks()[0].conclusion]).toEqual([[], 'cancelled']);
    expect(await world.cli('runs', 'cancel', id)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('ALREADY_ENDED'),
    });
  });

  it('parks a reply that the forge refuses, still fixes, and can replay the reply', async () => {
    const pullRequest = await world.pullRequest();
    for (let tries = 0; tries < 2; tries++)
      world.github.hold('issues/create-comment', 'before').fail(403, { message: 'Locked' });
    await pullRequest.comment('writer', '@suture');
    await eventually(async () => expect(await world.cliJson('parked', 'list')).toHaveLength(2));
    for (const { id } of await world.cliJson('parked', 'list'))
      expect((await world.cli('parked', 'replay', id)).code).toBe(0);
    await expectFixedOnce(pullRequest);
    expect(await world.cliJson('parked', 'list')).toEqual([]);
  });

  it('fails its run, with the cause, when a step is parked', async () => {
    const pullRequest = await world.pullRequest();
    world.github.hold('git/fetch', 'before').fail(403);
    await pullRequest.comment('writer', '@suture');
    expect(await pullRequest.finished()).toMatchObject({
      status: 'FAILED',
      reason: expect.stringMatching(/scanner.*403/s),
    });
    expect(pullRequest.checks()[0].conclusion).toBe('failure');
  });
});

for (const suite of [
  describeSettings,
  describeCommands,
  describeLimits,
  describeScope,
  describeModes,
  describeScanners,
  describeMemories,
  describeCodeFixes,
  describeObserving,
])
  suite(() => world);

const canRunGo = process.env.CI || (spawnSync('go', ['version']).status === 0 && process.platform === 'linux');
if (!canRunGo) console.warn('Skipping the fix in the sandbox, which needs Linux and Go.');

(canRunGo ? it : it.skip)('fixes a Go module by running go in the sandbox', async () => {
  const name = 'example.com/leaf';
  for (const version of ['1.0.0', '1.0.1']) {
    goProxy.publish({ name, version, files: { 'go.mod': `module ${name}\n\ngo 1.21\n`, 'leaf.go': 'package leaf\n' } });
  }
  const flaws = [osvRecord({ id: 'GO-1', ecosystem: 'Go', name, fixed: '1.0.1' })];
  const repository = world.github.createRepository(
    'service',
    { 'README.md': '' },
    { collaborators: { writer: 'write' } },
  );
  await world.connect({ address: repository.url, advisorySource: writeOsvExport(world.user.folder().dir, flaws) });
  const files = {
    'go.mod': `module example.com/app\n\ngo 1.21\n\nrequire ${name} v1.0.0\n`,
    'go.sum': '',
    'app.go': `package app\n\nimport _ "${name}"\n`,
  };
  const pullRequest = repository.openPullRequest({ branch: 'add-leaf', files });
  await pullRequest.comment('writer', '@suture');
  await eventually(() => expect(pullRequest.checks()).toHaveLength(1));
  expect(pullRequest.checks()[0]).toMatchObject({ conclusion: 'success' });
  expect(pullRequest.read('go.sum')).toContain(`${name} v1.0.1 h1:`);
});

describe('a webhook', () => {
  const sign = (body) => `sha256=${createHmac('sha256', world.github.webhookSecret).update(body).digest('hex')}`;
  const send = async (body, headers = {}) => {
    const all = { 'x-github-event': 'ping', 'x-github-delivery': 'one', 'x-hub-signature-256': sign(body), ...headers };
    return (await fetch(`${world.url}/webhooks/github`, { method: 'POST', body, headers: all })).status;
  };
  const padded = (bytes) => JSON.stringify({ zen: 'x'.repeat(bytes - 10) });

  it.each([
    ['a wrong signature', '{}', { 'x-hub-signature-256': 'sha256=00' }, 401],
    ['no signature', '{}', { 'x-hub-signature-256': '' }, 401],
    ['malformed JSON', '{"zen":', {}, 400],
    ['no body', '', {}, 400],
    ['no delivery id', '{}', { 'x-github-delivery': '' }, 400],
  ])('with %s is turned away', async (_case, body, headers, status) => {
    expect(await send(body, headers)).toBe(status);
  });

  it('may be 25 MB and no more', async () => {
    expect([await send(padded(25 * 2 ** 20)), await send(padded(25 * 2 ** 20 + 1))]).toEqual([202, 413]);
  });
});

describe('the gateway', () => {
  it.each([null, 'wrong'])('refuses the token %s, even for introspection', async (token) => {
    expect((await world.post({ query: '{ __schema { types { name } } }' }, token)).status).toBe(401);
  });

  it('validates arguments and inputs', async () => {
    await expect(world.list('runs(first: 5000)', 'id')).rejects.toThrow(/first must not be greater.*INVALID_INPUT/);
    await expect(world.graphql('{ run(id: "a.>") { id } }')).rejects.toThrow('INVALID_INPUT');
    expect(await world.connect({ address: '/srv', maxIterations: 0 })).toMatchObject({ code: 'INVALID_INPUT' });
    const advisorySource = 'https://user:secret@osv.example';
    expect(await world.connect({ address: '/srv', advisorySource })).toMatchObject({ code: 'INVALID_INPUT' });
  });

  it('answers health checks without a token', async () => {
    const statuses = ['/healthz', '/readyz', '/readyz/ingest', '/readyz/none', '/'].map(
      async (path) => (await fetch(world.url + path)).status,
    );
    expect(await Promise.all(statuses)).toEqual([200, 200, 200, 503, 200]);
  });
});

describe('a repository with no forge', () => {
  it('is added, scanned, and has one finding fixed on a branch, its checkout untouched', async () => {
    const project = await world.user.project('merge', 'parser');
    project.write({ 'draft.txt': 'unsaved' });
    const before = [project.git('status', '--porcelain', '--branch'), project.head()];

    const { id } = await world.cliJson('repo', 'add', project.dir);
    const findings = await eventually(async () => {
      const rows = await world.cliJson('findings', 'list', '--repo', id);
      expect(rows).toMatchObject([{ severity: 'high', outcome: 'fixable', kind: 'dependency' }, { severity: 'low' }]);
      return rows;
    });
    expect(findings[0].url).toBe(`https://osv.dev/vulnerability/${findings[0].rule}`);
    const run = await world.cliJson('findings', 'fix', findings[0].id, '--open');
    expect(run).toMatchObject({ status: 'completed', fixedCount: 1 });

    const [, branch] = project.branches();
    expect(branch).toMatch(/^suture\//);
    expect(['merge', 'parser'].map((name) => lockedIn(project.read(branch, 'package-lock.json'), name))).toEqual([
      '1.0.1',
      '1.0.0',
    ]);
    expect([project.git('status', '--porcelain', '--branch'), project.head()]).toEqual(before);
    expect((await world.cli('runs', 'show', run.id, '--events')).stdout).toMatch(/merge 1.0.0 → 1.0.1.*FixPublished/s);

    await world.cli('findings', 'fix', findings[0].id);
    expect(project.branches()).toEqual(['main', branch]);

    project.commit({ 'package-lock.json': '<<<<<<< HEAD' });
    await world.cli('repo', 'add', project.dir);
    await eventually(async () => expect((await world.cliJson('runs', 'list'))[0].status).toBe('completed'));
    expect(await world.cliJson('findings', 'list', '--repo', id)).toHaveLength(2);
  });

  it.each([
    [['repo', 'add', '/no/such/folder'], /^[A-Z_]+: .*\/no\/such\/folder/],
    [['runs', 'show', '0'.repeat(20)], /^NOT_FOUND/],
    [['findings', 'fix', '0'.repeat(20)], /^NOT_FOUND/],
    [['findings', 'show', 'x'], /^INVALID_INPUT/],
    [['findings', 'list', '--repo', ''], /^INVALID_INPUT/],
    [['approvals', 'discard', '0'.repeat(20)], /^NOT_FOUND/],
    [['batches', 'start', '0'.repeat(64)], /^NOT_FOUND/],
  ])('refuses %j with a code', async (args, stderr) => {
    expect(await world.cli(...args)).toMatchObject({ code: 1, stderr: expect.stringMatching(stderr) });
  });
});

it('logs one JSON object a line, with no secret', () => {
  const log = readFileSync(join(world.env.SUTURE_DATA, 'suture.log'), 'utf8');
  const lines = log
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines).toContainEqual(
    expect.objectContaining({ level: 'info', msg: 'A query was refused: INVALID_INPUT', traceId: expect.any(String) }),
  );
  for (const secret of [world.github.webhookSecret, world.env.SUTURE_ADMIN_TOKEN, world.snyk.token, 'ghs_'])
    expect(log).not.toContain(secret);
});
