import { briefAttempt, type Fix, getJson, type Instruction, targetOf, tooLate } from '#domain';
import { type AttemptRequested, present } from '#events';
import { attempt, type AttemptJob, attemptRevision, attemptToBrief } from '#fixers';
import { type FixerAnswer, offer, openStep } from './fixer-step.js';
import { revisedFix } from './revised-fix.js';
import { briefOf, type StepContext } from './step-context.js';

export type AttemptContext = StepContext & Pick<AttemptJob, 'assistant' | 'memories'>;

/** Every attempt starts from the original tree, and from the evidence against those before it. */
export async function answerAttempt(step: AttemptRequested, context: AttemptContext): Promise<FixerAnswer> {
  const { request, blobs, nowMs } = context;
  const { findings, refutations, job } = await openStep(step, context);
  const inTarget = findings.filter(
    (finding) => request.revision || request.briefBlob || targetOf(finding) === step.target,
  );
  const late = tooLate(request, inTarget, nowMs);
  if (late) return offer(late, context);
  const refuted = await Promise.all(
    refutations.map(async (evidence) => ({ evidence, patch: (await getJson<Fix>(blobs, evidence.fixBlob)).patch })),
  );
  const attemptJob = { ...context, ...job, stepId: step.stepId, refuted };
  const caseBrief = await briefOf(context);
  if (caseBrief) return offer(await attemptToBrief(caseBrief, inTarget, attemptJob), context);
  const revised = await revisedFix(context);
  if (!revised) return offer(await attempt(briefAttempt(inTarget, refutations, request), attemptJob), context);
  const comments = await Promise.all(
    present(request.revision).commentBlobs.map((hash) => getJson<Instruction>(blobs, hash)),
  );
  const brief = { findings, comments, unfixed: revised.unfixed, fix: await revised.together([]) };
  return offer(await attemptRevision(brief, attemptJob), context);
}
