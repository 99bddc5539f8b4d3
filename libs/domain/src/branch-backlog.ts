import { isDeepStrictEqual } from 'node:util';
import { type BranchScanFailed, type BranchScanned, BranchTrackedSchema, create } from '#events';
import { leavesBlocked } from './backlog-blocked.js';
import { type BranchPlace, entriesIn, eventsFor, type FindingsEvent } from './backlog-changes.js';
import { type BacklogEntry, type Dismissal, type EntryFacts, factsOf, noSuchFinding } from './backlog-entry.js';
import { type FailScan, type Match, type Scan, takeFailure, takeMatch, takeScan } from './backlog-scan.js';
import type { BacklogEvent, BacklogState } from './backlog-state.js';
import { decideOnTickets, type TicketCommand, withoutTicketRequest, withTicketRequest } from './backlog-tickets.js';
import { type Decider, type DecisionContext, type Refusal, refuse } from './decider.js';
import { excluderOf } from './excluded-paths.js';
import type { Finding } from './finding.js';
import type { RunResult } from './run-result.js';

export { entriesIn } from './backlog-changes.js';
export { type BacklogState, openFindings, sparedFindings } from './backlog-state.js';

interface Track extends BranchPlace {
  readonly type: 'Track';
  readonly tracked: boolean;
  readonly excludedPaths: readonly string[];
}

/** What a fix run came to. */
interface Learn {
  readonly type: 'Learn';
  readonly requestedAtMs: number;
  readonly result: Pick<RunResult, 'findings' | 'fix'>;
  /** As its scan reported them. A run has learned nothing of the others. */
  readonly attempted: readonly Finding[];
}

interface Dismiss extends Omit<Dismissal, 'by'> {
  readonly type: 'Dismiss';
  readonly findingIds: readonly string[];
}

export type BacklogCommand =
  | Track
  | Scan
  | FailScan
  | Match
  | Learn
  | Dismiss
  | TicketCommand
  | { readonly type: 'Restore'; readonly findingIds: readonly string[] }
  | { readonly type: 'ExpireDismissals' };

export const branchBacklog: Decider<BacklogState, BacklogCommand, BacklogEvent> = {
  aggregate: 'branch',
  initial: {
    repositoryId: '',
    branch: '',
    tracked: false,
    excludedPaths: [],
    failures: 0,
    findings: {},
    ticketRequests: {},
    ticketCounts: {},
  },

  decide(command, state, context) {
    const { nowMs } = context;
    switch (command.type) {
      case 'Track':
        return track(command, state, nowMs);
      case 'Scan':
        return takeScan(command, state, nowMs);
      case 'FailScan':
        return takeFailure(command, state);
      case 'Match':
        return takeMatch(command, state, nowMs);
      case 'Learn':
        return learn(command, state);
      case 'Dismiss':
        return dismiss(command, state, context);
      case 'Restore':
        return restore(command.findingIds, state);
      case 'Link':
      case 'RequestTicket':
      case 'EndTicketRequest':
        return decideOnTickets(command, state);
      case 'ExpireDismissals':
        return change(state, ({ dismissal }) => dismissal && dismissal.untilMs <= nowMs && { dismissal: undefined });
    }
  },

  evolve(state, event) {
    switch (event.$typeName) {
      case 'suture.branch.v1.BranchTracked': {
        const { repositoryId, branch, tracked, excludedPaths, atMs } = event;
        const unscannedSinceMs = state.tracked ? state.unscannedSinceMs : atMs;
        return { ...state, repositoryId, branch, tracked, excludedPaths, unscannedSinceMs };
      }
      case 'suture.branch.v1.BranchScanned': {
        const { commit: scannedCommit, runId: scannedRunId, inventoryBlob, ownersBlob } = event;
        return { ...withLatest(state, event), scannedCommit, scannedRunId, inventoryBlob, ownersBlob };
      }
      case 'suture.branch.v1.BranchScanFailed':
        return withLatest(state, event);
      case 'suture.branch.v1.TicketRequested':
        return withTicketRequest(state, event);
      case 'suture.branch.v1.TicketRequestEnded':
        return withoutTicketRequest(state, event);
      default:
        return { ...state, findings: findingsAfter(state.findings, event) };
    }
  },
};

function track(
  { repositoryId, branch, tracked, excludedPaths }: Track,
  state: BacklogState,
  atMs: number,
): BacklogEvent[] {
  if (tracked === state.tracked && (!tracked || isDeepStrictEqual(excludedPaths, state.excludedPaths))) return [];
  const excluder = excluderOf(excludedPaths);
  return [
    create(BranchTrackedSchema, { repositoryId, branch, tracked, excludedPaths: [...excludedPaths], atMs }),
    ...change(state, ({ file, closedAs }) => !closedAs && { excludedBy: excluder(file) }),
  ];
}

function learn({ requestedAtMs, result, attempted }: Learn, state: BacklogState): BacklogEvent[] {
  const claims = new Set(result.fix?.claims);
  const situations = new Map(attempted.map((finding) => [finding.id, factsOf(finding).situationHash]));
  const reported = new Map(result.findings.map((finding) => [finding.id, finding]));
  return change(state, (entry) => {
    const finding = reported.get(entry.id);
    if (!finding || entry.closedAs || (entry.learnedAtMs ?? 0) > requestedAtMs) return undefined;
    if (situations.get(entry.id) !== entry.situationHash) return undefined;
    const { outcome, reason, blockedBy = [] } = finding;
    const learnedAtMs = requestedAtMs;
    if (claims.has(entry.id)) {
      return entry.outcome !== 'fixable' && { outcome: 'fixable', reason: undefined, blockedBy: [], learnedAtMs };
    }
    const wasLeft = outcome === 'could-not-fix' || outcome === 'no-automatic-fix';
    return (
      wasLeft && !leavesBlocked(entry, finding) && { outcome, reason: reason ?? undefined, blockedBy, learnedAtMs }
    );
  });
}

function dismiss(command: Dismiss, state: BacklogState, { actor, nowMs }: DecisionContext): BacklogEvent[] | Refusal {
  const { findingIds, reason, untilMs, notAffected } = command;
  if (untilMs <= nowMs) return refuse('INVALID_INPUT', 'The expiry must be in the future.');
  const objection = objectionTo(findingIds, state, ({ findingId, status }) =>
    status === 'open' || status === 'dismissed'
      ? undefined
      : refuse('NOT_OPEN', `Finding ${findingId} is ${status}, so it cannot be dismissed. Nothing changed.`),
  );
  const asked = new Set(findingIds);
  const dismissal = { reason, untilMs, notAffected, by: actor.name };
  return objection ?? change(state, ({ findingId }) => asked.has(findingId) && { dismissal });
}

function restore(findingIds: readonly string[], state: BacklogState): BacklogEvent[] | Refusal {
  const objection = objectionTo(findingIds, state, ({ findingId, dismissal }) =>
    dismissal ? undefined : refuse('NOT_DISMISSED', `Finding ${findingId} is not dismissed. Nothing changed.`),
  );
  const asked = new Set(findingIds);
  return objection ?? change(state, ({ findingId }) => asked.has(findingId) && { dismissal: undefined });
}

function objectionTo(
  findingIds: readonly string[],
  { findings }: BacklogState,
  object: (entry: BacklogEntry) => Refusal | undefined,
): Refusal | undefined {
  const byId = new Map(Object.values(findings).map((entry) => [entry.findingId, entry]));
  const objections = findingIds.values().map((id) => {
    const entry = byId.get(id);
    return entry ? object(entry) : noSuchFinding(id);
  });
  return objections.find((objection) => objection !== undefined);
}

function change(
  state: BacklogState,
  changeTo: (entry: BacklogEntry) => Partial<EntryFacts> | false | undefined,
): FindingsEvent[] {
  const changes = Object.values(state.findings).flatMap((before) => {
    const changed = changeTo(before);
    return changed ? [{ before, after: { ...before, ...changed } }] : [];
  });
  return eventsFor(state, changes);
}

function withLatest(state: BacklogState, event: BranchScanned | BranchScanFailed): BacklogState {
  const { runId, requestedAtMs, failure } = event;
  const failures = failure ? state.failures + 1 : 0;
  return { ...state, latest: { runId, requestedAtMs }, failures, unscannedSinceMs: undefined };
}

function findingsAfter(before: BacklogState['findings'], event: FindingsEvent): BacklogState['findings'] {
  const findings = { ...before };
  if ('moves' in event) {
    for (const { id, line, endLine } of event.moves)
      if (findings[id]) findings[id] = { ...findings[id], line, endLine };
    return findings;
  }
  for (const id of 'formerIds' in event ? event.formerIds : []) delete findings[id];
  for (const entry of entriesIn(event)) findings[entry.id] = entry;
  return findings;
}
