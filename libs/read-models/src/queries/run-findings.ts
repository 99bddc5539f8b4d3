import { type Blobs, findingIdOf, getJson, type ReportedFinding, type RunResult } from '#domain';
import type { RunRow } from '../entities.js';
import { type Columns, columnsOf } from '../finding-columns.js';

interface RunFinding
  extends Columns, Pick<RunRow, 'repositoryId' | 'branch'>, Pick<ReportedFinding, 'outcome' | 'reason'> {
  /** The same in every run on one branch or pull request. */
  readonly id: string;
  readonly runId: string;
  readonly verified: boolean;
}

/** Worst first. No table holds them, as every scheduled scan would add a branch's findings to it again. */
export async function findingsOf(blobs: Blobs, run: RunRow): Promise<RunFinding[]> {
  const { id: runId, repositoryId, branch, pullRequest, resultBlob } = run;
  if (!resultBlob) return [];
  const { findings, fix } = await getJson<RunResult>(blobs, resultBlob);
  const claims = new Set(fix?.claims);
  return findings
    .map((finding) => ({
      ...columnsOf(finding),
      id: findingIdOf(repositoryId, pullRequest ?? undefined, branch, finding.id),
      runId,
      repositoryId,
      branch,
      outcome: finding.outcome,
      reason: finding.reason,
      verified: claims.has(finding.id),
    }))
    .sort(
      (a, b) => a.severityRank - b.severityRank || compare(a.file, b.file) || a.line - b.line || compare(a.id, b.id),
    );
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
