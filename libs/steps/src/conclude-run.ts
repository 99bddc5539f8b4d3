import {
  type Blobs,
  type Evidence,
  type Fix,
  getJson,
  nextStep,
  type Plan,
  type Progress,
  resultOf,
  type RunResult,
  type ScanReport,
  type Usage,
  verificationResultOf,
} from '#domain';

/** What the run has come to so far, which for a run that ended early is its result. Undefined before the scan. */
export async function concludeRun(progress: Progress, blobs: Blobs, usage?: Usage): Promise<RunResult | undefined> {
  const plan = nextStep(progress);
  if (!plan.scan) return undefined;
  if (progress.request.proposed) return concludeVerification(progress, plan, blobs);
  const trials = [...plan.trials.values(), plan.final ?? []].flat();
  const fixes = new Map<string, Fix>();
  for (const hash of new Set(trials.map(({ fixBlob }) => fixBlob))) fixes.set(hash, await getJson<Fix>(blobs, hash));
  const report = await getJson<ScanReport>(blobs, plan.scan.reportBlob);
  return { ...resultOf({ request: progress.request, plan, report, fixes }), ...(usage?.turns && { usage }) };
}

/** The scan is of the target, so before the verdict nothing is known of the pull request. */
async function concludeVerification(
  { request }: Progress,
  { scan, final }: Plan,
  blobs: Blobs,
): Promise<RunResult | undefined> {
  const verdict = final?.verdict;
  if (!scan || !verdict) return undefined;
  const [report, fix, evidence] = await Promise.all([
    getJson<ScanReport>(blobs, scan.reportBlob),
    getJson<Fix>(blobs, verdict.fixBlob),
    getJson<Evidence>(blobs, verdict.evidenceBlob),
  ]);
  const result = resultOf({
    request,
    plan: { due: [], trials: new Map(), combinations: [] },
    report,
    fixes: new Map(),
  });
  return verificationResultOf(result, { request, verdict, fix, evidence });
}
