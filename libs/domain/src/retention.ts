import {
  AdvisoriesIndexedSchema,
  ApprovalRequestedSchema,
  BranchScannedSchema,
  ExploitationChangedSchema,
  FixStage,
  Goal,
  isMessage,
  type Message,
  present,
  PublicationRequestedSchema,
  PullRequestSeenSchema,
  RunEndedSchema,
  RunStartedSchema,
  type RunRequest,
  ScanCompletedSchema,
} from '#events';
import { DAY_MS } from './limits.js';

/** 24 months, whichever they are. */
export const EVIDENCE_DAYS = 731;

const HASH = /^[0-9a-f]{64}$/;
const OF_A_RUN = ['run', 'scan', 'fix', 'verdict', 'meter'];

interface Logged {
  readonly aggregate: string;
  readonly aggregateId: string;
  readonly runId: string | undefined;
  readonly atMs: number;
  readonly event: Message;
}

interface OpenRun {
  readonly request: RunRequest;
  readonly hashes: string[];
  isEvidence: boolean;
}

/**
 * Reads the log from its start, and says which blobs it still needs. Only what a run made, and what a later scan or feed
 * has replaced, ever expires. So a blob in a new kind of event is kept without a line here.
 */
export class Retention {
  private readonly untilMs = new Map<string, number>();
  private readonly runs = new Map<string, OpenRun>();
  private readonly reports = new Map<string, string>();
  /** By branch, feed or pull request: what is needed until that moves on. */
  private readonly current = new Map<string, readonly string[]>();

  constructor(private readonly days: number) {}

  read({ aggregate, aggregateId: id, runId = '', atMs, event }: Logged): void {
    if (OF_A_RUN.includes(aggregate)) return this.readOfRun(aggregate === 'run' ? id : runId, event, atMs);
    if (isMessage(event, BranchScannedSchema)) {
      const { inventoryBlob, ownersBlob, coverageBlob } = event;
      this.keep([coverageBlob], Infinity);
      return this.replace(id, [inventoryBlob, ownersBlob, this.reports.get(event.runId) ?? ''], atMs, this.days);
    }
    if (isMessage(event, AdvisoriesIndexedSchema)) return this.replace(id, hashesIn(event), atMs, this.days);
    if (isMessage(event, ExploitationChangedSchema)) {
      this.keep([event.changesBlob], Infinity);
      return event.wholeBlob ? this.replace(id, [event.wholeBlob], atMs, this.days) : undefined;
    }
    if (isMessage(event, PullRequestSeenSchema) && [FixStage.MERGED, FixStage.WITHDRAWN].includes(event.stage))
      this.replace(id, [], atMs, this.evidenceDays);
    this.keep(hashesIn(event), Infinity);
  }

  /** Those that these refer to are needed too. */
  neededAt(nowMs: number): Set<string> {
    const unexpired = this.untilMs.keys().filter((hash) => present(this.untilMs.get(hash)) > nowMs);
    const inUse = [...this.current.values(), ...this.runs.values().map(({ hashes }) => hashes)].flat();
    return new Set([...unexpired, ...inUse].filter(Boolean));
  }

  private get evidenceDays(): number {
    return Math.max(this.days, EVIDENCE_DAYS);
  }

  private readOfRun(runId: string, event: Message, atMs: number): void {
    if (isMessage(event, RunStartedSchema)) {
      const request = present(event.request);
      this.runs.set(runId, { request, hashes: [], isEvidence: request.caseId !== '' });
    }
    if (isMessage(event, ScanCompletedSchema)) this.reports.set(runId, event.reportBlob);
    const open = this.runs.get(runId);
    // As the call for a brief or an action, which is no run.
    if (!open) return this.keep(hashesIn(event), atMs + this.evidenceDays * DAY_MS);
    open.hashes.push(...hashesIn(event));
    open.isEvidence ||= isMessage(event, ApprovalRequestedSchema) || isMessage(event, PublicationRequestedSchema);
    if (!isMessage(event, RunEndedSchema)) return;

    const { request, hashes, isEvidence } = open;
    this.runs.delete(runId);
    this.keep(hashes, atMs + (isEvidence ? this.evidenceDays : this.days) * DAY_MS);
    // The statistics of fixing are rebuilt from it.
    if (request.goal === Goal.FIX) this.keep([event.resultBlob], Infinity);
    const { fixRequestId } = request;
    if (fixRequestId && isEvidence)
      this.current.set(fixRequestId, [...(this.current.get(fixRequestId) ?? []), ...hashes]);
  }

  private replace(id: string, hashes: readonly string[], atMs: number, days: number): void {
    this.keep(this.current.get(id) ?? [], atMs + days * DAY_MS);
    this.current.set(id, hashes);
  }

  private keep(hashes: readonly string[], untilMs: number): void {
    for (const hash of hashes) this.untilMs.set(hash, Math.max(untilMs, this.untilMs.get(hash) ?? 0));
  }
}

function hashesIn(value: unknown): string[] {
  if (typeof value === 'string') return HASH.test(value) ? [value] : [];
  return value instanceof Object && !ArrayBuffer.isView(value) ? Object.values(value).flatMap(hashesIn) : [];
}
