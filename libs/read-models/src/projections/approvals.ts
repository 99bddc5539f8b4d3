import type { ApprovalStatus } from '#domain';
import {
  ApprovalDiscardedSchema,
  ApprovalExpiredSchema,
  ApprovalGrantedSchema,
  ApprovalKind,
  ApprovalOpenedSchema,
  ApprovalVoidedSchema,
  CaseEditedSchema,
  wordFor,
} from '#events';
import type { StoredEvent } from '#log';
import { RunTable } from '../entities.js';
import { on, type ProjectionContext } from '../projection.js';
import { CaseTable } from '../tables/cases.js';
import { ApprovalTable } from '../tables/fix-requests.js';

export const approvalProjections = [
  on(ApprovalOpenedSchema, async ({ aggregateId: id, sequence, atMs, event }, { rows }) => {
    const { kind, targetId, repositoryId, caseId, branch, summary, digest, expiresAtMs } = event;
    // The case may have moved since the action was proposed.
    const itsCase = kind === ApprovalKind.ACTION ? await rows.get(CaseTable, caseId) : undefined;
    const times = { requestedAt: new Date(atMs), expiresAt: new Date(expiresAtMs), decidedAt: null };
    rows.put(ApprovalTable, {
      id,
      sequence,
      kind: wordFor(ApprovalKind, kind),
      repositoryId: itsCase?.repositoryId ?? (repositoryId || null),
      runId: kind === ApprovalKind.HOLD ? targetId : null,
      caseId: caseId || null,
      actionId: kind === ApprovalKind.ACTION ? targetId : null,
      branch: branch || null,
      summary: summary || null,
      reason: null,
      digest,
      status: 'waiting',
      decidedBy: null,
      ...times,
    });
  }),
  // That of a hold or a merge is about a branch, and stays in its repository.
  on(CaseEditedSchema, async ({ aggregateId: caseId, event: { repositoryId } }, { rows }) => {
    if (repositoryId === undefined) return;
    for (const row of await rows.find(ApprovalTable, { caseId })) {
      if (row.actionId) rows.put(ApprovalTable, { ...row, repositoryId: repositoryId || null });
    }
  }),
  on(ApprovalGrantedSchema, (stored, context) => end(stored, context, 'approved', stored.event.approver)),
  on(ApprovalDiscardedSchema, (stored, context) =>
    end(stored, context, 'discarded', stored.event.discardedBy, stored.event.reason || null),
  ),
  on(ApprovalExpiredSchema, (stored, context) => end(stored, context, 'expired')),
  on(ApprovalVoidedSchema, (stored, context) => end(stored, context, 'cancelled')),
];

async function end(
  { aggregateId, runId = '', atMs }: StoredEvent,
  { rows }: ProjectionContext,
  status: ApprovalStatus,
  decidedBy: string | null = null,
  reason: string | null = null,
): Promise<void> {
  await rows.update(ApprovalTable, aggregateId, { status, decidedBy, reason, decidedAt: new Date(atMs) });
  const run = await rows.get(RunTable, runId);
  if (run && !run.endedAt) rows.put(RunTable, { ...run, status: 'running' });
}
