import 'reflect-metadata';
import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { Logger } from '@nestjs/common';
import { deriveId, MANDATORY_CHECKS, patchLinkParts, putJson } from '#domain';
import { CheckStatus, create, eventSchemas, Goal, RunStatus } from '#events';
import { BlobStore } from '#log';
import { FrontDoor, readConfig, startService } from '#platform';
import { openDatabase, project, queries, resume } from '#read-models';
import { startDatabase } from '../../../e2e/fixtures/database.js';
import { connect } from '../../../e2e/fixtures/socket.js';
import { startTestBus } from '../../../libs/log/src/fixtures/test-bus.js';

// Apollo requires lru-cache, which jest allows only once the imports above have loaded it.
const { gateway } = await import('./service.js');

const SCHEMAS = new Map(eventSchemas.values().map((schema) => [schema.name, schema]));
const DAY_MS = 86_400_000;
const repositoryId = deriveId('repository', 'shop');

let nats, database, orm, blobs, checkpoint, config, service, door;
let nowMs = Date.UTC(2026, 0, 1);

beforeAll(async () => {
  Logger.overrideLogger(false);
  [nats, database, door] = await Promise.all([startTestBus(), startDatabase(), FrontDoor.open('127.0.0.1', 0)]);
  blobs = new BlobStore((await nats.as('runs')).bus);
  orm = openDatabase(database.url);
  checkpoint = await resume(orm, 'log');
  config = readConfig({ ...nats.env, SUTURE_DATABASE_URL: database.url, SUTURE_ADMIN_TOKEN: 'owner' });
  service = await startService(gateway, config, { nowMs: () => nowMs });
  door.admit([service]);
}, 120_000);

afterAll(async () => {
  await Promise.all([door.close(), service.close(), orm.close()]);
  await Promise.all([nats.stop(), database.stop()]);
});

/** Projects one batch of `[run id, event name, content, actor]`. */
async function record(...entries) {
  const stored = entries.map(([runId, name, content, actor = 'service:runs'], index) => ({
    sequence: checkpoint.sequence + index + 1,
    aggregate: 'run',
    aggregateId: runId,
    runId,
    atMs: nowMs,
    actor,
    typeName: SCHEMAS.get(name).typeName,
    json: JSON.stringify(content),
    event: create(SCHEMAS.get(name), content),
  }));
  const { sequence } = stored.at(-1);
  await project(orm, blobs, checkpoint, { events: stored, sequence });
  checkpoint = { id: checkpoint.id, sequence };
}

function started(name, more) {
  const request = { repositoryId, goal: Goal.FIX, branch: 'main', requester: { name: 'writer' }, ...more };
  return [deriveId('run', name), 'RunStarted', { request }] as const;
}

async function verdict(runId, diff, status = CheckStatus.PASS) {
  const checks = [
    ...MANDATORY_CHECKS.map((name) => ({ name, status })),
    { name: 'code', status: CheckStatus.NOT_APPLICABLE },
    { name: 'lockfile', status: CheckStatus.NOT_APPLICABLE },
  ];
  return [runId, 'VerdictReached', { digest: diff, checks, diffBlob: await blobs.put(Buffer.from(diff)) }];
}

const post = (body) =>
  fetch(`${door.url}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', authorization: 'Bearer owner' },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });

async function query(text) {
  const { data, errors } = await (await post({ query: text })).json();
  expect(errors).toBeUndefined();
  return Object.values(data)[0];
}

it('lets no cache keep an answer', async () => {
  expect((await post({ query: '{ __typename }' })).headers.get('cache-control')).toBe('no-store');
});

it("shows findings of every kind, and the run's scanners and patch", async () => {
  const common = { aliases: [], title: 'Flaw', severity: 'high', line: 3, outcome: 'fixable', reason: null };
  const source = { ...common, package: null, endLine: 4, cwes: ['CWE-89'], flow: [{ file: 'a.js', line: 1 }] };
  const affected = { ecosystem: 'npm', name: 'merge', version: '1.0.0' };
  const findings = [
    {
      ...source,
      id: 'a',
      kind: 'code',
      rule: 'sql',
      file: 'a.js',
      guidance: 'Bind it.',
      scanners: ['Snyk', 'Semgrep'],
    },
    {
      ...source,
      id: 'b',
      kind: 'infrastructure',
      rule: 'open',
      file: 'b.tf',
      endLine: 1e12,
      url: 'https://rules.example/open',
    },
    {
      ...common,
      id: 'c',
      kind: 'container',
      rule: 'CVE-1',
      file: 'c/Dockerfile',
      package: affected,
      fixedIn: null,
      image: 'node:14',
      fixedImage: 'node:14.21',
    },
    {
      ...common,
      id: 'd',
      kind: 'dependency',
      rule: 'GHSA-1',
      file: 'd.lock',
      package: affected,
      fixedIn: '1.0.1',
      direct: true,
      usage: 'production',
      paths: [['merge@1.0.0']],
    },
  ];
  const scanners = [
    { name: 'Snyk', fileCount: 4, testsUsed: 5 },
    { name: 'Semgrep', fileCount: 2, testsUsed: null },
  ];
  const fix = { diffBlob: await blobs.put(Buffer.from('the patch')) };
  const scanned = [...findings.map(({ file }) => file), 'clean.js'];
  const result = { findings, scanners, scanned, notScanned: [], warnings: [], advisories: [], attempts: 2, fix };
  const start = started('kinds');
  await record(start, [
    start[0],
    'RunEnded',
    { status: RunStatus.COMPLETED, resultBlob: await putJson(blobs, result) },
  ]);

  expect(
    (
      await query(
        `{ run(id: "${start[0]}") { findings { kind package { name } scanners guidance url endLine cwes image fixedImage fixedIn direct usage } } }`,
      )
    ).findings,
  ).toMatchObject([
    { kind: 'CODE', package: null, scanners: ['Snyk', 'Semgrep'], guidance: 'Bind it.', endLine: 4, cwes: ['CWE-89'] },
    { kind: 'INFRASTRUCTURE', package: null, url: 'https://rules.example/open', endLine: 2 ** 31 - 1, direct: null },
    { kind: 'CONTAINER', package: { name: 'merge' }, image: 'node:14', fixedImage: 'node:14.21', endLine: null },
    { kind: 'DEPENDENCY', package: { name: 'merge' }, fixedIn: '1.0.1', direct: true, usage: 'PRODUCTION', cwes: [] },
  ]);
  expect(await query(`{ run(id: "${start[0]}") { iterations patch scanners { name fileCount testsUsed } } }`)).toEqual({
    iterations: 2,
    patch: 'the patch',
    scanners,
  });
});

it("keeps a cancelled run's usage, and its transcript by attempt, with a turn that ended late", async () => {
  const start = started('metered');
  const [runId] = start;
  const requested = (stepId, attempt) => [runId, 'AttemptRequested', { stepId, target: 'a.js', attempt }];
  const begun = [runId, 'TurnBegun', {}];
  const turn = (stepId, transcriptBlob, more) => {
    const used = { model: 'small', inputTokens: 2 ** 31, outputTokens: 5, costUsd: 0.25, memoryIds: [runId] };
    return [runId, 'TurnEnded', { stepId, transcriptBlob, ...used, ...more }];
  };
  const read = await putJson(blobs, [{ role: 'tool', name: 'read_file', input: { path: 'a.js' }, output: 'code' }]);
  const said = await putJson(blobs, [{ role: 'agent', text: 'Done.' }]);
  await record(start, requested('codemod', 1), requested('second', 2), begun, turn('second', read));
  await record(begun, turn('second', said), requested('third', 3), begun);
  await record([runId, 'RunEnded', { status: RunStatus.CANCELLED }], turn('third', 'lost', { estimated: true }));

  const run = await query(`{ run(id: "${runId}") {
    status memoryIds memories { id } usage { turns costUsd estimated tokens { input output } }
    transcript { target number turns { entries { role text tool input } } }
  } }`);
  expect(run).toMatchObject({
    status: 'CANCELLED',
    memoryIds: [runId],
    memories: [],
    usage: { turns: 3, costUsd: 0.75, estimated: true, tokens: { input: 3 * 2 ** 31, output: 15 } },
  });
  const tool = { role: 'TOOL', tool: 'read_file', input: '{"path":"a.js"}', text: 'code' };
  expect(run.transcript).toMatchObject([
    { target: 'a.js', number: 2, turns: [{ entries: [tool] }, { entries: [{ role: 'AGENT', text: 'Done.' }] }] },
    { number: 3, turns: [{ entries: [{ role: 'ERROR', text: expect.stringContaining('no longer stored') }] }] },
  ]);
});

it("shows a team the global memories and its own repositories', and no others", async () => {
  const saved = (memoryId, where) => [memoryId, 'MemorySaved', { memoryId, repositoryId: where }];
  await record(saved('global', ''), saved('ours', repositoryId), saved('theirs', 'other'));
  const rows = await queries.memories({ em: orm.em, scope: [repositoryId] }, {});
  expect(rows.map(({ id }) => id)).toEqual(['global', 'ours']);
});

describe('a fix', () => {
  const fixesOf = async (runId) =>
    (await query(`{ run(id: "${runId}") { fixes { status commit reviewId revertCommit checks { status } } } }`)).fixes;

  it('is suggested when it went into a review', async () => {
    const start = started('review');
    const [runId] = start;
    await record(start, await verdict(runId, 'review'), [runId, 'FixPublished', { digest: 'review', reviewId: '7' }]);
    const [fix] = await fixesOf(runId);
    expect(fix).toMatchObject({ status: 'SUGGESTED', reviewId: '7', commit: null });
    expect(fix.checks.at(-1)).toEqual({ status: 'NOT_APPLICABLE' });
  });

  it.each(['the same batch', 'a later batch'])('is reverted by an undo in %s', async (commit) => {
    const [start, undo] = [started(commit), started(`undo ${commit}`, { goal: Goal.UNDO })];
    const fixing = [start, await verdict(start[0], 'x'), [start[0], 'FixPublished', { digest: 'x', commit }]];
    const undoing = [undo, [undo[0], 'FixReverted', { commit: 'revert', revertedCommit: commit }]];
    for (const batch of commit === 'the same batch' ? [[...fixing, ...undoing]] : [fixing, undoing])
      await record(...batch);
    expect(await fixesOf(start[0])).toMatchObject([{ status: 'REVERTED', commit, revertCommit: 'revert' }]);
    expect(await query(`{ run(id: "${undo[0]}") { goal } }`)).toEqual({ goal: 'UNDO' });
  });
});

it("serves a run's verified diff, and no other blob, to anyone with the link for 30 days", async () => {
  const [start, other] = [started('link'), started('other')];
  const [runId] = start;
  const [good, refuted] = [await verdict(runId, '+<script>é'), await verdict(runId, 'bad', CheckStatus.FAIL)];
  await record(start, other, refuted, good);
  const [forges, runs] = [(await nats.as('forges')).bus.keyring, (await nats.as('runs')).bus.keyring];
  const get = (run, diff, key = forges.sign(patchLinkParts(run, diff))) =>
    fetch(`${door.url}/patch?run=${run}&diff=${diff}&key=${key}`);
  const { diffBlob } = good[2];

  const response = await get(runId, diffBlob);
  expect(await response.text()).toBe('+<script>é');
  expect(Object.fromEntries(response.headers)).toMatchObject({
    'content-type': 'text/plain; charset=utf-8',
    'x-content-type-options': 'nosniff',
  });
  const wrong = [
    get(runId, refuted[2].diffBlob),
    get(other[0], diffBlob),
    get(runId, await blobs.put(Buffer.from('evidence'))),
    get(runId, ''),
    get(runId, diffBlob, ''),
    get(runId, diffBlob, runs.sign(patchLinkParts(runId, diffBlob))),
    get(runId, diffBlob, forges.sign(patchLinkParts(other[0], diffBlob))),
    get(runId, `${diffBlob}&diff=%00`),
    fetch(`${door.url}/patch`),
  ];
  expect((await Promise.all(wrong)).map(({ status }) => status)).toEqual(wrong.map(() => 404));

  nowMs += 30 * DAY_MS - 1;
  expect((await get(runId, diffBlob)).status).toBe(200);
  nowMs += 1;
  expect((await get(runId, diffBlob)).status).toBe(410);
});

it('exports the audit trail in pieces of bounded count and size, with each entry once', async () => {
  const mapped = (nth) => ({ group: String(nth), role: nth < 5 ? 'x'.repeat(900_000) : 'viewer' });
  await record(...Array.from({ length: 1010 }, (_, nth) => ['people', 'GroupMapped', mapped(nth), 'member:ada']));
  const pieces = [];
  for (let after = 'null'; after !== 'null' || pieces.length === 0;) {
    const call = `exportAuditTrail(format: JSONL, filter: { actor: "ada" }, after: ${after})`;
    const { text, pageInfo } = await query(`{ ${call} { text pageInfo { endCursor } } }`);
    pieces.push(text.trimEnd().split('\n'));
    after = JSON.stringify(pageInfo.endCursor);
  }
  expect(pieces.map(({ length }) => length)).toEqual([5, 1000, 5]);
  expect(pieces.flat().map((line) => Number(JSON.parse(line).values.group))).toEqual([...Array(1010).keys()]);
});

it('pages through parked messages, many of them from the same moment', async () => {
  const parked = (name, by) => [deriveId('parked', name), 'MessageParked', { service: by, subject: name }];
  await record(parked('a', 'runs'), parked('b', 'runs'), parked('other', 'forges'), parked('c', 'runs'));
  nowMs += 1;
  await record(parked('newest', 'runs'));
  const page = (after) =>
    query(
      `{ parkedMessages(service: "runs", first: 2, after: ${JSON.stringify(after)}) { nodes { subject } pageInfo { hasNextPage endCursor } } }`,
    );
  const first = await page(null);
  const second = await page(first.pageInfo.endCursor);
  const [newest, ...rest] = [...first.nodes, ...second.nodes].map(({ subject }) => subject);
  expect([newest, new Set(rest), second.pageInfo.hasNextPage]).toEqual(['newest', new Set('abc'), false]);
});

describe('a WebSocket', () => {
  it('is told of a flood in few messages', async () => {
    const changes = await connect(door.url, { token: 'owner' }).changes();
    await record(...Array.from({ length: 1000 }, (_, index) => started(`flood ${index}`)));
    await changes.hears({ kind: 'RUN', id: null });
    expect(changes.heard.length).toBeLessThan(50);
  });

  it('is closed when its gateway stops', async () => {
    const [other, otherDoor] = await Promise.all([
      startService(gateway, config, { nowMs: () => nowMs }),
      FrontDoor.open('127.0.0.1', 0),
    ]);
    otherDoor.admit([other]);
    const socket = connect(otherDoor.url, { token: 'owner' });
    await socket.changes();
    await other.close();
    await otherDoor.close();
    expect(await socket.closed).toMatch(/^1001 /);
  });

  it('is the only upgrade: a request that offers another is answered as it is', async () => {
    const headers = {
      connection: 'upgrade',
      upgrade: 'h2c',
      'content-type': 'application/json',
      authorization: 'Bearer owner',
    };
    const sent = httpRequest(`${door.url}/graphql`, { method: 'POST', headers }).end('{ "query": "{ __typename }" }');
    const [response] = await once(sent, 'response');
    expect(response.resume().statusCode).toBe(200);
  });
});

describe('a malformed request', () => {
  const token = 'sesame';
  const inline = (input) => ({ query: `mutation { connectSnyk(input: ${input}) { __typename } }` });
  const withInput = (input) => ({
    query: 'mutation ($input: ConnectSnykInput!) { connectSnyk(input: $input) { __typename } }',
    variables: { input },
  });

  it.each([
    ['a missing field', withInput({ token })],
    ['an unknown field', withInput({ tokne: token, organisationId: '' })],
    ['a wrong type', withInput({ token: [token], organisationId: '' })],
    ['a bare token', withInput(token)],
    ['a literal without quotes', inline(`{ token: ${token}, organisationId: "" }`)],
    ['a syntax error', inline(`{ token "${token}" }`)],
    ['a body that is not JSON', `{"token": ${token}}`],
  ])('with %s does not have its token quoted', async (_case, body) => {
    const response = await post(body);
    expect(response.status).toBe(400);
    expect(await response.text()).not.toContain(token);
  });

  it('has its fault named when it holds no token', async () => {
    expect(await (await post({ query: '{ snykConnection { colour } }' })).text()).toContain('colour');
  });
});
