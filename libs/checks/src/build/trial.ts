import { buildAndTest, type BuildJob } from '#builds';
import { isAskedFor } from '#domain';
import type { Candidate } from '../check.js';
import { onceFor } from '../once-for.js';

/** The build and the tests of a candidate share one install, and so one job. */
export const trialOf = onceFor((candidate) => buildAndTest(buildJobOf(candidate)));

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
