import { buildAndTest } from '#builds';
import { isAskedFor } from '#domain';
import { onceFor } from '../once-for.js';

/** The build and the tests of a candidate share one install, and so one job. */
export const trialOf = onceFor((candidate) => {
  const { means, request, claimed } = candidate;
  return buildAndTest({
    ...candidate,
    tools: means.tools,
    recipe: request.recipe,
    runId: request.runId,
    withTests: isAskedFor(request, 'tests'),
    upgradesDependency: claimed.some(({ kind }) => kind === 'dependency'),
  });
});
