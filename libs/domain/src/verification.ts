import {
  create,
  Destination,
  Goal,
  present,
  type ProposedHead,
  ProposedHeadSchema,
  type Requester,
  type RunRequest,
} from '#events';
import { type Ask, type Install, isUnattended, limitsFrom, policyOf, pullRequestOf, requestFor } from './ask.js';
import { LOCAL_CASE_CHECKS } from './case-checks.js';

/** Where a pull request and its target are at one moment. */
export interface Proposed {
  readonly proposed: ProposedHead;
  readonly targetCommit: string;
}

/** The run that checks a pull request of Suture's as it now stands, by the scope and the checks of the run that made it. */
export function verificationOf(
  built: RunRequest,
  { runId, requester, proposed, targetCommit }: Proposed & { readonly runId: string; readonly requester: Requester },
  { settings }: Pick<Install, 'settings'>,
  nowMs: number,
): RunRequest {
  return {
    ...built,
    ...policyOf(settings, undefined),
    ...limitsFrom(nowMs),
    runId,
    requester,
    unattended: isUnattended({ requester }),
    goal: Goal.VERIFY,
    destination: Destination.NONE,
    commit: targetCommit,
    policyCommit: targetCommit,
    proposed,
    // It is none of the request's own runs, which the queue follows.
    fixRequestId: '',
    hold: false,
    carried: undefined,
  };
}

/** The run that checks anyone's pull request, by what it changes. */
export function verifyingRequest(ask: Ask, { settings }: Install, nowMs: number): RunRequest {
  const { number, headBranch, headCommit, mergeBaseCommit, baseBranch, baseBranchCommit } = present(pullRequestOf(ask));
  return {
    ...requestFor(ask, Goal.VERIFY, { settings }, nowMs),
    commit: baseBranchCommit,
    branch: baseBranch,
    baseCommit: '',
    wantedChecks: [...LOCAL_CASE_CHECKS],
    proposed: create(ProposedHeadSchema, { number, branch: headBranch, headCommit, mergeBaseCommit }),
  };
}

/** Whether the run checks a pull request that is held to no brief and no claims. */
export function isAnyones({ proposed }: Pick<RunRequest, 'proposed'>): boolean {
  return proposed?.fixBlob === '';
}
