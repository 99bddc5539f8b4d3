import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { branchBacklog, branchIdOf, DAY_MS, DEFAULT_SETTINGS, deriveId, putJson, repository } from '#domain';
import { Forge } from '#events';
import { BlobStore, Bus, Log } from '#log';
import { type Config, readConfig } from '#platform';
import { openDatabase, type Page, queries } from '#read-models';
import { startLocalStack } from '../cli/src/stack/local-stack.js';
import { benchCommands } from './commands.js';
import { benchConsole } from './console.js';
import { benchExports } from './exports.js';
import { medianOf } from './median.js';
import { table } from './report.js';
import { ADVISORY_COUNT, chance, cveOf, findingsOf } from './synthetic-findings.js';

const SIZES = [10_000, 100_000];
const FINDINGS_A_BRANCH = 125;
const PAGE = 50;
const TIMED_REQUESTS = 31;
const TOKEN = 'benchmark';
const BRANCH = 'main';

const FIELDS = {
  findings: 'id rule title severity kev epss file line dueAt outcome package { name version } repository { name }',
  remediations: 'id name targetVersion severity kev findingCount dueAt repository { name }',
};

interface List {
  readonly title: string;
  readonly of: keyof typeof FIELDS;
  readonly filter?: object;
  /** The share of the list that comes before the page. */
  readonly depth?: number;
}

type Ask = (list: List, page: { first: number; after?: string | null }, fields?: string) => Promise<Page<object>>;

const LISTS: readonly List[] = [
  { title: 'Findings, first page', of: 'findings' },
  { title: 'Findings, 90% down', of: 'findings', depth: 0.9 },
  { title: 'Of low severity', of: 'findings', filter: { severities: ['LOW'] } },
  { title: 'Of one repository', of: 'findings', filter: { repositoryId: deriveId('repository', 1) } },
  { title: 'In KEV', of: 'findings', filter: { kev: true } },
  { title: 'Overdue and fixable', of: 'findings', filter: { overdue: true, fixable: true } },
  { title: 'In code', of: 'findings', filter: { kind: 'CODE' } },
  { title: 'Dismissed (none)', of: 'findings', filter: { status: 'DISMISSED' } },
  { title: 'Of one CVE', of: 'findings', filter: { rule: cveOf(0) } },
  { title: 'Of one package', of: 'findings', filter: { package: 'package-3' } },
  { title: 'With common words', of: 'findings', filter: { search: 'prototype pollu' } },
  { title: 'With a word that none has', of: 'findings', filter: { search: 'deserialisation' } },
  { title: 'Remediations, first page', of: 'remediations' },
  { title: 'Remediations, 90% down', of: 'remediations', depth: 0.9 },
  { title: 'Remediations, fixable and high', of: 'remediations', filter: { fixable: true, severities: ['HIGH'] } },
];

/** Times each list through GraphQL as the backlog grows. Made-up scans go through the real decider, log and projector. */
export async function benchLists(scratch: string): Promise<string> {
  await using cleanUp = new AsyncDisposableStack();
  const config = readConfig({ SUTURE_DATA: join(scratch, 'lists'), SUTURE_PORT: '0', SUTURE_ADMIN_TOKEN: TOKEN });
  const stack = await startLocalStack(config, cleanUp, () => undefined, undefined, [
    'projector',
    'gateway',
    'settings',
  ]);
  const ask = askingAt(stack.connection.url);
  const scan = await scannerOf(config, cleanUp);

  const columns: number[][] = [];
  const exports: string[] = [];
  let scanned = 0;
  for (const size of SIZES) {
    await scan(scanned, (scanned = size / FINDINGS_A_BRANCH));
    process.stderr.write(`${size} findings\n`);
    const column: number[] = [];
    for (const list of LISTS) column.push(await medianMs(ask, list));
    columns.push(column);
    exports.push(
      `## Exports of ${size.toLocaleString('en')} findings\n\n${await benchExports(stack.connection.url, TOKEN)}`,
    );
  }
  const inShell = `## The CLI, at the larger size\n\n${await benchCommands(stack.connection)}`;
  const inBrowser = `## The console, at the larger size\n\n${await benchConsole(stack.connection)}`;
  const rows = LISTS.map(({ title }, at) => {
    const [small = NaN, large = NaN] = columns.map((column) => column[at]);
    return [title, small, large, large / small];
  });
  const titles = [
    `A page of up to ${PAGE}`,
    ...SIZES.map((size) => `${size.toLocaleString('en')} findings (ms)`),
    'Ratio',
  ];
  return [`## Lists\n\n${table([titles, ...rows])}`, inShell, inBrowser, ...exports].join('\n\n');
}

async function scannerOf(
  config: Config,
  cleanUp: AsyncDisposableStack,
): Promise<(from: number, to: number) => Promise<void>> {
  const connect = async <User extends 'settings' | 'backlog'>(user: User): Promise<Bus<User>> =>
    cleanUp.adopt(await Bus.connect(user, config.busAddress), (bus) => bus.close());
  const [settings, backlog] = [await connect('settings'), await connect('backlog')];
  const blobs = new BlobStore(backlog);
  const { em } = cleanUp.adopt(openDatabase(config.databaseUrl), (orm) => orm.close());
  const scores = Array.from({ length: ADVISORY_COUNT }, (_it, at) => [
    cveOf(at),
    chance('kev', at) < 0.02,
    chance('epss', at) ** 8,
  ]);
  await em.execute(`insert into exploitation (id, kev, epss) values ${scores.map(() => '(?)').join()}`, scores);

  return async (from, to) => {
    let sequence = 0;
    for (let number = from; number < to; number++) {
      const repositoryId = deriveId('repository', number);
      const requestedAtMs = Math.round(Date.now() - chance('age', number) * 60 * DAY_MS);
      const logOf = (bus: Bus<'settings' | 'backlog'>): Log =>
        new Log(bus, { nowMs: () => requestedAtMs }, config.SUTURE_LEASE_MS);
      const connection = {
        forge: Forge.LOCAL,
        name: `app-${number}`,
        location: '',
        defaultBranch: BRANCH,
        archived: false,
        gone: false,
      };
      await logOf(settings).execute(repository, repositoryId, { type: 'Connect', connection, change: {} });

      const [log, branchId] = [logOf(backlog), branchIdOf(repositoryId, BRANCH)];
      const findings = findingsOf(number, FINDINGS_A_BRANCH);
      await log.execute(branchBacklog, branchId, {
        type: 'Track',
        repositoryId,
        branch: BRANCH,
        tracked: true,
        excludedPaths: [],
      });
      ({ sequence } = await log.execute(branchBacklog, branchId, {
        type: 'Scan',
        request: { ...DEFAULT_SETTINGS, runId: repositoryId, commit: repositoryId, requestedAtMs },
        head: { commit: repositoryId, push: 1 },
        settings: DEFAULT_SETTINGS,
        isUnchanged: () => true,
        findings,
        reportBlob: await putJson(blobs, { findings }),
        coverage: { files: [], scanners: [], failed: [], unread: [], ecosystems: [] },
        coverageBlob: '',
        inventoryBlob: '',
      }));
    }
    while (!(await queries.hasReached({ em }, sequence))) await sleep(200);
  };
}

async function medianMs(ask: Ask, list: List): Promise<number> {
  const after = list.depth ? await cursorAt(ask, list, list.depth) : null;
  const times: number[] = [];
  // The first half only warms up.
  for (let count = 0; count < 2 * TIMED_REQUESTS; count++) {
    const startedAtMs = performance.now();
    await ask(list, { first: PAGE, after });
    times.push(performance.now() - startedAtMs);
  }
  return medianOf(times.slice(TIMED_REQUESTS));
}

async function cursorAt(ask: Ask, list: List, depth: number): Promise<string | null | undefined> {
  const cursors: (string | null)[] = [];
  for (let more = true; more;) {
    const { pageInfo } = await ask(list, { first: 500, after: cursors.at(-1) }, 'id');
    more = pageInfo.hasNextPage;
    if (more) cursors.push(pageInfo.endCursor);
  }
  return cursors[Math.floor(cursors.length * depth)];
}

function askingAt(url: string): Ask {
  return async ({ of, filter }, page, fields = FIELDS[of]) => {
    const query = `query ($filter: FindingFilter, $first: Int!, $after: String) {
      list: ${of}(filter: $filter, first: $first, after: $after) { nodes { ${fields} } pageInfo { hasNextPage endCursor } }
    }`;
    const response = await fetch(`${url}/graphql`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${TOKEN}` },
      body: JSON.stringify({ query, variables: { filter, ...page } }),
    });
    const { data, errors } = (await response.json()) as { data?: { list: Page<object> }; errors?: unknown };
    if (errors || !data) throw new Error(JSON.stringify(errors));
    return data.list;
  };
}
