import { ApprovalKind, type Check, CheckStatus, type MergeAsked, type VerdictReached, wordFor } from '#events';
import { type Approval, approves } from '../approval.js';
import { mayApprove } from '../authority.js';
import { LOCAL_CASE_CHECKS, missesOf } from '../case-checks.js';
import { objectionToAutoMerge, objectionToMerging } from '../case/auto-merge.js';
import type { CasePolicy } from '../case/policy.js';
import type { Case } from '../case/state.js';
import { ciCheckOf } from '../ci.js';
import { type Refusal, refuse } from '../decider.js';
import { objectionToRepository } from '../fix-admission.js';
import type { Sighting } from '../own-pull-request.js';
import { TARGET_MOVED } from '../publication.js';
import { grantOf, type People, personWith } from '../roster.js';
import type { StartedRun } from '../run.js';
import type { RepositorySettings } from '../settings.js';
import { unmetChecks } from '../verdict.js';
import { AUTO_LIMIT, branchMoved, CHECKS_FAILED, CI_PENDING, mergedByHand, NOT_AUTO, NOT_CHECKED } from './refusals.js';

/** All of it as it is now, not as it was when the merge was asked for. */
export interface MergeCandidate {
  readonly asked: MergeAsked;
  readonly case: Case;
  readonly policy: CasePolicy;
  readonly settings: RepositorySettings;
  /** As the approvals service signed it. */
  readonly approval: Approval | undefined;
  readonly people: People;
  readonly selfApproval: boolean;
  /** The ids of the merges that hold one of today's places. */
  readonly autoMergeIds: readonly string[];
  /** The fix as Suture last built it. */
  readonly built: { readonly commit: string; readonly takesNewVersion: boolean };
  /** From the forge. */
  readonly pullRequest: Sighting;
  readonly targetCommit: string | undefined;
  /** The merge's own latest run. */
  readonly run: StartedRun | undefined;
  /** That run's, as the verifier signed it. */
  readonly verdict: VerdictReached | undefined;
}

/** The one gate on merging. Undefined means go ahead. */
export function mayMerge(candidate: MergeCandidate): Refusal | undefined {
  return (
    objectionToHead(candidate) ??
    objectionToRepository(candidate.settings, true) ??
    objectionToMerging(candidate.case, candidate.policy) ??
    (candidate.asked.automatic ? objectionToActingAlone(candidate) : objectionToApproval(candidate)) ??
    objectionToChecks(candidate)
  );
}

function objectionToHead({ asked, case: state, pullRequest }: MergeCandidate): Refusal | undefined {
  if (pullRequest.state === 'merged') return mergedByHand();
  if (pullRequest.state !== 'open' || state.ended || state.build?.requested.requestId !== asked.requestId) {
    return refuse('PULL_REQUEST_CLOSED', 'The pull request is closed, or its case has given it up.');
  }
  if (pullRequest.headCommit !== asked.head) return branchMoved();
  return pullRequest.conflictsWith
    ? refuse('CONFLICT', `The pull request conflicts with ${state.branch}. Decide again once that is resolved.`)
    : undefined;
}

function objectionToApproval({
  asked,
  case: state,
  approval,
  people,
  selfApproval,
}: MergeCandidate): Refusal | undefined {
  if (
    !approval?.grant ||
    !approves(approval, ApprovalKind.MERGE, asked.digest) ||
    approval.subject.targetId !== state.id
  ) {
    return refuse('APPROVAL_REQUIRED', 'No administrator has approved this digest.');
  }
  const { approver, approverId } = approval.grant;
  const person = personWith(people, approverId);
  if (!mayApprove((person && grantOf(people, person)?.role) ?? '')) {
    return refuse('APPROVER_LACKS_AUTHORITY', `${approver} may no longer approve, so another administrator has to.`);
  }
  return !selfApproval && approverId === approval.subject.requesterId
    ? refuse('OWN_REQUEST', `${approver} asked for this fix, so another administrator has to approve it.`)
    : undefined;
}

function objectionToActingAlone({
  asked,
  case: state,
  policy,
  built,
  autoMergeIds,
}: MergeCandidate): Refusal | undefined {
  const objection = objectionToAutoMerge(state, policy);
  if (objection) return objection;
  if (asked.head !== built.commit)
    return refuse(NOT_AUTO, 'A fix that was changed after its build never merges alone.');
  if (built.takesNewVersion) return refuse(NOT_AUTO, 'A fix that takes a newly published version never merges alone.');
  const own = autoMergeIds.indexOf(asked.mergeId);
  return (own < 0 ? autoMergeIds.length : own) < policy.autoMergesADay
    ? undefined
    : refuse(
        AUTO_LIMIT,
        `At most ${policy.autoMergesADay} a day merge alone. It waits for 00:00 UTC, or for a person.`,
      );
}

/** CI comes first, as the target may move many times while that is pending. */
function objectionToChecks({
  asked,
  case: state,
  pullRequest,
  targetCommit,
  run,
  verdict,
}: MergeCandidate): Refusal | undefined {
  const ci = ciCheckOf(pullRequest);
  if (ci.status === CheckStatus.PENDING) return refuse(CI_PENDING, ci.summary);
  if (ci.status !== CheckStatus.PASS) return missed([ci]);

  if (!run?.ended) return refuse(NOT_CHECKED, 'The checks have not run again yet.');
  if (!verdict) return refuse('RUN_FAILED', `Run ${run.request.runId} reached no verdict. ${run.ended.reason}`.trim());
  const unmet = [...unmetChecks(verdict, run.request.requiredChecks), ...LOCAL_CASE_CHECKS];
  const failed = verdict.checks.filter(({ status }) => status === CheckStatus.FAIL).map(({ name }) => name);
  const misses = missesOf(verdict.checks, [...new Set([...unmet, ...failed])]);
  if (misses.length > 0) return missed(misses);
  if (verdict.headCommit !== asked.head || verdict.digest !== asked.digest) {
    return refuse('DIGEST_MISMATCH', 'What the pull request changes has another digest now. Look at it again.');
  }
  return run.request.commit === targetCommit
    ? undefined
    : refuse(TARGET_MOVED, `${state.branch} moved each time that the checks ran. Approve again when it is quieter.`);
}

function missed(checks: readonly Check[]): Refusal {
  const lines = checks.map(({ name, status, summary }) => `${name} (${wordFor(CheckStatus, status)}): ${summary}`);
  return refuse(CHECKS_FAILED, `Not every check passes. ${lines.join(' ')}`);
}
