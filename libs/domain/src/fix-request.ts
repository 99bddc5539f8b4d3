import { FixStage, type Requester, type RunRequest } from '#events';
import type { BacklogEntry } from './backlog-entry.js';
import { type Refusal, refuse } from './decider.js';
import { SEVERITIES } from './finding.js';
import { branchIdOf, remediationIdOf } from './remediation.js';
import { asKnownOn, type OpenFinding } from './renamed-branch.js';
import type { RunResult } from './run-result.js';
import { objectionWithoutTickets } from './ticket-requirement.js';

/** One pull request, from being asked for to being merged or closed. */
export interface FixRequest {
  readonly id: string;
  readonly branch: string;
  readonly remediationIds: readonly string[];
  readonly requester: Requester;
  readonly hold?: boolean;
  readonly batchId: string;
  readonly stage: FixStage;
  readonly reason: string;
  /** The latest, or empty. */
  readonly runId: string;
  readonly runCount: number;
  readonly admittedAtMs: number;
  /** Whether that run is at work, as it may be to update an open pull request. */
  readonly running: boolean;
  readonly pullRequest: number;
  readonly url: string;
  readonly cleared: readonly string[];
  readonly reopenings: number;
  /** The commits on which an update has been tried since the last that succeeded. */
  readonly updatesTried: readonly string[];
  /** Whether its run has been called off, or its pull request is being withdrawn. */
  readonly ending: boolean;
  /** Why it is to open nothing, whatever run it goes on in. */
  readonly calledOff?: string;
  readonly forCase?: { readonly caseId: string; readonly briefBlob: string; readonly remakes: number };
}

/** Open findings by their remediation. */
export type OpenRemediations = ReadonlyMap<string, readonly OpenFinding[]>;

export interface PlannedPullRequest {
  readonly file: string;
  readonly remediationIds: readonly string[];
  readonly findingCount: number;
  readonly severity: BacklogEntry['severity'];
  readonly knownExploited: boolean;
}

export interface Skipped {
  readonly remediationId: string;
  readonly code: string;
  readonly reason: string;
}

/** What a run's fix clears, in words that outlive the findings' fingerprints. */
export function clearedBy(
  { repositoryId, branch }: RunRequest,
  { findings, fix }: RunResult,
  alsoCleared: readonly string[] = [],
): string[] {
  const [branchId, claims] = [branchIdOf(repositoryId, branch), new Set([...(fix?.claims ?? []), ...alsoCleared])];
  const claimed = findings.filter(({ id }) => claims.has(id));
  return [...new Set(claimed.map((finding) => clearedKey(remediationIdOf(branchId, finding), finding.rule)))];
}

function clearedKey(remediationId: string, rule: string): string {
  return `${remediationId}:${rule}`;
}

export function isClearedBy(
  { cleared }: Pick<FixRequest, 'cleared'>,
  { remediationId, rule, aliases }: BacklogEntry,
): boolean {
  return [rule, ...aliases].some((id) => cleared.includes(clearedKey(remediationId, id)));
}

export function concerns({ cleared, remediationIds }: FixRequest, asked: readonly string[]): boolean {
  return asked.some((id) => remediationIds.includes(id) || cleared.some((key) => key.startsWith(id)));
}

/**
 * Whether its pull request is that of the remediation with these open findings. What went with another's upgrade is
 * only if nothing else of it can be fixed.
 */
export function standsFor(request: FixRequest, findings: readonly BacklogEntry[]): boolean {
  const id = findings[0]?.remediationId;
  if (!id || !request.cleared.some((key) => key.startsWith(id))) return false;
  return request.remediationIds.includes(id) || findings.every((it) => !it.fixable || isClearedBy(request, it));
}

/** An advisory that came later is not what the person turned down. */
function declines(request: FixRequest, open: readonly OpenFinding[]): boolean {
  const findings = asKnownOn(request.branch, open);
  const isNews = (it: BacklogEntry): boolean =>
    it.fixable && it.openedAtMs > request.admittedAtMs && !isClearedBy(request, it);
  return standsFor(request, findings) && !findings.some(isNews);
}

/** Why a remediation gets no new pull request. A request for one alone goes ahead of bulk work that still waits. */
export function objectionToFix(
  remediationId: string,
  open: OpenRemediations,
  requests: readonly FixRequest[],
  { inBulk, requireTicket }: { readonly inBulk: boolean; readonly requireTicket: boolean },
): Refusal | undefined {
  const findings = open.get(remediationId);
  if (!findings) return refuse('NOT_OPEN', 'It has no open finding.');

  for (const request of requests) {
    const { stage, runId, url, running } = request;
    const isAsked = request.remediationIds.includes(remediationId);
    if (stage === FixStage.WAITING && isAsked && inBulk)
      return refuse('ALREADY_WAITING', 'It already waits for its turn.');
    if (stage === FixStage.RUNNING && isAsked) return refuse('RUN_IN_PROGRESS', `Run ${runId} is already fixing it.`);
    if (stage === FixStage.AWAITING_APPROVAL && isAsked) {
      return refuse('AWAITING_APPROVAL', `The fix of run ${runId} already waits for an administrator's approval.`);
    }
    if (stage === FixStage.OPEN && (standsFor(request, findings) || (isAsked && (inBulk || running)))) {
      return refuse('ALREADY_OPEN', `It is already proposed in ${url}. Re-run ${runId} to make that anew.`);
    }
    if (stage === FixStage.DECLINED && declines(request, findings)) {
      return refuse('CLOSED_BY_PERSON', `A person closed ${url}, so Suture opens no other. Reopen that one.`);
    }
  }
  if (inBulk && !findings.some(({ fixable }) => fixable)) return refuse('NOT_FIXABLE', 'It has no automatic fix.');
  return requireTicket ? objectionWithoutTickets(findings) : undefined;
}

/** The pull requests of a bulk fix on one branch, most urgent first. */
export function planPullRequests(
  asked: {
    readonly remediationIds: readonly string[];
    readonly separately: boolean;
    /** The findings that are no reason for one. */
    readonly discardedIds: ReadonlySet<string>;
  },
  open: OpenRemediations,
  requests: readonly FixRequest[],
  { exploited, requireTicket }: { readonly exploited: ReadonlySet<string>; readonly requireTicket: boolean },
): { planned: PlannedPullRequest[]; skipped: Skipped[] } {
  const skipped: Skipped[] = [];
  const findings = [...new Set(asked.remediationIds)].toSorted().flatMap((remediationId) => {
    const fixable = (open.get(remediationId) ?? []).filter((it) => it.fixable);
    const objection =
      objectionToFix(remediationId, open, requests, { inBulk: true, requireTicket }) ??
      (fixable.every(({ findingId }) => asked.discardedIds.has(findingId))
        ? refuse('DISCARDED', 'An administrator discarded its fix. A person can ask for another.')
        : undefined);
    if (objection) skipped.push({ remediationId, code: objection.code, reason: objection.message });
    return objection ? [] : fixable;
  });
  const groups = Map.groupBy(findings, ({ file, remediationId }) => (asked.separately ? remediationId : file));
  return { planned: [...groups.values()].map((group) => plannedFor(group, exploited)).toSorted(byUrgency), skipped };
}

export function plannedFor(findings: readonly BacklogEntry[], exploited: ReadonlySet<string>): PlannedPullRequest {
  return {
    file: findings[0]?.file ?? '',
    remediationIds: [...new Set(findings.map(({ remediationId }) => remediationId))],
    findingCount: findings.length,
    severity: SEVERITIES.find((severity) => findings.some((it) => it.severity === severity)) ?? 'unknown',
    knownExploited: findings.some(({ rule, aliases }) => [rule, ...aliases].some((id) => exploited.has(id))),
  };
}

export function byUrgency(a: PlannedPullRequest, b: PlannedPullRequest): number {
  const bySeverity = SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
  return Number(b.knownExploited) - Number(a.knownExploited) || bySeverity || b.findingCount - a.findingCount;
}

/** Those that count against the cap. One that is being made or held will be open soon. */
export const CAPPED_STAGES: readonly FixStage[] = [FixStage.RUNNING, FixStage.AWAITING_APPROVAL, FixStage.OPEN];

/** How many more pull requests bulk work may start. */
export function roomUnder(cap: number, requests: readonly FixRequest[]): number {
  return cap - requests.filter(({ stage }) => CAPPED_STAGES.includes(stage)).length;
}
