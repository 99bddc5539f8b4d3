import type { Install } from './ask.js';
import type { OpenRemediations } from './fix-request.js';
import type { OrganisationSettings } from './organisation.js';
import type { OwnPullRequest } from './own-pull-request.js';
import type { StartedRun } from './run.js';

/** A tracked branch, as the log has it. */
export interface BranchFacts {
  readonly headCommit: string | undefined;
  /** Whether the backlog speaks of that head. */
  readonly isCurrent: boolean;
  readonly open: OpenRemediations;
  /** The findings of each remediation that are dismissed. */
  readonly spared: OpenRemediations;
}

export interface RequestFacts {
  /** Its latest run, or the one that continues it. Undefined until that has started. */
  readonly run: StartedRun | undefined;
  /** Whether a write to the forge was begun, and its end is not known. */
  readonly isWriting: boolean;
  /** Whether that run has ended as an administrator discarded its fix. */
  readonly isDiscarded: boolean;
  /** Why its case no longer wants it. */
  readonly dropped?: string;
  /** Why policy would not let its case be built now. */
  readonly barred?: string;
  readonly own: OwnPullRequest | undefined;
}

/** All that a repository's queue decides on. */
export interface QueueFacts extends Install {
  readonly repositoryId: string;
  readonly holds: OrganisationSettings['holds'];
  readonly requireTicket: boolean;
  readonly paused: boolean;
  /** How long a case's build may take. */
  readonly buildMinutes: number;
  /** The CVE ids in CISA's KEV catalog. */
  readonly exploited: ReadonlySet<string>;
  /** The tracked ones. An archived repository has none. */
  readonly branches: ReadonlyMap<string, BranchFacts>;
  readonly requests: ReadonlyMap<string, RequestFacts>;
}
