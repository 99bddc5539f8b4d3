import { type Brief, briefAttempt, CASE_ATTEMPTS, EMPTY_FIX, type Finding, type Fix, isSourceFinding } from '#domain';
import { attempt, type AttemptJob } from './attempt.js';

/** One attempt at a case's fix. */
export async function attemptToBrief(brief: Brief, findings: readonly Finding[], given: AttemptJob): Promise<Fix> {
  const barred = brief.withheld.find(({ path }) => brief.files.length === 0 || findings.some((it) => it.file === path));
  if (barred) {
    const failure = `The fix needs ${barred.path}. A person must first widen the brief to ${barred.needs}.`;
    return { ...EMPTY_FIX, failure };
  }
  const { assistant } = given;
  const job = { ...given, rejections: brief.rejections };
  if (brief.method !== 'agent') {
    const refutations = job.refuted.map(({ evidence }) => evidence);
    const fix = await attempt(
      briefAttempt(findings, refutations, { model: job.request.model, maxAttempts: CASE_ATTEMPTS }),
      job,
    );
    return assistant && brief.method === 'upgrade' ? fix : withUnmetRejection(fix, brief);
  }
  if (!assistant) return { ...EMPTY_FIX, failure: 'Only a model can build to this brief, and none is configured.' };
  const { buildToBrief } = await import('./agent/build-to-brief.js');
  return buildToBrief(brief, findings.filter(isSourceFinding), { ...job, assistant });
}

/** A rule cannot read why its fix was rejected, so the pull request says that it did not. */
function withUnmetRejection(fix: Fix, { rejections }: Brief): Fix {
  const [change] = fix.patch;
  if (!change || rejections.length === 0) return fix;
  const reason = `No model worked on this fix, so it may not meet the reason for which one was rejected: ${rejections.at(-1)}`;
  return { ...fix, warnings: [...fix.warnings, { file: change.path, reason }] };
}
