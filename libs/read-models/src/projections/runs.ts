import { BlobLost, getJson, NO_USAGE, type RunResult } from '#domain';
import {
  ApprovalKind,
  ApprovalOpenedSchema,
  Goal,
  present,
  RunEndedSchema,
  RunStartedSchema,
  RunStatus,
  wordFor,
} from '#events';
import { type RunRow, RunTable } from '../entities.js';
import { on, type ProjectionContext } from '../projection.js';

const RESULT_LOST = { file: '.', reason: "This run's result is no longer stored.", supported: true };

export const runProjections = [
  on(RunStartedSchema, ({ aggregateId: id, sequence, atMs, traceId, event }, { rows }) => {
    const { repositoryId, goal, requiredChecks, commit, branch, pullRequest, requester, fixRequestId } = present(
      event.request,
    );
    rows.put(RunTable, {
      id,
      sequence,
      repositoryId,
      goal: wordFor(Goal, goal),
      requiredChecks,
      status: 'running',
      reason: null,
      commit,
      branch,
      pullRequest: pullRequest || null,
      fixRequestId: fixRequestId || null,
      continuedAs: null,
      requester: present(requester).name,
      startedAt: new Date(atMs),
      endedAt: null,
      traceId: traceId ?? null,
      resultBlob: null,
      diffBlob: null,
      findingCount: 0,
      fixedCount: 0,
      verifiedCount: 0,
      verifiedSubjects: [],
      iterations: 0,
      scanners: [],
      notScanned: [],
      warnings: [],
      advisories: [],
      usage: NO_USAGE,
    });
  }),

  on(ApprovalOpenedSchema, async ({ event: { kind, targetId, resultBlob } }, context) => {
    const run = kind === ApprovalKind.HOLD && (await context.rows.get(RunTable, targetId));
    if (run && !run.endedAt) await putWithResult({ ...run, status: 'awaiting-approval' }, resultBlob, context);
  }),

  on(RunEndedSchema, async ({ aggregateId: id, atMs, event: { status, reason, resultBlob, continuedAs } }, context) => {
    const run = await context.rows.get(RunTable, id);
    const ending = { status: wordFor(RunStatus, status), reason: reason || null, continuedAs: continuedAs || null };
    if (run) await putWithResult({ ...run, ...ending, endedAt: new Date(atMs) }, resultBlob, context);
  }),
];

async function putWithResult(run: RunRow, resultBlob: string, { rows, blobs }: ProjectionContext): Promise<void> {
  const result = resultBlob ? await getJson<RunResult>(blobs, resultBlob).catch(ifLost) : undefined;
  if (!result) return rows.put(RunTable, resultBlob ? { ...run, notScanned: [RESULT_LOST] } : run);

  const { findings, scanners, notScanned, warnings, advisories } = result;
  const claims = new Set(result.fix?.claims);
  const verified = findings.filter(({ id }) => claims.has(id));
  rows.put(RunTable, {
    ...run,
    resultBlob,
    diffBlob: result.fix?.diffBlob ?? null,
    findingCount: findings.length,
    fixedCount: findings.filter(({ outcome }) => outcome === 'fixed').length,
    verifiedCount: verified.length,
    verifiedSubjects: [...new Set(verified.map(({ package: found, rule }) => found?.name ?? rule))].sort(),
    iterations: result.attempts,
    scanners,
    notScanned,
    warnings,
    advisories,
  });
}

/** One lost blob must not stop every later event from being projected. */
function ifLost(error: unknown): undefined {
  if (error instanceof BlobLost) return undefined;
  throw error;
}
