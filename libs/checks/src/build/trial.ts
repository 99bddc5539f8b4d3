import { buildAndTest, type BuildJob } from '#builds';
import { isAskedFor } from '#domain';
import type { Candidate, Examined } from '../check.js';
import { onceFor } from '../once-for.js';

/** The build and the tests of a candidate share one install, and so one job. */
export const trialOf = onceFor((candidate) => buildAndTest(buildJobOf(candidate)));

/** The logs of a case's check are its evidence. */
export async function judged(candidate: Candidate, check: 'build' | 'tests'): Promise<Examined> {
  const { logs, [check]: judgement } = await trialOf(candidate);
  const own = logs.filter(({ phase }) => (phase === 'tests') === (check === 'tests'));
  return { ...judgement, exhibits: own.map(({ title, text }) => ({ title, text })) };
}

export function buildJobOf(candidate: Candidate): BuildJob {
  const { means, request, claimed } = candidate;
  return {
    ...candidate,
    tools: means.tools,
    recipe: request.recipe,
    runId: request.runId,
    withTests: isAskedFor(request, 'tests'),
    upgradesDependency: claimed.some(({ kind }) => kind === 'dependency'),
  };
}
