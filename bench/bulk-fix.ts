import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startGitea } from '#testing';
import { type Project, type Setting, SUTURE } from './measure.js';
import { run } from './programs.js';
import { filesOf } from './project-files.js';
import { table } from './report.js';
import { startSuture } from './start-suture.js';

/** The projects are lockfiles without their sources, so their own builds could only fail, and slowly. */
const NO_BUILD = ['--install-command', 'true', '--build-command', 'true', '--test-command', 'true'];

type Repository = Awaited<ReturnType<Awaited<ReturnType<typeof startGitea>>['createRepository']>>;

interface Preview {
  readonly id: string;
  readonly pullRequests: readonly { readonly repository: { readonly name: string } }[];
}

/**
 * Fixes every project in one batch on a real Gitea, has osv-scanner judge each pull request, and asks again. Throws if a
 * lockfile gets two pull requests, a planned one does not open, or the second batch opens any.
 */
export async function benchBulkFix(projects: readonly Project[], setting: Setting): Promise<string> {
  await using cleanUp = new AsyncDisposableStack();
  const gitea = cleanUp.adopt(await startGitea(), (it) => it.close());
  const repositories = new Map<Project, Repository>();
  for (const project of projects)
    repositories.set(project, await gitea.createRepository(project.name, filesOf(project)));
  const env = { ...setting.env, ...gitea.env, SUTURE_DATA: join(setting.scratch, 'bulk') };
  await startSuture(env, cleanUp);
  const suture = async <Row>(...args: string[]): Promise<Row> =>
    JSON.parse((await run([SUTURE, ...args, '--format', 'json'], setting.scratch, env)).stdout) as Row;

  await suture('settings', 'defaults', 'set', ...NO_BUILD);
  await suture('repo', 'discover');
  const scanSeconds = await secondsOf(async () => {
    await suture('repo', 'on', 'example/*');
    while ((await suture<unknown[]>('coverage', 'list', '--state', 'unscanned')).length > 0) await sleep(500);
  });
  const bulk = async (): Promise<Preview> => {
    const preview = await suture<Preview>('batches', 'preview');
    let batch = await suture<{ id: string; status?: string }>('batches', 'start', preview.id, '--no-wait');
    for (; batch.status === 'running'; await sleep(2000)) batch = await suture('batches', 'show', batch.id);
    return preview;
  };
  const countAll = async (): Promise<number> =>
    (await Promise.all(repositories.values().map((it) => it.listPullRequests()))).flat().length;

  let first: Preview | undefined;
  const fixSeconds = await secondsOf(async () => void (first = await bulk()));
  const opened = await countAll();
  const second = await bulk();
  const openedAgain = (await countAll()) - opened;

  const rows = [];
  const faults = openedAgain > 0 ? [`The second batch opened ${openedAgain}.`] : [];
  for (const [project, repository] of repositories) {
    const planned = first?.pullRequests.filter((it) => it.repository.name === repository.fullName).length ?? 0;
    const { count, ofLockfile, before, after, title } = await judged(project, repository, setting);
    rows.push([project.name, planned, count, before, after, title]);
    if (ofLockfile > 1) faults.push(`${project.name}: ${ofLockfile} pull requests change its lockfile.`);
    if (count !== planned) faults.push(`${project.name}: ${planned} planned, and ${count} opened.`);
  }
  const unopened = await suture<{ stage: string; file: string; reason: string; repository: { name: string } }[]>(
    'pull-requests',
    'list',
    '--all',
  );
  const report = [
    '## A bulk fix on Gitea',
    table([['Project', 'Planned', 'Opened', 'Findings before', 'After', 'Title'], ...rows]),
    ...new Set(
      unopened.filter(({ stage }) => stage === 'ended').map((it) => `${it.repository.name}, ${it.file}: ${it.reason}`),
    ),
    `The first scans took ${scanSeconds} s, and the batch ${fixSeconds} s. It opened ${opened} pull requests. ` +
      `A second batch planned ${second.pullRequests.length}, and opened ${openedAgain}.`,
  ].join('\n\n');
  if (faults.length > 0) throw new Error(`The bulk fix went wrong.\n${faults.join('\n')}\n\n${report}`);
  return report;
}

async function judged(
  { dir, manager }: Project,
  repository: Repository,
  { osvScanner }: Setting,
): Promise<{ count: number; ofLockfile: number; before: number; after: number; title: string }> {
  const pullRequests = await repository.listPullRequests();
  const original = readFileSync(join(dir, manager.lockfile), 'utf8');
  const proposed = await Promise.all(
    pullRequests.map(async ({ number, title }) => ({
      title,
      text: await (await repository.pullRequest(number)).read(manager.lockfile),
    })),
  );
  const changing = proposed.filter((it) => it.text.trim() !== original.trim());
  const { title = '', text = original } = changing[0] ?? {};
  const [before = [], after = []] = await osvScanner.judge(manager.ecosystem, [
    manager.entries(original),
    manager.entries(text),
  ]);
  return { count: pullRequests.length, ofLockfile: changing.length, before: before.length, after: after.length, title };
}

async function secondsOf(work: () => Promise<void>): Promise<number> {
  const startedAtMs = performance.now();
  await work();
  return Math.round((performance.now() - startedAtMs) / 1000);
}
