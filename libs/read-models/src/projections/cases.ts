import { bandOf, type Case, type CaseEvent, caseFile, classOf, SEVERITIES, unattendedStepOf } from '#domain';
import {
  CaseMergedSchema,
  CaseRejectedSchema,
  present,
  RollbackRecordedSchema,
  RunStartedSchema,
  ScopeRequestedSchema,
  TurnEndedSchema,
} from '#events';
import type { StoredEvent } from '#log';
import { on, type Projection } from '../projection.js';
import type { Rows } from '../rows.js';
import { CaseMeterTable, CaseTable, ClassRecordTable } from '../tables/cases.js';

const evolveCase: Projection = (stored, { rows }) =>
  stored.aggregate === 'case' && stored.event.$typeName !== 'suture.log.v1.LeaseTaken'
    ? putCase(stored, rows)
    : undefined;

export const caseProjections = [
  // Before the case forgets the fix that was rejected.
  on(CaseRejectedSchema, ({ aggregateId }, { rows }) => countInClass(rows, aggregateId, 'rejected')),
  on(CaseMergedSchema, ({ aggregateId }, { rows }) => countInClass(rows, aggregateId, 'merged')),
  on(RollbackRecordedSchema, ({ event: { caseId } }, { rows }) => countInClass(rows, caseId, 'rolledBack')),
  evolveCase,

  on(ScopeRequestedSchema, ({ aggregateId: caseId, event }, { rows }) => {
    rows.put(CaseMeterTable, { id: present(event.request).scopeId, caseId });
  }),

  on(RunStartedSchema, async ({ aggregateId: id, event }, { rows }) => {
    const { caseId } = present(event.request);
    const row = caseId ? await rows.get(CaseTable, caseId) : undefined;
    if (!row) return;
    rows.put(CaseMeterTable, { id, caseId });
    rows.put(CaseTable, { ...row, runIds: [...row.runIds, id] });
  }),

  on(TurnEndedSchema, async ({ aggregateId, event }, { rows }) => {
    const meter = await rows.get(CaseMeterTable, aggregateId);
    const row = meter && (await rows.get(CaseTable, meter.caseId));
    if (row) rows.put(CaseTable, { ...row, costUsd: row.costUsd + event.costUsd });
  }),
];

async function putCase({ aggregateId: id, sequence, atMs, event }: StoredEvent, rows: Rows): Promise<void> {
  const before = await rows.get(CaseTable, id);
  const state: Case | undefined = caseFile.evolve(before?.state, event as CaseEvent);
  if (!state) return;
  const settledAtMs = (state.merge ?? state.ended)?.atMs;
  rows.put(CaseTable, {
    id,
    sequence: before?.sequence ?? sequence,
    state,
    repositoryId: state.repositoryId || null,
    remediationId: state.remediationId || null,
    source: state.source,
    environment: state.environment.toLowerCase(),
    service: state.service.toLowerCase(),
    severityRank: SEVERITIES.indexOf(state.severity),
    band: bandOf(state),
    setbackKind: state.setback?.kind ?? null,
    fixClass: classOf(state) ?? null,
    unattended: state.openedUnattended,
    nextStep: unattendedStepOf(state) ?? null,
    runIds: before?.runIds ?? [],
    costUsd: before?.costUsd ?? 0,
    openedAt: new Date(state.openedAtMs),
    updatedAt: new Date(atMs),
    settledAt: settledAtMs === undefined ? null : new Date(settledAtMs),
  });
}

async function countInClass(rows: Rows, caseId: string, what: 'merged' | 'rejected' | 'rolledBack'): Promise<void> {
  const id = (await rows.get(CaseTable, caseId))?.fixClass;
  if (!id) return;
  const record = (await rows.get(ClassRecordTable, id)) ?? { id, merged: 0, rejected: 0, rolledBack: 0 };
  rows.put(ClassRecordTable, { ...record, [what]: record[what] + 1 });
}
