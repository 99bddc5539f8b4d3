import {
  type CaseChecked,
  CaseCheckedSchema,
  type CasePullRequestSeen,
  CasePullRequestSeenSchema,
  create,
  isMessage,
  PublicationRefusedSchema,
  RunStatus,
} from '#events';
import type { Budget } from '../budget.js';
import { ciCheckOf } from '../ci.js';
import type { Metered } from '../meter.js';
import { nextStep } from '../next-step.js';
import type { OwnPullRequest } from '../own-pull-request.js';
import type { StartedRun } from '../run.js';
import type { Setback } from './state.js';

/** A build cannot start until the one before it has been withdrawn. Ask again then. */
export const EARLIER_BUILD_ENDING = 'EARLIER_BUILD_ENDING';

export function sightingOf(own: OwnPullRequest): CasePullRequestSeen {
  const { number, url, branch } = own.opened;
  const { headCommit: head, stage, touched } = own;
  return create(CasePullRequestSeenSchema, { number, url, branch, head, stage, touched, ci: ciCheckOf(own) });
}

/** What a run's last verdict says of the fix that it made, or of the head that it was to check. */
export function verdictOf(started: StartedRun, pushedHead: string, { transcripts }: Metered): CaseChecked | undefined {
  const { runId, requestedAtMs } = started.request;
  const { final, trials } = nextStep(started);
  const attempts = [...trials.values()].flat();
  const verdict = final?.verdict ?? attempts.findLast((it) => it.verdict)?.verdict;
  if (!verdict) return undefined;
  const { digest, checks, evidenceBlob, diffBlob, headCommit } = verdict;
  return create(CaseCheckedSchema, {
    runId,
    requestedAtMs,
    head: headCommit || pushedHead,
    digest,
    checks,
    evidenceBlob,
    diffBlob,
    attempts: attempts.length,
    // A model that only wrote the description had no step of the run.
    byAgent: transcripts.some(({ stepId }) => started.requestedStepIds.includes(stepId)),
  });
}

/** Whether the cap is why it pushed nothing. From a verified fix the cap takes at most a retry or a description. */
export function fellShort(started: StartedRun, { stoppedIds }: Pick<Budget, 'stoppedIds'>): boolean {
  return stoppedIds.includes(started.request.runId) && !nextStep(started).final?.verified;
}

/** Why a build's run, which has ended, pushed nothing. */
export function setbackOf(started: StartedRun, leftReason: string | undefined): Setback {
  const { publication } = nextStep(started);
  const message = started.ended?.reason || leftReason || `Run ${started.request.runId} has no verified fix to propose.`;
  if (isMessage(publication, PublicationRefusedSchema)) {
    return { kind: 'refusal', step: 'build', code: publication.code, message };
  }
  if (started.ended?.status === RunStatus.CANCELLED)
    return { kind: 'refusal', step: 'build', code: 'CANCELLED', message };
  return { kind: 'failure', step: 'build', code: started.ended?.reason ? 'RUN_FAILED' : 'NO_FIX', message };
}
