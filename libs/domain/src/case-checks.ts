import { type Check, CheckSchema, CheckStatus, create } from '#events';

/** Those that the verifier runs. A case's run asks for them as `wantedChecks`. */
export const LOCAL_CASE_CHECKS = ['build', 'tests', 'regression', 'guard'] as const;
export const CASE_CHECKS = [...LOCAL_CASE_CHECKS, 'ci'] as const;

/** The first, and one retry with the failure attached. */
export const CASE_ATTEMPTS = 2;

/** One result for each name, in order. A check that is missing has failed, and of two results the worse stands. */
export function caseChecksOf(checks: readonly Check[], names: readonly string[] = CASE_CHECKS): Check[] {
  return names.map((name) => {
    const results = checks.filter((check) => check.name === name);
    return (
      results.find(({ status }) => status !== CheckStatus.PASS && status !== CheckStatus.PENDING) ??
      results.find(({ status }) => status === CheckStatus.PENDING) ??
      results[0] ??
      create(CheckSchema, { name, status: CheckStatus.FAIL, summary: `The ${name} check is missing.` })
    );
  });
}

/** The checks that have not passed, a pending one among them. None means five passes. */
export function missesOf(checks: readonly Check[], names: readonly string[] = CASE_CHECKS): Check[] {
  return caseChecksOf(checks, names).filter(({ status }) => status !== CheckStatus.PASS);
}
