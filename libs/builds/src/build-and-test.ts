import { createHash, hash as digest } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { applyPatch, type Tree } from '#workspace';
import { equip } from './job-files.js';
import type { BuildJob } from './jobs.js';
import { judge, type Judged, type Judgement, logsOf } from './judge.js';
import { showsRegistryTrouble } from './logs.js';
import type { Toolchain } from './managers/manager.js';
import { openAll, planFor } from './plan.js';
import { runSteps } from './run-steps.js';
import type { Ended, Step } from './script.js';

const MAX_REMEMBERED_CHARACTERS = 64 * 2 ** 20;

const remembered = new LRUCache<string, Ended[]>({
  maxSize: MAX_REMEMBERED_CHARACTERS,
  sizeCalculation: (ends) => ends.reduce((size, { output }) => size + output.length, 1000),
});

export async function buildAndTest(job: BuildJob): Promise<Judged> {
  const after = await applyPatch(job.tree, job.patch);
  const { projects, toolchains, steps, gaps } = await planFor(job, after);
  const withFix = steps.length > 0 ? await runOn(after, toolchains, steps, job) : [];
  const trial = {
    steps,
    withFix,
    without: withFix.some(({ failed }) => failed)
      ? await runOn(job.tree, await openAll(projects, job, job.tree), steps, job)
      : [],
    files: job.patch.map(({ path }) => path),
    environment: job.recipe?.environment ?? {},
  };
  const { build, tests } = judge(trial);
  const despite = (gap: string | undefined, { problems, incomplete }: Judgement): Judgement => ({
    problems,
    incomplete: gap ?? incomplete,
  });
  return { build: despite(gaps.build, build), tests: despite(gaps.tests, tests), logs: logsOf(trial) };
}

/** Once in a run for each tree, since attempts share the one without a fix, and may repeat a fix. */
export async function runOn(
  tree: Tree,
  toolchains: readonly Toolchain[],
  steps: readonly Step[],
  job: BuildJob,
): Promise<Ended[]> {
  const equipment = await equip(tree, toolchains);
  const env = { ...equipment.env, CI: 'true', ...job.recipe?.environment };
  const hash = createHash('sha256').update(JSON.stringify([job.runId, steps, env]));
  for (const [path, file] of equipment.files) {
    hash.update(`${path}\0${digest('sha256', typeof file === 'string' ? file : file.bytes)}`);
  }
  const key = hash.digest('hex');
  const ends = remembered.get(key) ?? (await runSteps(steps, toolchains, { ...equipment, env }, job)).ends;
  const wasCutOff = ends.some(
    ({ failed, output }, at) => failed && steps[at]?.phase === 'install' && showsRegistryTrouble(output),
  );
  if (!wasCutOff) remembered.set(key, ends);
  return ends;
}
