import type { ApprovalStatus } from '#domain';
import {
  ApprovalDiscardedSchema,
  ApprovalExpiredSchema,
  ApprovalGrantedSchema,
  ApprovalKind,
  ApprovalOpenedSchema,
  ApprovalVoidedSchema,
  wordFor,
} from '#events';
import type { StoredEvent } from '#log';
import { RunTable } from '../entities.js';
import { on, type ProjectionContext } from '../projection.js';
import { ApprovalTable } from '../tables/fix-requests.js';

export const approvalProjections = [
  on(ApprovalOpenedSchema, ({ aggregateId: id, sequence, atMs, event }, { rows }) => {
    const { kind, targetId, repositoryId, caseId, branch, summary, digest, expiresAtMs } = event;
    const times = { requestedAt: new Date(atMs), expiresAt: new Date(expiresAtMs), decidedAt: null };
    rows.put(ApprovalTable, {
      id,
      sequence,
      kind: wordFor(ApprovalKind, kind),
      repositoryId: repositoryId || null,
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
