import { defineEntity, type EntitySchema, type InferEntity, p } from '@mikro-orm/postgresql';
import type { Band, Case, CaseSource, FixClass } from '#domain';

/** `state` is the case itself. The other columns repeat what lists filter and sort by. */
export const CaseTable = defineEntity({
  name: 'Case',
  tableName: 'case_file',
  properties: {
    id: p.text().primary(),
    sequence: p.bigint('number').index(),
    state: p.json<Case>(),
    repositoryId: p.text().nullable(),
    remediationId: p.text().nullable().index(),
    source: p.text().$type<CaseSource>(),
    environment: p.text(),
    service: p.text(),
    severityRank: p.smallint(),
    band: p.text().$type<Band>(),
    setbackKind: p.text().nullable(),
    fixClass: p.text().$type<FixClass>().nullable(),
    unattended: p.boolean(),
    /** The step that a switch could take now. */
    nextStep: p.text().nullable(),
    /** Oldest first. */
    runIds: p.json<readonly string[]>(),
    costUsd: p.double().$type<number>(),
    openedAt: p.datetime().index(),
    updatedAt: p.datetime(),
    /** When it was merged, or ended without that. */
    settledAt: p.datetime().nullable(),
  },
  indexes: [
    { properties: ['band', 'sequence'] },
    { properties: ['repositoryId', 'sequence'] },
    { properties: ['environment', 'sequence'] },
    { properties: ['service', 'sequence'] },
    { properties: ['nextStep', 'severityRank', 'sequence'] },
    {
      name: 'case_file_unsettled_index',
      expression: 'create index "case_file_unsettled_index" on "case_file" ("sequence") where "settled_at" is null',
    },
  ],
});

/** Whose cost a meter's turns are. It has the meter's id. */
export const CaseMeterTable = defineEntity({
  name: 'CaseMeter',
  properties: { id: p.text().primary(), caseId: p.text() },
});

/** What became of the fixes of one class, which is its id. */
export const ClassRecordTable = defineEntity({
  name: 'ClassRecord',
  properties: {
    id: p.text().primary(),
    merged: p.integer(),
    rejected: p.integer(),
    rolledBack: p.integer(),
  },
});

export const CASE_TABLES: EntitySchema[] = [CaseTable, CaseMeterTable, ClassRecordTable];

export type CaseRow = InferEntity<typeof CaseTable>;
export type ClassRecordRow = InferEntity<typeof ClassRecordTable>;
