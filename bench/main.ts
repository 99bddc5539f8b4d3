import { existsSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { InvalidArgumentError, program } from 'commander';
import { benchActions } from './actions.js';
import { startAuditService } from './audit-service.js';
import { benchBackup } from './backup.js';
import { benchBulkFix } from './bulk-fix.js';
import { benchCases } from './cases.js';
import { benchDiff } from './console.js';
import { benchDeliveries } from './deliveries.js';
import { benchFlood } from './flood.js';
import { benchGrowth } from './growth.js';
import { OsvScanner } from './judge.js';
import { benchLists } from './lists.js';
import { MANAGERS } from './managers.js';
import { compare, type Comparison, type Project, type Setting } from './measure.js';
import { benchNewAdvisory } from './new-advisory.js';
import { ROOT, run } from './programs.js';
import { benchPullRequests } from './pull-requests.js';
import { benchRebuild } from './rebuild.js';
import { reportOn, table } from './report.js';
import { benchRules } from './rules.js';
import { scale } from './scaling.js';
import { benchServices } from './services.js';
import { benchStart } from './start.js';

const ON_PROJECTS = ['scaling', 'peers', 'pull-requests', 'advisory', 'bulk'];
/** These make their own input. */
const ON_THEIR_OWN: Readonly<Record<string, () => Promise<string>>> = {
  lists: () => benchLists(scratch),
  diff: async () => `## A long diff\n\n${await benchDiff()}`,
  deliveries: () => benchDeliveries(scratch, options.runs),
  rebuild: () => benchRebuild({ ...options, scratch, keep }),
  flood: () => benchFlood(scratch, options.flood, options.runs),
  growth: () => benchGrowth({ ...options, scratch, keep }, options.runs),
  backup: () => benchBackup(scratch, options.events),
  actions: () => benchActions(scratch),
  cases: () => benchCases(scratch, options.runs),
  services: () => benchServices(scratch, options.postgres),
  start: () => benchStart(scratch, options.runs),
};
const PARTS = [...ON_PROJECTS, ...Object.keys(ON_THEIR_OWN)];

program
  .name('npm run bench --')
  .description('Runs Suture and its peers side by side, and prints the results as Markdown.')
  .argument('[projects]', `a folder with one project in each subfolder, for ${ON_PROJECTS.join(', ')}`)
  .option('--advisories <dir>', 'an OSV export, for the same', process.env['SUTURE_ADVISORIES'])
  .option('--only <pattern>', 'only the projects whose name or manager matches', '')
  .option('--runs <n>', 'timed runs of each command, of which the median counts', count, 3)
  .option('--repositories <n>', 'how many a new advisory is to reach', count, 1000)
  .option('--events <n>', 'the size of the log, for rebuild, growth and backup', count, 1_000_000)
  .option(
    '--postgres <url>',
    'a server on which those two and services create their databases (default: the embedded one)',
  )
  .option('--flood <n>', 'how many pull requests flood the queue', count, 100)
  .option('--keep <dir>', 'where advisory, growth and rebuild keep their input for a later run')
  .option('--code <dir>', 'a code base on which to time the rules against Semgrep')
  .option('--parts <list>', `which of ${PARTS.join(', ')} to run`, (list) => list.split(','), PARTS)
  .parse();

const options = program.opts<{
  advisories?: string;
  only: string;
  runs: number;
  repositories: number;
  events: number;
  flood: number;
  parts: string[];
  postgres?: string;
  keep?: string;
  code?: string;
}>();
const fromCaller = (path: string): string => resolve(process.env['INIT_CWD'] ?? '.', path);
const keep = options.keep && fromCaller(options.keep);
const unknown = options.parts.find((part) => part && !PARTS.includes(part));
if (unknown) program.error(`There is no part "${unknown}". The parts are ${PARTS.join(', ')}.`);
const needy = options.parts.filter((part) => ON_PROJECTS.includes(part));
if (needy.length > 0 && !(program.args[0] && options.advisories))
  program.error(`Name a folder of projects and --advisories, or leave ${needy.join(', ')} out of --parts.`);
const projects = needy.length > 0 ? projectsIn(fromCaller(program.args[0] ?? '')) : [];
if (needy.length > 0 && projects.length === 0)
  program.error('No project there has a lockfile that the benchmark knows.');

const scratch = mkdtempSync(join(tmpdir(), 'suture-bench-'));
try {
  const advisories = fromCaller(options.advisories ?? '');
  if (needy.some((part) => part !== 'advisory')) await againstPeers(advisories);
  if (needy.includes('advisory'))
    process.stdout.write(`${await benchNewAdvisory(projects, { ...options, scratch, advisories, keep })}\n\n`);
  if (options.code) process.stdout.write(`## Rules\n\n${await benchRules(fromCaller(options.code))}\n\n`);
  for (const [part, bench] of Object.entries(ON_THEIR_OWN)) {
    if (options.parts.includes(part)) process.stdout.write(`${await bench()}\n\n`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

function count(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number above 0.');
}

async function againstPeers(advisories: string): Promise<void> {
  const registry = (await run(['npm', 'config', 'get', 'registry'], ROOT)).stdout.trim();
  using service = await startAuditService(advisories, registry);
  const osvScanner = await OsvScanner.prepare(advisories, join(scratch, 'osv'));
  // Every tool starts with an empty cache, and reaches the npm registry by the same route.
  const caches = {
    XDG_DATA_HOME: join(scratch, 'data'),
    XDG_CACHE_HOME: join(scratch, 'cache'),
    npm_config_cache: join(scratch, 'npm-cache'),
  };
  const env = {
    ...osvScanner.env,
    ...caches,
    SUTURE_ADVISORIES: advisories,
    npm_config_registry: service.url,
    npm_config_loglevel: 'notice',
  };
  const setting: Setting = { scratch, registry, env, osvScanner, runs: options.runs };

  const scaled = options.parts.includes('scaling') ? await scale(projects, setting) : undefined;
  if (scaled) {
    const rows = scaled.sizes.map(({ entries, scanSeconds, fixSeconds }) => [entries, scanSeconds, fixSeconds]);
    process.stdout.write(`## ${scaled.of}, repeated\n\n${table([['Entries', 'Scan (s)', 'Fix (s)'], ...rows])}\n\n`);
  }
  if (options.parts.includes('pull-requests'))
    process.stdout.write(`${await benchPullRequests(threeSizesOf(projects), setting)}\n\n`);
  if (options.parts.includes('bulk')) process.stdout.write(`${await benchBulkFix(projects, setting)}\n\n`);
  const compared = options.parts.includes('peers') ? projects : [];
  for (const ofManager of Map.groupBy(compared, ({ manager }) => manager).values()) {
    const comparisons: Comparison[] = [];
    for (const project of ofManager) {
      process.stderr.write(`${project.name}\n`);
      comparisons.push(await compare(project, setting));
    }
    process.stdout.write(`${reportOn(comparisons)}\n\n`);
  }
}

function projectsIn(folder: string): Project[] {
  const wanted = new RegExp(options.only);
  return MANAGERS.flatMap((manager) =>
    readdirSync(folder)
      .filter(
        (name) => existsSync(join(folder, name, manager.lockfile)) && (wanted.test(name) || wanted.test(manager.name)),
      )
      .map((name) => ({ name, dir: join(folder, name), manager })),
  );
}

/** The smallest, the middle and the largest, by their lockfiles. */
function threeSizesOf(all: readonly Project[]): Project[] {
  const sizeOf = ({ dir, manager }: Project): number => statSync(join(dir, manager.lockfile)).size;
  const bySize = all.toSorted((a, b) => sizeOf(a) - sizeOf(b));
  return bySize.filter((_project, index) => [0, all.length >> 1, all.length - 1].includes(index));
}
