import { CarriedFixSchema, create, present, type RunRequest } from '#events';
import { limitsFrom, minutesFor } from './ask.js';
import { approvalIdOf } from './handover.js';
import { deriveId } from './ids.js';
import { nextStep, type Progress } from './next-step.js';
import { TARGET_MOVED } from './publication.js';

/** The run that checks an approved fix again, if its branch has moved since it was made. */
export function continuationOf(run: Progress, nowMs: number): RunRequest | undefined {
  const { request } = run;
  const { publication, final } = nextStep(run);
  if (publication?.$typeName !== 'suture.publication.v1.PublicationRefused' || publication.code !== TARGET_MOVED) {
    return undefined;
  }
  const { fixBlob } = present(final);
  return {
    ...request,
    ...limitsFrom(nowMs, minutesFor(request)),
    runId: deriveId('run', request.runId, 'carried'),
    commit: publication.headCommit,
    policyCommit: publication.headCommit,
    hold: false,
    carried: create(CarriedFixSchema, { approvalId: approvalIdOf(request.runId), fixBlob, commit: request.commit }),
  };
}
