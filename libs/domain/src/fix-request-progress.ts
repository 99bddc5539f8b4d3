import { isDeepStrictEqual } from 'node:util';
import {
  create,
  Destination,
  type FixRequestMoved,
  FixRequestMovedSchema,
  FixStage,
  Mode,
  type RunCalledOff,
  RunCalledOffSchema,
  type WithdrawalRequested,
  WithdrawalRequestedSchema,
} from '#events';
import type { BacklogEntry } from './backlog-entry.js';
import { type FixRequest, isClearedBy } from './fix-request.js';
import { MINUTE_MS, RUN_LIMIT_MINUTES } from './limits.js';
import type { BranchFacts, QueueFacts, RequestFacts } from './queue-facts.js';
import { awaitsApproval, type StartedRun } from './run.js';
import { givesWay } from './second-pull-request.js';

const LOOSE_WRITE = 'Writing it to the forge failed partway. `suture parked list` shows the message to replay.';

export type Progression = FixRequestMoved | RunCalledOff | WithdrawalRequested;

/** What brings the queue's account of a request level with its run, its pull request and its findings. */
export function progressOf(
  request: FixRequest,
  requests: readonly FixRequest[],
  all: QueueFacts,
  nowMs: number,
): Progression[] {
  const { id: requestId, stage, running, ending } = request;
  const facts = stage === FixStage.WAITING ? undefined : all.requests.get(requestId);
  const next = facts && moved(request, standingOf(request, facts, nowMs));
  if (next && !isDeepStrictEqual(next, moved(request, {}))) {
    return [{ ...next, discardedFindingIds: facts.isDiscarded ? findingsAskedOf(request, all) : [] }];
  }
  if (ending) return [];
  // Its case may have been closed or rejected in the middle of a build, or of one that makes its pull request anew.
  if (running && facts?.dropped) return [calledOff(request, facts.dropped)];

  const reason = facts?.dropped ?? whyNeedless(request, all.branches.get(request.branch));
  if (stage === FixStage.WAITING) return reason ? [moved(request, { stage: FixStage.ENDED, reason })] : [];
  if (stage === FixStage.RUNNING || stage === FixStage.AWAITING_APPROVAL) {
    const why = request.calledOff ?? (running ? undefined : reason) ?? whySecond(request, requests, all);
    return why ? [calledOff(request, why)] : [];
  }
  // Not during a pause, in which an administrator may still undo what made it needless.
  const mayWrite = all.settings.enabled && all.settings.mode === Mode.FIX && !all.paused;
  const why = stage === FixStage.OPEN && !running && mayWrite && (reason ?? whySecond(request, requests, all));
  return why ? [create(WithdrawalRequestedSchema, { requestId, reason: why })] : [];
}

function whySecond(request: FixRequest, requests: readonly FixRequest[], all: QueueFacts): string | undefined {
  const branch = all.branches.get(request.branch);
  const stays = (other: FixRequest): boolean => {
    const { own, dropped } = all.requests.get(other.id) ?? {};
    return own?.stage === FixStage.OPEN && !other.ending && !dropped && !whyNeedless(other, branch);
  };
  const rival =
    branch && requests.find((it) => it.stage === FixStage.OPEN && givesWay(request, it, branch.open) && stays(it));
  if (!rival) return undefined;
  const rest = request.remediationIds.length > 1 ? ' What that does not fix can be asked for again.' : '';
  return request.stage === FixStage.OPEN
    ? `${rival.url} has taken its place, and a remediation has one pull request.${rest}`
    : `A person reopened ${rival.url}. Re-run ${rival.runId} to make that anew.${rest}`;
}

/** One that came later, or that had no fix, is not what was turned down. */
function findingsAskedOf({ branch, remediationIds, admittedAtMs }: FixRequest, { branches }: QueueFacts): string[] {
  return remediationIds
    .flatMap((id) => branches.get(branch)?.open.get(id) ?? [])
    .filter(({ fixable, openedAtMs }) => fixable && openedAtMs <= admittedAtMs)
    .map(({ findingId }) => findingId);
}

function whyNeedless(request: FixRequest, branch: BranchFacts | undefined): string | undefined {
  if (!branch) return `${request.branch} is no longer tracked.`;
  if (request.remediationIds.length === 0) return undefined;
  const isAtStake = (it: BacklogEntry): boolean => request.stage !== FixStage.OPEN || isClearedBy(request, it);
  const isNeeded = !branch.isCurrent || request.remediationIds.some((id) => branch.open.get(id)?.some(isAtStake));
  return isNeeded ? undefined : `Its findings are no longer open on ${request.branch}.`;
}

export function moved(request: FixRequest, change: Partial<FixRequest>): FixRequestMoved {
  const {
    id: requestId,
    stage,
    reason,
    runId,
    running,
    pullRequest,
    url,
    cleared,
    reopenings,
  } = { ...request, ...change };
  return create(FixRequestMovedSchema, {
    requestId,
    stage,
    reason,
    runId,
    running,
    pullRequest,
    url,
    cleared: [...cleared],
    reopenings,
    caseId: request.forCase?.caseId,
  });
}

export function calledOff({ id: requestId, runId }: FixRequest, reason: string): RunCalledOff {
  return create(RunCalledOffSchema, { requestId, runId, reason });
}

function standingOf(request: FixRequest, facts: RequestFacts, nowMs: number): Partial<FixRequest> {
  const { run, isWriting, own } = facts;
  const runId = run?.request.runId ?? request.runId;
  const mayStart = nowMs < request.admittedAtMs + RUN_LIMIT_MINUTES * MINUTE_MS;
  const running = run ? !run.ended && !awaitsApproval(run) : mayStart;
  const failure = isWriting ? LOOSE_WRITE : run ? failureOf(run) : 'Its run never started.';

  if (own) {
    const { number, url, branch } = own.opened;
    const place = { pullRequest: number, url: url || `the branch ${branch}`, cleared: own.fix.cleared };
    const standing = { stage: own.stage, reopenings: own.reopenings, runId, running };
    const reason = running || own.fix.runId === runId ? '' : `It could not be updated. ${failure}`;
    const stays = own.conflictsWith ? whyLeft(facts, running) : '';
    return { ...place, ...standing, reason: own.stage === FixStage.OPEN ? stays || reason : '' };
  }
  // Its pull request may be there, so its remediations stay taken.
  if (isWriting) return { stage: FixStage.RUNNING, runId, running, reason: failure };
  if (run && awaitsApproval(run)) return { stage: FixStage.AWAITING_APPROVAL, runId, running };
  return running
    ? { stage: FixStage.RUNNING, runId, running }
    : { stage: FixStage.ENDED, runId, running, reason: failure };
}

function whyLeft({ own, barred }: RequestFacts, running: boolean): string {
  if (own?.touched) return 'It conflicts, and is left as it is, since a person has pushed to it.';
  return barred && !running ? `It conflicts, and is not made anew. ${barred}` : '';
}

function failureOf({ request, ended }: StartedRun): string {
  if (ended?.reason) return ended.reason;
  return request.destination === Destination.NONE
    ? `${request.destinationReason} Run ${request.runId} shows the fix, if it has one.`
    : `Run ${request.runId} has no verified fix to propose.`;
}
