import type {
  BuildAsked,
  BuildRequested,
  BuildRetried,
  CaseChecked,
  CaseCheckRecorded,
  CaseEnded,
  CaseHeld_Shortfall,
  CaseMerged,
  CasePullRequestSeen,
  CaseRejected,
  CaseWindowSeen,
  MergeAsked,
  MergeMissed,
  MergeOffered,
} from '#events';
import type { FixMethod } from '../brief.js';
import { type Refusal, refuse } from '../decider.js';
import type { FindingKind, Severity } from '../finding.js';
import { FIX_CLASSES, type FixClass } from './policy.js';

export const CASE_ENDED = 'CASE_ENDED';

export const CASE_SOURCES = ['finding', 'incident', 'agent-incident', 'ticket'] as const;
export type CaseSource = (typeof CASE_SOURCES)[number];

export const HOLD_REASONS = ['below-floor', 'cap-reached', 'watch-only'] as const;
export type HoldReason = (typeof HOLD_REASONS)[number];

export const SETBACK_KINDS = ['refusal', 'failure'] as const;
export const SETBACK_STEPS = ['scope', 'build', 'merge', 'window'] as const;

export const CASE_PHASES = [
  'open',
  'scoping',
  'scoped',
  'building',
  'proposed',
  'merged',
  'resolved',
  'closed',
] as const;
export type CasePhase = (typeof CASE_PHASES)[number];

/** A refusal is a rule at work; a failure is something that went wrong. */
export interface Setback {
  readonly kind: (typeof SETBACK_KINDS)[number];
  readonly step: (typeof SETBACK_STEPS)[number];
  readonly code: string;
  readonly message: string;
}

export interface Build {
  readonly requested: BuildRequested;
  /** Whether a run is making its pull request, or is about to. */
  readonly running: boolean;
  readonly awaitsApproval: boolean;
  /** Over all of its runs. */
  readonly attempts: number;
  /** Each time that its pull request was to be made anew, oldest first. */
  readonly retries: readonly BuildRetried[];
}

export interface Case {
  readonly id: string;
  /** How many events it has had. */
  readonly revision: number;
  readonly source: CaseSource;
  /** Both are empty until it is known where the fault is. */
  readonly repositoryId: string;
  readonly branch: string;
  readonly title: string;
  readonly textBlob: string;
  readonly url: string;
  readonly ticket: string;
  readonly environment: string;
  readonly service: string;
  readonly severity: Severity;
  readonly remediationId: string;
  readonly findingIds: readonly string[];
  readonly findingKind?: FindingKind;
  readonly openedUnattended: boolean;
  readonly openedAtMs: number;
  readonly repeatCount: number;
  readonly lastReportedAtMs: number;
  /** The latest, oldest first. */
  readonly occurrences: readonly string[];

  readonly held?: HoldReason;
  readonly shortfall?: CaseHeld_Shortfall;
  readonly setback?: Setback;

  /** While the fixer works on a brief. */
  readonly scoping?: { readonly scopeId: string; readonly deadlineMs: number };
  readonly brief?: { readonly scopeId: string; readonly blob: string };
  readonly method?: FixMethod;
  /** A person's request for a build, until that starts. */
  readonly buildAsked?: BuildAsked;
  readonly build?: Build;
  /** That of its latest build, even one that is over. */
  readonly fixRequestId?: string;
  readonly pullRequest?: CasePullRequestSeen;
  /** The latest verdict on it, which may be of an earlier head. */
  readonly checked?: CaseChecked;
  /** The latest of each name. */
  readonly recorded: readonly CaseCheckRecorded[];

  readonly offer?: MergeOffered;
  /** The run that checks its pull request without merging, until that ends. */
  readonly verifying?: string;
  /** Until that merge has ended. */
  readonly merging?: MergeAsked;
  readonly lastMergeId?: string;
  /** Why the latest merge did not happen. */
  readonly missed?: MergeMissed;

  readonly rejections: readonly CaseRejected[];
  readonly merge?: CaseMerged;
  readonly window?: CaseWindowSeen;
  readonly ended?: CaseEnded;
}

/** What a build leaves behind when it ends with no merge. */
export const UNBUILT = { buildAsked: undefined, build: undefined, pullRequest: undefined, checked: undefined } as const;

export function phaseOf({ ended, merge, pullRequest, build, scoping, brief }: Case): CasePhase {
  if (ended) return ended.resolved ? 'resolved' : 'closed';
  if (merge) return 'merged';
  if (build) return pullRequest && !build.running ? 'proposed' : 'building';
  if (scoping) return 'scoping';
  return brief ? 'scoped' : 'open';
}

/** Known once it has a brief. An incident or a ticket has none. */
export function classOf({ findingKind, method, checked }: Case): FixClass | undefined {
  return FIX_CLASSES.find((each) => each === `${findingKind}-${checked?.byAgent ? 'agent' : method}`);
}

export function unknownCase(): Refusal {
  return refuse('NOT_FOUND', 'There is no such case. `suture cases list` shows them.');
}

export function objectionToChanging({ ended }: Case): Refusal | undefined {
  return ended && refuse(CASE_ENDED, `This case is ${ended.resolved ? 'resolved' : 'closed'}. Open another.`);
}

/** On a plain git remote there is only the branch. */
export function placeOfFix({ url, branch }: CasePullRequestSeen): string {
  return url || `the branch ${branch}`;
}

export function remediationsOf({ remediationId }: Case): string[] {
  return remediationId ? [remediationId] : [];
}
