import { defineEntity, type InferEntity, p } from '@mikro-orm/postgresql';

/** One try at a case's fix. It has the id of its verdict's step, whether it came to one or not. */
export const CaseAttemptTable = defineEntity({
  name: 'CaseAttempt',
  properties: {
    id: p.text().primary(),
    sequence: p.bigint('number'),
    caseId: p.text().index(),
    runId: p.text(),
    number: p.smallint(),
    startedAt: p.datetime(),
    fixBlob: p.text().nullable(),
    digest: p.text().nullable(),
    checks: p.json<readonly { name: string; status: string; summary: string }[]>(),
    evidenceBlob: p.text().nullable(),
    diffBlob: p.text().nullable(),
  },
});

export type CaseAttemptRow = InferEntity<typeof CaseAttemptTable>;
