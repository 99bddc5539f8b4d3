import { describeFinding, type Evidence, isAnyones, isAskedFor, messageOf, type ProofEvidence } from '#domain';
import { type Check, CheckSchema, CheckStatus, create } from '#events';
import { type Candidate, type Examined, type FixCheck, sumOfTests } from './check.js';
import { CHECKS, COSTLY_CHECKS } from './checks.js';
import { withRegeneratedLockfiles } from './lockfile/regenerated.js';

/** A summary goes into an event, which must stay small. */
const MAX_SUMMARY_LENGTH = 500;

type Result = Examined & Omit<Check, '$typeName'>;

export async function runChecks(
  candidate: Candidate,
): Promise<{ checks: Check[]; evidence: Evidence; testsUsed: Record<string, number> }> {
  const results = await runInTurn(candidate);
  candidate.signal.throwIfAborted();
  return {
    checks: results.map(({ name, status, summary }) =>
      create(CheckSchema, { name, status, summary: summary.slice(0, MAX_SUMMARY_LENGTH).toWellFormed() }),
    ),
    evidence: {
      uncleared: results.flatMap(({ uncleared = [] }) => uncleared),
      introduced: results.flatMap(({ introduced = [] }) => introduced),
      culprits: results.flatMap(({ culprits = [] }) => culprits),
      alsoCleared: results.find(({ alsoCleared }) => alsoCleared)?.alsoCleared,
      ...(results.some(({ name, incomplete }) => name === 'rescan' && incomplete) && { unscanned: true }),
      // The build and the tests object alike to an install that fails.
      problems: [...new Set(results.flatMap(({ problems = [] }) => problems))],
      ...((candidate.brief ?? candidate.request.proposed) && proofIn(results)),
    },
    testsUsed: sumOfTests(results),
  };
}

function proofIn(results: readonly Result[]): ProofEvidence {
  return {
    exhibits: results.flatMap(({ name: check, exhibits = [] }) => exhibits.map((it) => ({ check, ...it }))),
    introducedIn: results.find(({ introducedIn }) => introducedIn)?.introducedIn,
    guards: results.flatMap(({ guards = [] }) => guards),
    unrun: results
      .filter(({ incomplete, status }) => incomplete && status === CheckStatus.DID_NOT_RUN)
      .map(({ summary }) => summary),
  };
}

async function runInTurn(proposed: Candidate): Promise<Result[]> {
  const [scope, ...others] = CHECKS;
  const scoped = await run(scope, proposed);
  const asked = COSTLY_CHECKS.filter(({ name }) => isAskedFor(proposed.request, name));
  const waiting = (check: FixCheck, { name, summary }: Result): Result =>
    didNotRun(check, `It waits for the ${name} check to pass. ${summary}`);
  if (proposed.obstacle) return [scoped, ...[...others, ...asked].map((check) => waiting(check, scoped))];
  // No program is run on a patch that is out of scope.
  const candidate = scoped.status === CheckStatus.PASS ? await withRegeneratedLockfiles(proposed) : proposed;
  const cheap = [scoped, ...(await Promise.all(others.map((check) => run(check, candidate))))];
  // No second attempt follows anyone's pull request, so its one verdict says all that it can.
  const gates = isAnyones(candidate.request) ? [scoped] : cheap;
  const unmet = gates.find(({ status }) => status !== CheckStatus.PASS && status !== CheckStatus.NOT_APPLICABLE);
  const costly = asked.map(async (check) =>
    unmet && (unmet === scoped || !check.runsNoCode?.(candidate)) ? waiting(check, unmet) : run(check, candidate),
  );
  return [...cheap, ...(await Promise.all(costly))];
}

function didNotRun({ name }: FixCheck, why: string): Result {
  return { name, status: CheckStatus.DID_NOT_RUN, summary: `The ${name} check did not run: ${why}` };
}

async function run(check: FixCheck, candidate: Candidate): Promise<Result> {
  const { name } = check;
  const examined = await check
    .examine(candidate)
    .catch((error: unknown): Examined => ({ incomplete: messageOf(error) }));
  if (!examined) return { name, status: CheckStatus.NOT_APPLICABLE, summary: 'The patch has nothing for it to check.' };
  const [first, ...others] = objections(examined);
  if (first !== undefined) {
    const summary = others.length === 0 ? first : `${first} (And ${others.length} more.)`;
    return { ...examined, name, status: CheckStatus.FAIL, summary };
  }
  return examined.incomplete === undefined
    ? {
        ...examined,
        name,
        status: CheckStatus.PASS,
        summary: [examined.passed ?? check.passed, examined.caveat].filter(Boolean).join(' '),
      }
    : { ...examined, ...didNotRun(check, examined.incomplete) };
}

function objections({ uncleared = [], introduced = [], problems = [] }: Examined): string[] {
  return [
    ...problems.map(({ reason }) => reason),
    ...introduced.map((finding) => `The fix brings in ${describeFinding(finding)}.`),
    ...uncleared.map((finding) => `The fix does not clear ${describeFinding(finding)}.`),
  ];
}
