import { create, Destination, FixStage, Goal, Mode, type RunAdmitted, RunAdmittedSchema, Wish } from '#events';
import { limitsFrom, requestFor } from './ask.js';
import type { BacklogEntry } from './backlog-entry.js';
import { LOCAL_CASE_CHECKS } from './case-checks.js';
import { type Refusal, refuse } from './decider.js';
import { byUrgency, type FixRequest, isClearedBy, objectionToFix, plannedFor, roomUnder } from './fix-request.js';
import { isHeld } from './hold.js';
import { deriveId } from './ids.js';
import type { BranchFacts, QueueFacts } from './queue-facts.js';
import type { RepositorySettings } from './settings.js';
import { TICKET_REQUIRED } from './ticket-requirement.js';

/** Of one repository's bulk fixes and updates. */
const MAX_RUNS_AT_ONCE = 3;
/** A fix that cannot be made anew is not tried at every push for ever. */
const MAX_UPDATES_TRIED = 3;
const WANTED_CHECKS = ['build', 'tests'];

export function objectionToRepository({ enabled, mode }: RepositorySettings, mustPush: boolean): Refusal | undefined {
  if (!enabled)
    return refuse('REPOSITORY_OFF', 'Suture is turned off for this repository. An administrator can turn it on.');
  return mustPush && mode === Mode.ADVISORY
    ? refuse('ADVISORY_MODE', 'This repository is in advisory mode, in which Suture pushes nothing.')
    : undefined;
}

export function nextRunIdOf({ id, runCount }: Pick<FixRequest, 'id' | 'runCount'>): string {
  return deriveId('run', id, runCount + 1);
}

/** The request whose run may start by itself now: a pull request that conflicts, or else one that waits for room. */
export function nextToAdmit(requests: readonly FixRequest[], facts: QueueFacts): FixRequest | undefined {
  const { settings, branches } = facts;
  if (objectionToRepository(settings, true) || requests.filter((it) => it.running).length >= MAX_RUNS_AT_ONCE) {
    return undefined;
  }
  const needsUpdate = (request: FixRequest): boolean => {
    const { id, stage, running, ending, updatesTried } = request;
    const { own, dropped, barred } = facts.requests.get(id) ?? {};
    if (dropped ?? barred) return false;
    const branch = branches.get(request.branch);
    // Until that head has been scanned, the conflict may just be someone's own fix.
    if (stage !== FixStage.OPEN || running || ending || !branch?.isCurrent || !own || own.touched) return false;
    const mayTry = !updatesTried.includes(own.conflictsWith) && updatesTried.length < MAX_UPDATES_TRIED;
    return (
      own.conflictsWith === branch.headCommit &&
      mayTry &&
      (request.remediationIds.length === 0 || objectionsTo(request, branch, requests, false).includes(undefined))
    );
  };
  return requests.find(needsUpdate) ?? mostUrgentWaiting(requests, facts);
}

/** Whether a request waits for what brings the queue no news: its finding's entry in KEV, or a case's gate to open. */
export function waitsForNoNews(requests: readonly FixRequest[], facts: QueueFacts): boolean {
  const waits = ({ id, stage }: FixRequest): boolean => {
    const { own, barred } = facts.requests.get(id) ?? {};
    return stage === FixStage.WAITING || (stage === FixStage.OPEN && Boolean(own?.conflictsWith && barred));
  };
  return facts.settings.enabled && requests.some(waits);
}

/** Judged now, as a finding may have entered KEV, or a worse one been asked for, since the first began to wait. */
function mostUrgentWaiting(
  requests: readonly FixRequest[],
  { settings, branches, exploited }: QueueFacts,
): FixRequest | undefined {
  const hasRoom = roomUnder(settings.maxOpenPullRequests, requests) > 0;
  const candidates = requests.flatMap((request) => {
    const branch = branches.get(request.branch);
    if (request.stage !== FixStage.WAITING || !branch?.headCommit) return [];
    const findings = request.remediationIds.flatMap((id) => branch.open.get(id) ?? []).filter(({ fixable }) => fixable);
    const planned = plannedFor(findings, exploited);
    return hasRoom || planned.knownExploited ? [{ ...planned, request }] : [];
  });
  return candidates.toSorted(byUrgency)[0]?.request;
}

function objectionsTo(
  request: FixRequest,
  { open }: BranchFacts,
  requests: readonly FixRequest[],
  requireTicket: boolean,
): (Refusal | undefined)[] {
  const others = requests.filter(({ id }) => id !== request.id);
  return request.remediationIds.map((id) => objectionToFix(id, open, others, { inBulk: false, requireTicket }));
}

/** A run for those of its remediations that no other request has taken. With none, why the first was not free. */
export function admit(
  request: FixRequest,
  requests: readonly FixRequest[],
  facts: QueueFacts,
  nowMs: number,
  occasion: 'asked' | 'waited' | 'conflicts' = 'asked',
): RunAdmitted | Refusal {
  const { repositoryId, holds, requireTicket } = facts;
  const branch = facts.branches.get(request.branch);
  if (!branch?.headCommit) return refuse('NOT_TRACKED', `The branch ${request.branch} is gone, or is not tracked.`);
  const objections = objectionsTo(request, branch, requests, requireTicket && occasion !== 'conflicts');
  // Someone who is there to be told is not given less than they asked for.
  const unlinked = occasion === 'asked' && objections.find((it) => it?.code === TICKET_REQUIRED);
  if (unlinked) return unlinked;
  const remediationIds = request.remediationIds.filter((_id, at) => !objections[at]);
  const { forCase } = request;
  const objection = objections[0] ?? (forCase ? undefined : refuse('NOT_OPEN', 'It has no open finding.'));
  if (remediationIds.length === 0 && objection) return objection;

  // A pull request that conflicts keeps what it fixed, and takes on nothing that has no ticket.
  const sparedOf = (id: string): readonly BacklogEntry[] => [
    ...(branch.spared.get(id) ?? []),
    ...(branch.open.get(id) ?? []).filter((it) => requireTicket && !it.ticket && !isClearedBy(request, it)),
  ];
  const ask = {
    runId: nextRunIdOf(request),
    repositoryId,
    requester: request.requester,
    requesterCanWrite: true,
    wish: Wish.FIX,
    place: { headBranch: request.branch, headCommit: branch.headCommit },
    hold: request.stage !== FixStage.OPEN && isHeld(holds, request.requester, request.hold),
  };
  const run = requestFor(ask, Goal.FIX, facts, nowMs);
  return create(RunAdmittedSchema, {
    request: {
      ...run,
      destination: run.destination === Destination.NEW_BRANCH ? Destination.PULL_REQUEST : run.destination,
      fixRequestId: request.id,
      remediationIds,
      sparedFindingIds: remediationIds.flatMap(sparedOf).map(({ id }) => id),
      wantedChecks: forCase ? [...LOCAL_CASE_CHECKS] : WANTED_CHECKS,
      ...(forCase && {
        caseId: forCase.caseId,
        briefBlob: forCase.briefBlob,
        ...limitsFrom(nowMs, facts.buildMinutes),
      }),
    },
  });
}
