import { defineEntity, type InferEntity, p } from '@mikro-orm/postgresql';

export const FixRequestTable = defineEntity({
  name: 'FixRequest',
  properties: {
    id: p.text().primary(),
    sequence: p.bigint('number').index(),
    repositoryId: p.text(),
    baseBranch: p.text(),
    file: p.text(),
    /** Those asked for, and once it has a pull request, those that it fixes. */
    remediationIds: p.array(),
    requester: p.text(),
    batchId: p.text().nullable().index(),
    stage: p.text(),
    reason: p.text().nullable(),
    runId: p.text().nullable(),
    requestedAt: p.datetime(),
    number: p.integer().nullable(),
    url: p.text().nullable(),
    branch: p.text().nullable(),
    title: p.text().nullable(),
    draft: p.boolean(),
    conflicts: p.boolean(),
    openedAt: p.datetime().nullable(),
    closedAt: p.datetime().nullable(),
  },
  indexes: [{ properties: ['repositoryId', 'stage'] }],
});

export const BatchTable = defineEntity({
  name: 'Batch',
  properties: {
    id: p.text().primary(),
    sequence: p.bigint('number').index(),
    repositoryIds: p.array(),
    /** How many of those it has no more runs in. */
    settledCount: p.integer(),
    plannedCount: p.integer(),
    requester: p.text(),
    startedAt: p.datetime(),
    cancelledBy: p.text().nullable(),
  },
});

export const ApprovalTable = defineEntity({
  name: 'Approval',
  properties: {
    id: p.text().primary(),
    sequence: p.bigint('number'),
    kind: p.text(),
    repositoryId: p.text().nullable(),
    runId: p.text().nullable().index(),
    caseId: p.text().nullable().index(),
    actionId: p.text().nullable(),
    branch: p.text().nullable(),
    summary: p.text().nullable(),
    digest: p.text(),
    status: p.text(),
    requestedAt: p.datetime(),
    expiresAt: p.datetime(),
    decidedBy: p.text().nullable(),
    decidedAt: p.datetime().nullable(),
    reason: p.text().nullable(),
  },
  indexes: [{ properties: ['status', 'sequence'] }],
});

export type FixRequestRow = InferEntity<typeof FixRequestTable>;
export type BatchRow = InferEntity<typeof BatchTable>;
export type ApprovalRow = InferEntity<typeof ApprovalTable>;
