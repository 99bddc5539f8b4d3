import { verdictStepIdOf } from '#domain';
import { AttemptRequestedSchema, CheckStatus, StepAnsweredSchema, wordFor } from '#events';
import { on } from '../projection.js';
import { CaseAttemptTable } from '../tables/case-attempts.js';
import { CaseMeterTable } from '../tables/cases.js';

export const caseAttemptProjections = [
  on(AttemptRequestedSchema, async ({ aggregateId: runId, sequence, atMs, event }, { rows }) => {
    const owner = await rows.get(CaseMeterTable, runId);
    if (!owner) return;
    rows.put(CaseAttemptTable, {
      id: verdictStepIdOf(event.stepId),
      sequence,
      caseId: owner.caseId,
      runId,
      // The retry after a miss in CI is the first attempt of its own run.
      number: event.refutationBlobs.length + 1,
      startedAt: new Date(atMs),
      fixBlob: null,
      digest: null,
      checks: [],
      evidenceBlob: null,
      diffBlob: null,
    });
  }),

  on(StepAnsweredSchema, async ({ aggregateId: runId, event: { stepId, answer } }, { rows }) => {
    if (!(await rows.get(CaseMeterTable, runId))) return;
    if (answer.case === 'fixProposed' || answer.case === 'fixDeclined') {
      const digest = answer.case === 'fixProposed' ? answer.value.digest : null;
      await rows.update(CaseAttemptTable, verdictStepIdOf(stepId), { fixBlob: answer.value.fixBlob, digest });
    } else if (answer.case === 'verdictReached') {
      const { checks, evidenceBlob, diffBlob } = answer.value;
      await rows.update(CaseAttemptTable, stepId, {
        checks: checks.map(({ name, status, summary }) => ({ name, status: wordFor(CheckStatus, status), summary })),
        evidenceBlob,
        diffBlob: diffBlob || null,
      });
    }
  }),
];
