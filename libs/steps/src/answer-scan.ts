import type { SavableAdvisories } from '#advisories';
import { findingsAtStake, putJson, type ScanReport, targetsOf, WHOLE_PROJECT } from '#domain';
import { create, Goal, type ScanCompleted, ScanCompletedSchema } from '#events';
import { withObstacles } from '#fixers';
import { coverageOf, scan, type Survey } from '#scanners';
import { revisedFix } from './revised-fix.js';
import { type StepContext, surveyOf } from './step-context.js';

export interface ScanContext extends StepContext, Pick<Survey, 'addsEntered'> {
  readonly advisories: SavableAdvisories;
}

export async function answerScan(context: ScanContext): Promise<ScanCompleted> {
  const { request, tree, advisories, addsEntered, blobs, signal } = context;
  const revised = await revisedFix(context);
  const survey = { ...surveyOf({ ...context, tree: revised?.unfixed ?? tree }, advisories), addsEntered };
  const { report, baseline } = await scan(survey);
  // An interrupted download must not be recorded as files that could not be scanned.
  signal.throwIfAborted();
  const findings = revised
    ? findingsAtStake(report.findings, revised.fixed)
    : await withObstacles(report.findings, request, tree);
  const notScanned = report.notScanned.filter(
    ({ file }) => !revised || revised.files.has(file) || file === WHOLE_PROJECT,
  );
  const targets = targetsOf(request, findings);
  const isVerifying = request.goal === Goal.VERIFY;
  const hasLaterSteps =
    isVerifying || (request.goal === Goal.FIX && (targets.length > 0 || request.carried !== undefined));
  const [reportBlob, advisoriesBlob, baselineBlob] = await Promise.all([
    putJson(blobs, { ...report, findings, notScanned } satisfies ScanReport),
    hasLaterSteps ? advisories.save(blobs) : '',
    hasLaterSteps ? putJson(blobs, baseline) : '',
  ]);
  return create(ScanCompletedSchema, {
    reportBlob,
    advisoriesBlob,
    baselineBlob,
    coverageBlob:
      context.change || revised || isVerifying ? '' : await putJson(blobs, await coverageOf(survey, baseline)),
    findingCount: findings.length,
    targets,
  });
}
