import type { Tree } from '#workspace';
import { runOn } from './build-and-test.js';
import type { BuildJob } from './jobs.js';
import { causeIn, ranNoTests, tailOf, withoutValues } from './logs.js';
import { planFor } from './plan.js';
import { type RegressionTest, whyUnintended } from './test-failure.js';

export interface TriedTest {
  readonly outcome: 'passes' | 'fails-as-intended' | 'fails-otherwise' | 'not-run';
  /** For the last two, why. */
  readonly cause: string;
  readonly output: string;
}

/** By the project's own test command, so a test that its CI would never run is seen never to fail. */
export async function tryTest(test: RegressionTest, tree: Tree, job: BuildJob): Promise<TriedTest> {
  const { toolchains, steps, gaps } = await planFor(job, tree);
  if (gaps.tests !== undefined) return { outcome: 'not-run', cause: gaps.tests, output: '' };
  const ends = await runOn(tree, toolchains, steps, job);
  const runs = ends.filter((_end, at) => steps[at]?.phase === 'tests');
  const failures = ends.filter(({ failed }) => failed);
  const isFailed = runs.some(({ failed }) => failed);
  const whole = (isFailed || runs.length === 0 ? failures : runs).map((it) => it.output).join('\n');
  const output = withoutValues(whole, job.recipe?.environment ?? {});
  const tried = (outcome: TriedTest['outcome'], cause = ''): TriedTest => ({ outcome, cause, output: tailOf(output) });

  if (ends.length < steps.length) return tried('not-run', `The job ended before its tests: ${causeIn(output)}`);
  if (!isFailed) return ranNoTests(whole) ? tried('not-run', 'The test command found no test.') : tried('passes');
  const cause = whyUnintended(test, output);
  return cause === undefined ? tried('fails-as-intended') : tried('fails-otherwise', cause);
}
