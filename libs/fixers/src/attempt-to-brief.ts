import { type Brief, briefAttempt, CASE_ATTEMPTS, EMPTY_FIX, type Finding, type Fix } from '#domain';
import { attempt, type AttemptJob } from './attempt.js';

/** One attempt at a case's fix. */
export async function attemptToBrief(brief: Brief, findings: readonly Finding[], job: AttemptJob): Promise<Fix> {
  const barred = brief.withheld.find(({ path }) => brief.files.length === 0 || findings.some((it) => it.file === path));
  if (barred) {
    const failure = `The fix needs ${barred.path}. A person must first widen the brief to ${barred.needs}.`;
    return { ...EMPTY_FIX, failure };
  }
  const refutations = job.refuted.map(({ evidence }) => evidence);
  return attempt(briefAttempt(findings, refutations, { model: job.request.model, maxAttempts: CASE_ATTEMPTS }), job);
}
