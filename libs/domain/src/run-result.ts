import type { AwaitedRelease } from './awaited-release.js';
import type { Finding } from './finding.js';
import type { Cause, Upgrade } from './fix.js';
import type { Usage } from './meter.js';
import type { ScanReport } from './scan-report.js';
import type { Verification } from './verification-result.js';

export type Outcome = 'fixable' | 'fixed' | 'no-automatic-fix' | 'could-not-fix' | 'ignored';

type Shown<Found> = Found extends Finding ? Omit<Found, 'obstacle' | 'ignored' | 'edits'> : never;

export type ReportedFinding = Shown<Finding> & {
  readonly outcome: Outcome;
  /** Set for every outcome but `fixable` and `fixed`. */
  readonly reason: string | null;
  /** Set for `could-not-fix`. */
  readonly cause?: Cause;
  /** Set where a release of one of these packages may let it be fixed. */
  readonly blockedBy?: readonly AwaitedRelease[];
};

/** Where a fix went: a commit on a branch, or else a review. All are empty for a working tree. */
export interface Publication {
  readonly branch: string;
  readonly commit: string;
  readonly reviewId: string;
}

export interface VerifiedFix {
  readonly digest: string;
  /** The ids of the findings that it clears. They are `fixed` once it is committed, and `fixable` until then. */
  readonly claims: readonly string[];
  readonly upgrades: readonly Upgrade[];
  readonly files: readonly string[];
  readonly diffBlob: string;
  /** The names of the checks that it passed. */
  readonly checks: readonly string[];
  readonly publication: Publication | null;
}

/** What a run came to. Every report, in a terminal, a comment or GraphQL, is a view of this. */
export interface RunResult extends Omit<ScanReport, 'findings'> {
  readonly findings: readonly ReportedFinding[];
  readonly fix: VerifiedFix | null;
  readonly attempts: number;
  /** Why a run that comments started has no change to show. */
  readonly unrevised?: string;
  /** Set by a verifying run that reached its verdict. Its `findings` are only those that the pull request is about. */
  readonly verification?: Verification;
  /** Set when a model was used. */
  readonly usage?: Usage;
  /** Why the job could not be done: a fixer could not work, or the publication was refused. */
  readonly failure: string | null;
}
