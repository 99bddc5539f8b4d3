import { loadAdvisories } from '#advisories';
import { runChecks } from '#checks';
import {
  digestOf,
  findingsToAttempt,
  type Fix,
  getJson,
  type Patch,
  putJson,
  type Refutation,
  type ScanReport,
} from '#domain';
import { CheckStatus, create, type VerdictReached, VerdictReachedSchema, type VerdictRequested } from '#events';
import type { Baseline } from '#scanners';
import type { History } from '#workspace';
import { revisedFix } from './revised-fix.js';
import { briefOf, type StepContext, surveyOf } from './step-context.js';

export interface VerdictContext extends StepContext {
  /** Makes the unified diff. Without it, the verdict's is empty. */
  readonly diff?: (patch: Patch) => Promise<string>;
  /** Fetches the past of the run's commit, in which a case's fault is traced. */
  readonly history?: () => Promise<History>;
}

/** Takes from the fixer only the patch and its claims. What they are compared with comes from the scanner. */
export async function answerVerdict(step: VerdictRequested, context: VerdictContext): Promise<VerdictReached> {
  const { request, blobs, registries, diff } = context;
  const [{ patch, claims, proof }, report, baseline] = await Promise.all([
    getJson<Fix>(blobs, step.fixBlob),
    getJson<ScanReport>(blobs, step.reportBlob),
    getJson<Baseline>(blobs, step.baselineBlob),
  ]);
  const revised = await revisedFix(context);
  // A revision answers for all that its pull request fixed, whatever it claims.
  const ids = new Set(revised ? report.findings.map(({ id }) => id) : claims);
  const claimed = findingsToAttempt(request, report.findings).filter(({ id }) => ids.has(id));
  const strayClaims = ids.difference(new Set(claimed.map(({ id }) => id))).size;
  const survey = surveyOf(
    { ...context, tree: revised?.unfixed ?? context.tree },
    loadAdvisories(blobs, step.advisoriesBlob),
  );
  const { checks, evidence, testsUsed } = await runChecks({
    ...survey,
    preliminary: step.preliminary,
    patch: revised ? await revised.together(patch) : patch,
    claimed,
    strayClaims,
    baseline,
    registries,
    request,
    brief: await briefOf(context),
    proof,
    found: report.findings,
    history: context.history,
  });
  // A patch that is out of scope may name any path, so it is not handed on.
  const inScope = checks.some(({ name, status }) => name === 'scope' && status === CheckStatus.PASS);
  return create(VerdictReachedSchema, {
    digest: digestOf(request, patch),
    checks,
    testsUsed,
    evidenceBlob: await putJson(blobs, { ...evidence, fixBlob: step.fixBlob } satisfies Refutation),
    diffBlob: await blobs.put(Buffer.from(inScope && diff ? await diff(patch) : '')),
  });
}
