import { deriveId } from '#domain';
import { create, eventSchemas, Forge } from '#events';
import { openDatabase, project, resume } from '#read-models';
import { EXPORT_FORMATS } from '#reports';
import { startDatabase } from '../../../../e2e/fixtures/database.js';
import { exportPiece } from './pieces.js';

const SCHEMAS = new Map(eventSchemas.values().map((schema) => [schema.name, schema]));
/** One repository fills more than a piece, and the others are more branches than a piece takes. */
const COUNTS = [2500, ...Array(110).fill(1), ...Array(110).fill(0)];
const TOTAL = 2610;
const idOf = (at) => deriveId('repository', at);
const blobs = { get: async () => Buffer.from('{ "findings": [] }') };

let database, orm;
beforeAll(async () => {
  database = await startDatabase();
  orm = openDatabase(database.url);
  const events = COUNTS.flatMap((count, at) => {
    const repositoryId = idOf(at);
    const findings = Array.from({ length: count }, (_, line) => {
      const id = deriveId('finding', at, line);
      const affected = { ecosystem: 'npm', name: 'leaf', version: '1.0.0' };
      const words = { kind: 'dependency', severity: 'high', status: 'open', outcome: 'fixable', file: 'yarn.lock' };
      return {
        id,
        findingId: id,
        remediationId: id,
        rule: `GHSA-${line % 7}`,
        line,
        package: affected,
        openedAtMs: 1,
        ...words,
      };
    });
    return [
      ['RepositoryConnected', { forge: Forge.LOCAL, name: `app-${at}`, defaultBranch: 'main' }],
      ['RepositoryConfigured', { enabled: true }],
      ['FindingsOpened', { repositoryId, branch: 'main', findings, details: { blob: 'none' } }],
    ].map(([name, content]) => ({ aggregateId: repositoryId, event: create(SCHEMAS.get(name), content) }));
  }).map((stored, at) => ({
    ...stored,
    typeName: stored.event.$typeName,
    json: '{}',
    sequence: at + 1,
    aggregate: 'repository',
    atMs: 0,
    actor: 'service:backlog',
  }));
  await project(orm, blobs, await resume(orm, 'log'), { events, sequence: events.length });
}, 120_000);

afterAll(async () => {
  await orm.close();
  await database.stop();
});

async function exported(name, { scope = 'all', filter = {}, after } = {}) {
  const job = { reader: { em: orm.em, scope, nowMs: 0 }, blobs, format: EXPORT_FORMATS[name], filter, author: 'owner' };
  const { text, pageInfo } = await exportPiece(job, after);
  return pageInfo.hasNextPage
    ? [text, ...(await exported(name, { scope, filter, after: pageInfo.endCursor }))]
    : [text];
}
const parsed = async (...args) => JSON.parse((await exported(...args)).join(''));

it('writes each finding once, in pieces of a bounded size', async () => {
  const pieces = await exported('csv');
  const [, ...rows] = pieces.join('').trimEnd().split('\r\n');
  expect([rows.length, new Set(rows).size]).toEqual([TOTAL, TOTAL]);
  expect(Math.max(...pieces.map((text) => text.split('\r\n').length - 1))).toBeLessThanOrEqual(2001);
  expect((await parsed('openvex')).statements).toHaveLength(TOTAL);
});

it('gives each branch one run with its rules, whether it has many findings or none', async () => {
  const { runs } = await parsed('sarif');
  expect(runs).toHaveLength(COUNTS.length);
  expect(
    Object.fromEntries(
      runs.map(({ properties, results, tool }) => [properties.repository, [results.length, tool.driver.rules.length]]),
    ),
  ).toEqual(Object.fromEntries(COUNTS.map((count, at) => [`app-${at}`, [count, Math.min(count, 7)]])));
});

it("holds nothing from outside the caller's repositories", async () => {
  const scope = [idOf(1), idOf(200)];
  expect((await parsed('sarif', { scope })).runs.map(({ properties }) => properties.repository)).toEqual([
    'app-1',
    'app-200',
  ]);
  expect((await parsed('sarif', { scope, filter: { repositoryId: idOf(0) } })).runs).toEqual([]);
  expect((await parsed('openvex', { scope })).statements).toHaveLength(1);
});

it('says that a filter left findings out, and refuses a cursor that is none', async () => {
  const { runs } = await parsed('sarif', { filter: { repositoryId: idOf(0), kev: true } });
  expect(runs).toMatchObject([{ results: [] }]);
  expect(JSON.stringify(runs[0].invocations)).toContain('A filter may have left findings out.');
  await expect(exported('csv', { after: 'nonsense' })).rejects.toMatchObject({ code: 'INVALID_INPUT' });
});
