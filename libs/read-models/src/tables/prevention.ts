import { defineEntity, type InferEntity, p } from '@mikro-orm/postgresql';

export const LessonTable = defineEntity({
  name: 'Lesson',
  properties: {
    id: p.text().primary(),
    sequence: p.bigint('number').index(),
    caseId: p.text().index(),
    repositoryId: p.text(),
    lessonBlob: p.text(),
    status: p.text(),
    memoryId: p.text().nullable(),
    edited: p.boolean(),
    writtenAt: p.datetime(),
    reviewedBy: p.text().nullable(),
    reviewedAt: p.datetime().nullable(),
  },
});

export const RecurrenceTable = defineEntity({
  name: 'Recurrence',
  properties: {
    id: p.text().primary(),
    sequence: p.bigint('number').index(),
    caseId: p.text().index(),
    repositoryId: p.text(),
    watchId: p.text(),
    pullRequest: p.integer().nullable(),
    branch: p.text().nullable(),
    commit: p.text(),
    summary: p.text(),
    status: p.text(),
    firing: p.boolean(),
    foundAt: p.datetime(),
    reason: p.text().nullable(),
    decidedBy: p.text().nullable(),
    decidedAt: p.datetime().nullable(),
  },
});

export const GuardRunTable = defineEntity({
  name: 'GuardRun',
  properties: {
    id: p.text().primary(),
    sequence: p.bigint('number').index(),
    repositoryId: p.text(),
    pullRequest: p.integer().nullable(),
    branch: p.text().nullable(),
    commit: p.text(),
    resultsBlob: p.text(),
    quietCount: p.integer(),
    firedCount: p.integer(),
    unexaminedCount: p.integer(),
    at: p.datetime(),
  },
  indexes: [{ properties: ['repositoryId', 'sequence'] }],
});

export type LessonRow = InferEntity<typeof LessonTable>;
export type RecurrenceRow = InferEntity<typeof RecurrenceTable>;
export type GuardRunRow = InferEntity<typeof GuardRunTable>;
