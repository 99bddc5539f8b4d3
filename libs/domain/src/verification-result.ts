import { type Check, CheckStatus, type Ci, present, type RunRequest, type VerdictReached, wordFor } from '#events';
import { ciCheckOf } from './ci.js';
import type { Finding } from './finding.js';
import { couldNotFix, type Evidence, type Fix, type Upgrade } from './fix.js';
import { reported } from './outcomes.js';
import type { ReportedFinding, RunResult } from './run-result.js';
import { WHOLE_PROJECT } from './scan-report.js';

export interface CheckResult {
  readonly name: string;
  /** As `did-not-run`. */
  readonly status: string;
  readonly summary: string;
}

/** What a pull request would do to its target. */
export interface Verification {
  readonly head: string;
  readonly target: { readonly branch: string; readonly commit: string };
  readonly digest: string;
  /** The ids of the findings that it clears. The result's others remain, and each has the reason. */
  readonly cleared: readonly string[];
  readonly introduced: readonly ReportedFinding[];
  /** How many more the target has, which the pull request is not about. */
  readonly elsewhereCount: number;
  readonly upgrades: readonly Upgrade[];
  /** CI is among them only after `withCi`, as it can end long after the run. */
  readonly checks: readonly CheckResult[];
}

interface Claims {
  readonly atStake: readonly Finding[];
  readonly claimed: readonly Finding[];
  readonly doubts?: ReadonlyMap<string, string>;
  readonly checks: readonly Check[];
  readonly evidence: Evidence;
}

/** A finding is cleared only where a rescan completed, and no check holds anything against that claim. */
export function settleClaims({ atStake, claimed, doubts, checks, evidence }: Claims): Pick<Fix, 'claims' | 'left'> {
  const rescan = checks.find(({ name }) => name === 'rescan');
  const code = checks.find(({ name, status }) => name === 'code' && status === CheckStatus.FAIL);
  const standing = new Set(claimed.map(({ id }) => id)).difference(new Set(evidence.uncleared.map(({ id }) => id)));
  const suspects = new Set(code ? evidence.culprits : []);
  const objectionTo = (id: string): string | undefined => {
    if (doubts?.has(id)) return doubts.get(id);
    if (!rescan || evidence.unscanned || rescan.status === CheckStatus.DID_NOT_RUN) return 'No rescan shows it gone.';
    if (!standing.has(id)) return 'A scan of the merge still finds it.';
    return suspects.has(id) ? code?.summary : undefined;
  };
  const judged = atStake.map(({ id }) => ({ id, objection: objectionTo(id) }));
  return {
    claims: judged.filter(({ objection }) => objection === undefined).map(({ id }) => id),
    left: judged.flatMap(({ id, objection }) => (objection === undefined ? [] : couldNotFix(id, 'rescan', objection))),
  };
}

interface Verified {
  readonly request: RunRequest;
  readonly verdict: VerdictReached;
  readonly fix: Fix;
  readonly evidence: Evidence;
}

/** Narrows the result of the target's scan to the pull request. What it clears is `fixable`, as nothing is merged. */
export function verificationResultOf(ofTarget: RunResult, { request, verdict, fix, evidence }: Verified): RunResult {
  const cleared = new Set(fix.claims);
  const reasons = new Map(fix.left.map(({ findingId, reason }) => [findingId, reason]));
  const findings = ofTarget.findings.flatMap(({ blockedBy: _blockedBy, ...finding }): ReportedFinding[] => {
    const reason = reasons.get(finding.id);
    if (reason !== undefined) return [{ ...finding, outcome: 'could-not-fix', reason }];
    return cleared.has(finding.id) ? [{ ...finding, outcome: 'fixable', reason: null }] : [];
  });
  const files = new Set([WHOLE_PROJECT, ...fix.patch.map(({ path }) => path), ...findings.map(({ file }) => file)]);
  return {
    ...ofTarget,
    findings,
    scanned: ofTarget.scanned.filter((file) => files.has(file)),
    notScanned: ofTarget.notScanned.filter(({ file }) => files.has(file)),
    warnings: ofTarget.warnings.filter(({ file }) => files.has(file)),
    scanners: ofTarget.scanners.map((use) =>
      use.testsUsed === null ? use : { ...use, testsUsed: use.testsUsed + (verdict.testsUsed[use.name] ?? 0) },
    ),
    verification: {
      head: present(request.proposed).headCommit,
      target: { branch: request.branch, commit: request.commit },
      digest: verdict.digest,
      cleared: fix.claims,
      introduced: evidence.introduced.map((it) => reported(it, { outcome: 'could-not-fix', reason: null })),
      elsewhereCount: ofTarget.findings.filter(({ outcome }) => outcome !== 'ignored').length - findings.length,
      upgrades: fix.upgrades,
      checks: verdict.checks.map(resultOfCheck),
    },
  };
}

/** Until it has been read, CI is pending. */
export function withCi(result: RunResult, ci: Ci | undefined): RunResult {
  const { verification } = result;
  if (!verification) return result;
  const checks = [...verification.checks, resultOfCheck(ciCheckOf({ ci, headCommit: verification.head }))];
  return { ...result, verification: { ...verification, checks } };
}

export const VERIFICATION_OUTCOMES = ['passed', 'pending', 'not-passed'] as const;

/** Of one with its CI. A check that did not run has not passed, and one that is pending cannot outweigh that. */
export function outcomeOfVerification({ checks }: Verification): (typeof VERIFICATION_OUTCOMES)[number] {
  const open = checks.filter(({ status }) => status !== 'pass' && status !== 'not-applicable');
  if (open.some(({ status }) => status !== 'pending')) return 'not-passed';
  return open.length === 0 && checks.some(({ name }) => name === 'ci') ? 'passed' : 'pending';
}

function resultOfCheck({ name, status, summary }: Check): CheckResult {
  return { name, status: wordFor(CheckStatus, status), summary };
}
