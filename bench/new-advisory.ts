import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Page } from '#read-models';
import { GitRepository, osvRecord } from '#testing';
import { type Graphql, graphqlAt, TOKEN } from './graphql.js';
import type { Project } from './measure.js';
import { medianOf } from './median.js';
import { table } from './report.js';
import { startSuture } from './start-suture.js';
import { until } from './until.js';

/** Nearly every npm project has it, often in several versions. */
const PACKAGE = 'debug';
const SCANS_AT_ONCE = 4;
const USAGES = ['PRODUCTION', 'DEVELOPMENT'];
const POLL_MS = 200;
const MAX_EMPTY_LOOKS = 3;
const SETTLE_MS = 2000;

interface Lockfile {
  packages?: Record<string, object>;
}

interface Node {
  readonly id: string;
}

export interface AdvisorySetting {
  readonly scratch: string;
  readonly advisories: string;
  readonly repositories: number;
  readonly runs: number;
  /** Takes the place of `scratch`. The repositories that an earlier run left there are not scanned again. */
  readonly keep?: string;
}

/** Scans that many repositories, then times advisories on a package of them all until GraphQL lists every finding. */
export async function benchNewAdvisory(projects: readonly Project[], setting: AdvisorySetting): Promise<string> {
  await using cleanUp = new AsyncDisposableStack();
  const { runs, keep: dir = setting.scratch } = setting;
  const [advisories, data] = [join(dir, 'feed'), join(dir, 'advisory-stack')];
  if (!existsSync(data)) cpSync(join(setting.advisories, 'npm'), join(advisories, 'npm'), { recursive: true });
  const env = { SUTURE_ADVISORIES: advisories, SUTURE_DATA: data, SUTURE_ADMIN_TOKEN: TOKEN, SUTURE_POLL_SECONDS: '0' };
  const graphql = graphqlAt(await startSuture(env, cleanUp));
  const repositoriesDir = join(dir, 'repositories');
  await scanAll(graphql, projects, repositoriesDir, setting.repositories);

  const expected = (await read(graphql, 'inventory', `package: "${PACKAGE}"`)).ids.length;
  const seconds: number[] = [];
  for (let run = 0; run < runs; run++) {
    const id = `BENCH-${Date.now()}`;
    const osv = JSON.stringify(osvRecord({ id, name: PACKAGE, fixed: '99.0.0' }));
    const startedAtMs = performance.now();
    await graphql('mutation ($osv: String) { enterAdvisory(input: { osv: $osv }) { __typename } }', { osv });
    await readAllFindings(graphql, id, expected);
    seconds.push((performance.now() - startedAtMs) / 1000);
    await graphql('mutation ($id: ID!) { withdrawAdvisory(id: $id) { __typename } }', { id });
    const anyOpen = `{ findings(filter: { rule: "${id}" }, first: 1) { nodes { id } } }`;
    await until(async () => (await graphql<Page<Node>>(anyOpen)).nodes.length === 0, POLL_MS);
    // Other services hear of the closed findings too, which is no part of the next run.
    await sleep(SETTLE_MS);
  }
  const sizes = readdirSync(repositoriesDir).map((name) => Object.keys(packagesIn(join(repositoriesDir, name))).length);
  const entries = Math.round(sizes.reduce((sum, size) => sum + size) / sizes.length);
  const titles = ['Repositories', 'Entries in a lockfile', 'New findings', 'First (s)', 'Median (s)', 'Slowest (s)'];
  const row = [sizes.length, entries, expected, seconds[0] ?? NaN, medianOf(seconds), Math.max(...seconds)];
  return `## A new advisory\n\n${table([titles, row])}`;
}

async function scanAll(graphql: Graphql, projects: readonly Project[], dir: string, count: number): Promise<void> {
  const models = projects.flatMap(filesOf);
  if (models.length === 0) throw new Error(`No project has ${PACKAGE} in a package-lock.json of version 2 or 3.`);
  const keptCount = existsSync(dir) ? readdirSync(dir).length : 0;
  const numbers = Array.from({ length: count }, (_it, number) => number).slice(keptCount);
  await pLimit(SCANS_AT_ONCE).map(numbers, async (number) => {
    const files = variantOf(models[number % models.length] ?? {}, number);
    await connect(graphql, GitRepository.create(files, join(dir, `app-${number}`)).dir);
    if (number % 100 === 99) process.stderr.write(`${number + 1} repositories scanned\n`);
  });
}

/**
 * Ends once every finding has been read. Within one usage a later finding ranks last, so each look reads only what is
 * new. If looks keep finding nothing, one may have come in behind a cursor, and the lists are read from their start.
 */
async function readAllFindings(graphql: Graphql, rule: string, expected: number): Promise<void> {
  const seen = new Set<string>();
  const cursors = new Map<string, string | undefined>();
  let emptyLooks = 0;
  await until(async () => {
    const before = seen.size;
    for (const usage of USAGES) {
      const filter = `filter: { rule: "${rule}", usage: ${usage} }`;
      const { ids, cursor } = await read(graphql, 'findings', filter, cursors.get(usage));
      cursors.set(usage, cursor);
      for (const id of ids) seen.add(id);
    }
    emptyLooks = seen.size > before ? 0 : emptyLooks + 1;
    if (emptyLooks === MAX_EMPTY_LOOKS) cursors.clear();
    emptyLooks %= MAX_EMPTY_LOOKS;
    return seen.size === expected;
  }, POLL_MS);
}

function packagesIn(dir: string): Record<string, object> {
  return (JSON.parse(readFileSync(join(dir, 'package-lock.json'), 'utf8')) as Lockfile).packages ?? {};
}

function filesOf({ dir, manager }: Project): Record<string, string>[] {
  if (manager.name !== 'npm') return [];
  const packages = packagesIn(dir);
  if (!packages[`node_modules/${PACKAGE}`] || 'workspaces' in (packages[''] ?? {})) return [];
  const textOf = (name: string): string => readFileSync(join(dir, name), 'utf8');
  return [{ 'package.json': textOf('package.json'), 'package-lock.json': textOf('package-lock.json') }];
}

/** With a package of its own, so that no two inventories are one blob, which would be read only once. */
function variantOf(model: Record<string, string>, number: number): Record<string, string> {
  const lockfile = JSON.parse(model['package-lock.json'] ?? '{}') as Lockfile;
  const packages = { ...lockfile.packages, [`node_modules/own-${number}`]: { version: '1.0.0' } };
  return { ...model, 'package-lock.json': JSON.stringify({ ...lockfile, packages }, null, 2) };
}

async function connect(graphql: Graphql, address: string): Promise<void> {
  const { id } = await graphql<{ id: string }>(
    'mutation ($address: String!) { connectRepository(input: { address: $address }) { ... on Repository { id } } }',
    { address },
  );
  const query = `query ($id: ID) { inventory(package: "${PACKAGE}", repositoryId: $id) { nodes { id } } }`;
  await until(async () => (await graphql<{ nodes: unknown[] }>(query, { id })).nodes.length > 0, POLL_MS);
}

/** Reads a list to its end, page by page. */
async function read(
  graphql: Graphql,
  list: string,
  filter: string,
  after?: string,
): Promise<{ ids: string[]; cursor?: string }> {
  const { nodes, pageInfo } = await graphql<Page<Node>>(
    `query ($after: String) {
      ${list}(${filter}, first: 1000, after: $after) { nodes { id } pageInfo { hasNextPage endCursor } }
    }`,
    { after },
  );
  const cursor = pageInfo.endCursor ?? after;
  const rest = pageInfo.hasNextPage ? await read(graphql, list, filter, cursor) : { ids: [], cursor };
  return { ...rest, ids: [...nodes.map(({ id }) => id), ...rest.ids] };
}
