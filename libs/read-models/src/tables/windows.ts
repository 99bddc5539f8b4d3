import { defineEntity, type InferEntity, p } from '@mikro-orm/postgresql';

export interface RollbackRow {
  readonly digest: string;
  readonly reason: string;
  readonly pointer: string | null;
  readonly recordedBy: string;
  readonly recordedAtMs: number;
}

export const WindowTable = defineEntity({
  name: 'RecoveryWindow',
  properties: {
    id: p.text().primary(),
    sequence: p.bigint('number').index(),
    caseId: p.text().index(),
    repositoryId: p.text().nullable(),
    environment: p.text(),
    service: p.text().nullable(),
    digest: p.text(),
    commit: p.text().nullable(),
    source: p.text(),
    state: p.text(),
    outcome: p.text().nullable(),
    /** Why it is failing, or once it has elapsed, why it has its outcome. */
    reason: p.text().nullable(),
    /** Whether it has any check or reading. */
    watched: p.boolean(),
    opensAt: p.datetime(),
    closesAt: p.datetime(),
    deployedAt: p.datetime().nullable(),
    rollback: p.json<RollbackRow>().nullable(),
    receiptBlob: p.text().nullable(),
  },
});

export const WindowEntryTable = defineEntity({
  name: 'WindowEntry',
  properties: {
    id: p.text().primary(),
    sequence: p.bigint('number'),
    windowId: p.text(),
    kind: p.text(),
    name: p.text(),
    status: p.text(),
    summary: p.text(),
    pointer: p.text().nullable(),
    recordedBy: p.text(),
    at: p.datetime(),
  },
  indexes: [{ properties: ['windowId', 'sequence'] }],
});

export const ProbeReadingTable = defineEntity({
  name: 'ProbeReading',
  properties: {
    id: p.text().primary(),
    sequence: p.bigint('number'),
    windowId: p.text(),
    probeId: p.text(),
    probeName: p.text(),
    status: p.text(),
    value: p.double().$type<number>().nullable(),
    summary: p.text(),
    counts: p.boolean(),
    at: p.datetime(),
  },
  indexes: [{ properties: ['windowId', 'sequence'] }],
});

export type WindowRow = InferEntity<typeof WindowTable>;
export type WindowEntryRow = InferEntity<typeof WindowEntryTable>;
export type ProbeReadingRow = InferEntity<typeof ProbeReadingTable>;
