import { rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { present } from '#events';
import { emptyDatabase } from './database.js';
import { Install } from './install.js';
import { LargeLog } from './large-log.js';
import { medianOf } from './median.js';
import { catchUp, logFolder, type SizeSetting } from './rebuild.js';
import { table } from './report.js';

const TIMED_QUERIES = 15;
const SETTLE_MS = 10_000;

/** `$repository` and `$run` stand for those of the newest run. */
const QUERIES: Readonly<Record<string, string>> = {
  '50 repositories': '{ repositories(first: 50) { nodes { id name enabled mode } } }',
  '50 runs': '{ runs(first: 50) { nodes { id status findingCount repository { name } } } }',
  "A repository's runs": '{ runs(repositoryId: "$repository", first: 50) { nodes { id status } } }',
  'A run with its events and findings': '{ run(id: "$run") { events { type json } findings { rule outcome } } }',
  '50 fixes': '{ fixes(first: 50) { nodes { id status digest } } }',
  '50 findings': '{ findings(first: 50) { nodes { id rule repository { name } } } }',
  '50 remediations': '{ remediations(first: 50) { nodes { id name findingCount } } }',
  'Coverage of 50 branches': '{ coverage(first: 50) { nodes { state reason } } }',
  '50 uses of a package': '{ inventory(package: "legacy", first: 50) { nodes { id file } } }',
};

/** Times the same operations on one install, before and after its repositories, runs and events grow tenfold. */
export async function benchGrowth(
  { scratch, keep = scratch, events, postgres }: SizeSetting,
  runs: number,
): Promise<string> {
  await using cleanUp = new AsyncDisposableStack();
  const data = logFolder(keep, events);
  for (const path of [data, `${data}.whole`]) rmSync(path, { recursive: true, force: true });
  const install = await Install.prepare(data, cleanUp);
  const log = await LargeLog.record(install);
  const columns: Map<string, number>[] = [];
  const titles: string[] = [];
  for (const size of [events / 10, events]) {
    await log.growTo(size);
    if (size === events) writeFileSync(`${data}.whole`, '');
    titles.push(`${log.repositories} repositories, ${log.runs} fixes, ${size} events (ms)`);
    await using running = new AsyncDisposableStack();
    columns.push(await timesOn(install, await emptyDatabase(postgres, running), `app-${size}`, runs, running));
  }
  const [small, large] = columns;
  const rows = [...(small ?? [])].map(([title, before]) => {
    const after = large?.get(title) ?? NaN;
    return [title, before, after, after / before];
  });
  return `## Ten times the size\n\n${table([['', ...titles, 'Ratio'], ...rows])}`;
}

async function timesOn(
  install: Install,
  databaseUrl: string,
  name: string,
  runs: number,
  running: AsyncDisposableStack,
): Promise<Map<string, number>> {
  process.stderr.write(`Timing ${name}\n`);
  const { events, seconds } = await catchUp(install.data, databaseUrl);
  const times = new Map([['Projecting 1,000 events', (seconds * 1e6) / events]]);
  const startedAtMs = performance.now();
  await install.start(running, { SUTURE_DATABASE_URL: databaseUrl });
  times.set('`suture up`', performance.now() - startedAtMs);
  await sleep(SETTLE_MS);

  const { nodes } = await install.graphql<{ nodes: { id: string; repository: { id: string } }[] }>(
    '{ runs(first: 1) { nodes { id repository { id } } } }',
  );
  const [run, repository] = [nodes[0]?.id ?? '', nodes[0]?.repository.id ?? ''];
  for (const [title, query] of Object.entries(QUERIES)) {
    const ask = (): Promise<unknown> => install.graphql(query.replace('$repository', repository).replace('$run', run));
    if (!/\[\{/.test(JSON.stringify(await ask()))) throw new Error(`Nothing answers ${query}`);
    times.set(title, await medianMs(TIMED_QUERIES, ask));
  }
  times.set('Connecting and scanning a repository', await medianMs(runs, (at) => install.connect(`${name}-${at}`)));
  const fixed = await install.connect(name);
  const pullRequests = Array.from({ length: 2 * runs }, () => install.open(fixed));
  const fix = (at: number): Promise<unknown> => install.secondsToFix(present(pullRequests[at]));
  return times.set('From a comment to its fix', await medianMs(runs, fix));
}

/** As many again come first, and only warm up. */
async function medianMs(count: number, work: (at: number) => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let at = 0; at < 2 * count; at++) {
    const startedAtMs = performance.now();
    await work(at);
    times.push(performance.now() - startedAtMs);
  }
  return medianOf(times.slice(count));
}
