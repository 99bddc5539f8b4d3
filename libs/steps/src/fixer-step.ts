import { loadAdvisories, withRecords } from '#advisories';
import {
  digestOf,
  type Finding,
  findingsToAttempt,
  type Fix,
  getJson,
  putJson,
  type Refutation,
  type ScanBlobs,
  type ScanReport,
} from '#domain';
import { create, type FixDeclined, FixDeclinedSchema, type FixProposed, FixProposedSchema } from '#events';
import type { FixerJob } from '#fixers';
import type { Baseline } from '#scanners';
import type { StepContext } from './step-context.js';

export type FixerAnswer = FixProposed | FixDeclined;

interface Opened {
  /** All that the run may attempt. */
  readonly findings: readonly Finding[];
  readonly refutations: readonly Refutation[];
  readonly job: FixerJob;
}

/** Reads the blobs that an attempt or a combination names. */
export async function openStep(
  step: ScanBlobs & { readonly refutationBlobs: readonly string[] },
  context: StepContext,
): Promise<Opened> {
  const { request, blobs } = context;
  const [report, baseline, refutations] = await Promise.all([
    getJson<ScanReport>(blobs, step.reportBlob),
    getJson<Baseline>(blobs, step.baselineBlob),
    Promise.all(step.refutationBlobs.map((hash) => getJson<Refutation>(blobs, hash))),
  ]);
  const records = baseline.map(([, findings]) => findings.records ?? []);
  const advisories = withRecords(loadAdvisories(blobs, step.advisoriesBlob), records);
  return {
    findings: findingsToAttempt(request, report.findings),
    refutations,
    job: { ...context, avoid: [], advisories },
  };
}

export async function offer(fix: Fix, { request, blobs }: StepContext): Promise<FixerAnswer> {
  const fixBlob = await putJson(blobs, fix);
  // An incident's fix has no finding to claim.
  if (fix.claims.length === 0 && !fix.proof) return create(FixDeclinedSchema, { fixBlob });
  return create(FixProposedSchema, { digest: digestOf(request, fix.patch), fixBlob, claimCount: fix.claims.length });
}
