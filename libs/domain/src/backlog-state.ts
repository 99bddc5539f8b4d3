import type { BranchScanFailed, BranchScanned, BranchTracked, TicketRequested, TicketRequestEnded } from '#events';
import type { BranchPlace, FindingsEvent } from './backlog-changes.js';
import type { BacklogEntry } from './backlog-entry.js';

export interface BacklogState extends BranchPlace {
  readonly tracked: boolean;
  readonly excludedPaths: readonly string[];
  /** When tracking began, or began again, until a scan has ended since. */
  readonly unscannedSinceMs?: number;
  readonly scannedCommit?: string;
  /** The run that scanned it, whose report has all that is known of its findings. */
  readonly scannedRunId?: string;
  /** That of `scannedCommit`. */
  readonly inventoryBlob?: string;
  /** Likewise. It holds `CodeOwners`, and is empty where there is no such file. */
  readonly ownersBlob?: string;
  /** The last scan that was taken in, or that failed. */
  readonly latest?: { readonly runId: string; readonly requestedAtMs: number };
  /** How many scans in a row have failed or been incomplete. */
  readonly failures: number;
  /** By fingerprint. */
  readonly findings: Readonly<Record<string, BacklogEntry>>;
  /** The findings for which a ticket is being made, by the id of the request. */
  readonly ticketRequests: Readonly<Record<string, readonly string[]>>;
  /** How many tickets have been made, by the id of their set of findings. */
  readonly ticketCounts: Readonly<Record<string, number>>;
}

export type BacklogEvent =
  BranchTracked | BranchScanned | BranchScanFailed | FindingsEvent | TicketRequested | TicketRequestEnded;

/** Whether the branch is tracked or not: a finding is not gone because nobody looks. */
export function openFindings({ findings }: BacklogState): BacklogEntry[] {
  return Object.values(findings).filter(({ status }) => status === 'open');
}

/** What no run on the branch attempts. A dismissal holds even for a finding that the run's own scan reopens. */
export function sparedFindings({ findings }: BacklogState): BacklogEntry[] {
  return Object.values(findings).filter(({ dismissal }) => dismissal);
}
