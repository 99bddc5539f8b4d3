import { CheckStatus, type RunRequest, type VerdictReached } from '#events';
import { findingsToAttempt, targetOf } from './attemptable.js';
import { awaitedByScan, type AwaitedRelease } from './awaited-release.js';
import { BRIEF_TARGET } from './brief.js';
import type { Finding } from './finding.js';
import type { Cause, Fix, LeftFinding } from './fix.js';
import { type Plan, refusalOf, standingOf, type Trial } from './next-step.js';
import type { ReportedFinding, RunResult, VerifiedFix } from './run-result.js';
import { distinctNotes, EMPTY_REPORT, type ScannerUse, type ScanReport } from './scan-report.js';
import { unmetChecks } from './verdict.js';

/** A run as far as it came, with the blobs that its plan names. */
export interface RunRecord {
  readonly request: RunRequest;
  readonly plan: Plan;
  readonly report: ScanReport;
  /** By the hash of the blob. */
  readonly fixes: ReadonlyMap<string, Fix>;
}

type Ending = Pick<ReportedFinding, 'outcome' | 'reason' | 'cause' | 'blockedBy'>;

interface Objection {
  readonly cause: Cause;
  readonly text: string;
}

interface OpenedTrial extends Trial {
  readonly fix: Fix;
  readonly claims: ReadonlySet<string>;
  readonly left: ReadonlyMap<string, LeftFinding>;
  /** Why its verdict does not verify it. Null when it does, or when there was no patch to check. */
  readonly objection: Objection | null;
}

const FIXABLE: Ending = { outcome: 'fixable', reason: null };

/** The reason of every finding that could not be fixed opens with one of these. */
const CAUSES: Record<Cause, string> = {
  'attempts-ran-out': 'Attempts ran out.',
  'false-positive': 'Judged a false positive.',
  strayed: 'The change strayed outside the finding.',
  lockfile: 'The lockfile could not be regenerated.',
  rescan: 'The rescan did not complete.',
};

/** Gives each finding exactly one outcome, whether or not the loop ran to its end. */
export function resultOf(run: RunRecord): RunResult {
  const { request, plan, report } = run;
  const trials = new Map([...plan.trials].map(([target, all]) => [target, all.map((trial) => open(trial, run))]));
  const final = plan.final && open(plan.final, run);
  const attempted = new Set(findingsToAttempt(request, report.findings));
  const lastTrials = [...trials.values()].flatMap((all) => standingOf(all, request) ?? []);
  const fixWarnings = lastTrials.flatMap(({ fix, objection }) => (objection === null ? fix.warnings : []));
  const lapsed = request.carried && final?.objection && `${whyNotFinal(request)} ${final.objection.text}`;
  const failures = [refusalOf(plan), lapsed ?? null, ...[...lastTrials, ...(final ? [final] : [])].map(failureOf)];
  const attempts = [...trials.values()].flat();

  return {
    ...report,
    ...(request.revision && !final && { unrevised: whyUnrevised(attempts, plan) }),
    // Whatever becomes of a revision, the pull request still fixes its findings.
    findings: (request.revision ? [] : report.findings).map((finding) => {
      const target = request.briefBlob ? BRIEF_TARGET : targetOf(finding);
      const ending =
        finalEnding(finding, final, run) ??
        (attempted.has(finding) ? attemptEnding(finding, trials.get(target) ?? [], final) : undefined);
      return reported(finding, ending ?? scanEnding(finding));
    }),
    warnings: distinctNotes([...report.warnings, ...fixWarnings]),
    scanners: report.scanners.map((use) => withRescans(use, [...attempts, ...plan.combinations])),
    fix: final?.verified && final.verdict ? verifiedFix(final.fix, final.verdict, plan) : null,
    attempts: attempts.filter(({ verdict }) => verdict).length,
    failure: failures.find((failure) => failure !== null) ?? null,
  };
}

/** The result of a job that could not even scan. */
export function failedResult(failure: string): RunResult {
  return { ...EMPTY_REPORT, scanners: [], fix: null, attempts: 0, failure };
}

export function reported(finding: Finding, ending: Ending): ReportedFinding {
  const { obstacle: _obstacle, ignored: _ignored, edits: _edits, ...shown } = { edits: [], ...finding };
  return { ...shown, ...ending };
}

function scanEnding(finding: Finding): Ending {
  const { ignored, obstacle } = finding;
  if (ignored !== undefined) return { outcome: 'ignored', reason: ignored };
  return obstacle === null
    ? FIXABLE
    : blocked({ outcome: 'no-automatic-fix', reason: obstacle }, awaitedByScan(finding));
}

function blocked(ending: Ending, blockedBy: readonly AwaitedRelease[] = []): Ending {
  return blockedBy.length > 0 ? { ...ending, blockedBy } : ending;
}

function finalEnding(
  { id }: Finding,
  final: OpenedTrial | undefined,
  { request, plan }: RunRecord,
): Ending | undefined {
  const { publication } = plan;
  if (!final?.claims.has(id)) return undefined;
  if (final.objection) {
    return couldNotFix(final.objection.cause, `${whyNotFinal(request)} ${final.objection.text}`);
  }
  const applied = publication?.$typeName === 'suture.publication.v1.FixPublished' && !publication.reviewId;
  return applied ? { outcome: 'fixed', reason: null } : FIXABLE;
}

function whyNotFinal({ carried, branch }: RunRequest): string {
  return carried
    ? `The approved fix does not pass as merged onto ${branch}.`
    : 'The fixes passed alone, but not together.';
}

function attemptEnding({ id }: Finding, trials: readonly OpenedTrial[], final?: OpenedTrial): Ending | undefined {
  const last = trials.at(-1);
  if (!last) return undefined;
  if (last.claims.has(id) && last.objection) {
    return couldNotFix(last.objection.cause, `No attempt was verified (${trials.length} made). ${last.objection.text}`);
  }
  const left = (last.claims.has(id) ? final : last)?.left.get(id);
  if (!left) {
    const silence = last.fix.failure ?? 'The fixer offered no change for it, and gave no reason.';
    return last.claims.has(id) ? FIXABLE : couldNotFix('attempts-ran-out', silence);
  }
  const earlier = trials.findLast(({ claims }) => claims.has(id))?.objection;
  if (earlier && left.cause !== 'false-positive') {
    return couldNotFix(earlier.cause, `${left.reason} An earlier attempt was refuted. ${earlier.text}`);
  }
  const { outcome, reason, cause = 'lockfile', blockedBy } = left;
  return blocked(outcome === 'no-automatic-fix' ? { outcome, reason } : couldNotFix(cause, reason), blockedBy);
}

function whyUnrevised(trials: readonly OpenedTrial[], { scan }: Plan): string {
  if (scan?.targets.length === 0)
    return 'A new scan of the base did not find what it fixes, so no change could be verified.';
  const last = trials.at(-1);
  if (last?.objection) return `No attempt was verified (${trials.length} made). ${last.objection.text}`;
  const earlier = trials.findLast(({ objection }) => objection)?.objection;
  const reason = last?.fix.failure ? '' : (last?.fix.left[0]?.reason ?? '');
  return earlier ? `${reason} An earlier attempt was refuted. ${earlier.text}`.trim() : reason;
}

function open(trial: Trial, { request, fixes }: RunRecord): OpenedTrial {
  const fix = fixes.get(trial.fixBlob);
  if (!fix) throw new Error(`The fix ${trial.fixBlob} was not loaded.`);
  return {
    ...trial,
    fix,
    claims: new Set(fix.claims),
    left: new Map(fix.left.map((left) => [left.findingId, left])),
    objection: trial.verdict && !trial.verified ? objectionOf(trial.verdict, request) : null,
  };
}

function objectionOf(verdict: VerdictReached, { requiredChecks }: RunRequest): Objection {
  const unmet = unmetChecks(verdict, requiredChecks).map(
    (name) =>
      verdict.checks.find((check) => check.name === name && check.status !== CheckStatus.PASS) ?? {
        name,
        status: CheckStatus.DID_NOT_RUN,
        summary: `The required check ${name} did not run.`,
      },
  );
  const text =
    unmet.map(({ summary }) => summary).join(' ') || 'The verifier checked another change than the one proposed.';
  const statusOf = (name: string): CheckStatus | undefined => unmet.find((check) => check.name === name)?.status;
  if (statusOf('scope') === CheckStatus.FAIL) return { cause: 'strayed', text };
  if (statusOf('rescan') === CheckStatus.DID_NOT_RUN) return { cause: 'rescan', text };
  return { cause: statusOf('lockfile') === undefined ? 'attempts-ran-out' : 'lockfile', text };
}

/** A fix that was refuted is a job done. One that could not be made, or could not be checked, is not. */
function failureOf({ fix, verdict, objection }: OpenedTrial): string | null {
  const statuses = verdict?.checks.map(({ status }) => status) ?? [];
  const unchecked = statuses.includes(CheckStatus.DID_NOT_RUN) && !statuses.includes(CheckStatus.FAIL);
  return fix.failure ?? (unchecked && objection ? objection.text : null);
}

function withRescans(use: ScannerUse, trials: readonly Trial[]): ScannerUse {
  if (use.testsUsed === null) return use;
  const spent = trials.map(({ verdict }) => verdict?.testsUsed[use.name] ?? 0);
  return { ...use, testsUsed: spent.reduce((sum, tests) => sum + tests, use.testsUsed) };
}

function verifiedFix({ claims, upgrades, patch }: Fix, verdict: VerdictReached, { publication }: Plan): VerifiedFix {
  return {
    digest: verdict.digest,
    claims,
    upgrades,
    files: patch.map(({ path }) => path),
    diffBlob: verdict.diffBlob,
    checks: verdict.checks.filter(({ status }) => status === CheckStatus.PASS).map(({ name }) => name),
    publication:
      publication?.$typeName === 'suture.publication.v1.FixPublished'
        ? { branch: publication.branch, commit: publication.commit, reviewId: publication.reviewId }
        : null,
  };
}

function couldNotFix(cause: Cause, detail: string): Ending {
  return { outcome: 'could-not-fix', cause, reason: `${CAUSES[cause]} ${detail}`.trim() };
}
