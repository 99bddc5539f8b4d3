import type { Patch } from '#domain';
import type { Tree } from '#workspace';
import type { BuildJob, LockJob } from './jobs.js';
import type { Judged } from './judge.js';
import type { RegressionTest } from './test-failure.js';
import type { TriedTest } from './try-test.js';

export type { BuildJob, TriedTest };

// These load their code on first use, so that a run which needs none does not pay for it.

/** What the project's own package manager changes to bring the lockfile into step with its manifests. */
export async function regenerateLockfile(job: LockJob): Promise<Patch> {
  return (await import('./regenerate.js')).regenerate(job);
}

/** Builds and tests the projects that a patch affects. Throws, with the remedy, where they cannot be run. */
export async function buildAndTest(job: BuildJob): Promise<Judged> {
  return (await import('./build-and-test.js')).buildAndTest(job);
}

/** Runs the tests of the projects that the job's patch affects on `tree`, which has the regression test. */
export async function tryRegressionTest(test: RegressionTest, tree: Tree, job: BuildJob): Promise<TriedTest> {
  return (await import('./try-test.js')).tryTest(test, tree, job);
}
