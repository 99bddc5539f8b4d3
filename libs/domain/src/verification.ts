import { Destination, Goal, type ProposedHead, type Requester, type RunRequest } from '#events';
import { type Install, isUnattended, limitsFrom, policyOf } from './ask.js';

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
