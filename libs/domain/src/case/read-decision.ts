import { approval } from '../approval.js';
import type { States } from '../effective-settings.js';
import { merge } from '../merge/merge.js';
import { meter } from '../meter.js';
import { ownPullRequest } from '../own-pull-request.js';
import { run } from '../run.js';
import { verdictOf } from './build-facts.js';
import type { DecisionFacts } from './deciding.js';
import { readCasePolicy } from './policy-change.js';
import type { Case } from './state.js';

export async function readDecision(
  log: States,
  { offer, merging, verifying, fixRequestId }: Case,
): Promise<DecisionFacts> {
  // Before its run, so that a merge is not seen without the verdict that it rests on.
  const { outcome, runIds = [] } = merging ? await log.read(merge, merging.mergeId) : {};
  const runId = merging ? runIds.at(-1) : verifying;
  const started = runId ? await log.read(run, runId) : undefined;
  return {
    outcome,
    verdict: started && verdictOf(started, '', await log.read(meter, started.request.runId)),
    runEnded: started?.ended,
    policy: await readCasePolicy(log),
    approval: offer && (await log.read(approval, offer.approvalId)),
    forgeMerge: fixRequestId ? (await log.read(ownPullRequest, fixRequestId))?.merge : undefined,
  };
}
