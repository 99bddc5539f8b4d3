import type { RunRequest } from '#events';
import {
  type Finding,
  isDependencyFinding,
  isSourceFinding,
  type PackageVersion,
  type SourceFinding,
} from './finding.js';
import { couldNotFix, type Evidence, type Fix, type LeftFinding } from './fix.js';
import { ATTEMPT_LIMIT_MINUTES } from './limits.js';

export const EMPTY_FIX: Fix = { patch: [], claims: [], upgrades: [], left: [], warnings: [], failure: null };

const ONLY_PART =
  'One of several fixes broke the build or the tests, so only some of them were tried again. Ask again.';

export interface AttemptBrief {
  /** Those with a known fix that has not been refuted. */
  readonly findings: readonly Finding[];
  readonly forAgent: readonly SourceFinding[];
  readonly avoid: readonly PackageVersion[];
  readonly givenUp: readonly LeftFinding[];
}

/** What the next attempt does differently, so that one bad change does not sink the rest. */
export function briefAttempt(
  findings: readonly Finding[],
  refutations: readonly Evidence[],
  { model, maxAttempts }: Pick<RunRequest, 'model' | 'maxAttempts'>,
): AttemptBrief {
  const units = separableIn(findings, model !== undefined);
  const { broken = [], other = [] } = Object.groupBy(refutations, ({ problems }) =>
    units.length > 1 && problems.some(({ output }) => output !== undefined) ? 'broken' : 'other',
  );
  const untried = new Set(allButOnePart(units, broken.length).flat());
  const spent = new Set(other.flatMap((evidence) => suspectsOf(evidence, findings)));
  // The last attempt must not stake what would pass on what has failed before.
  const mayRetry = refutations.length + 1 < maxAttempts || findings.every(({ id }) => spent.has(id));
  const {
    known = [],
    agent = [],
    none = [],
  } = Object.groupBy(findings, (finding) => {
    const isSource = isSourceFinding(finding);
    if (untried.has(finding)) return 'none';
    if (!spent.has(finding.id)) return isSource && finding.edits.length === 0 ? 'agent' : 'known';
    return isSource && model && mayRetry ? 'agent' : 'none';
  });
  const atFault = refutations
    .flatMap(({ introduced, problems }) => [...introduced, ...problems])
    .flatMap((objection) => objection.package ?? []);
  return {
    findings: known,
    forAgent: agent.filter(isSourceFinding),
    avoid: [...new Map(atFault.map((at) => [JSON.stringify([at.ecosystem, at.name, at.version]), at])).values()],
    givenUp: none.map((it) =>
      couldNotFix(it.id, 'attempts-ran-out', untried.has(it) ? ONLY_PART : 'There is no other change to try.'),
    ),
  };
}

/** The known fixes that can be made without each other. With a model, an upgrade that breaks a build is the agent's. */
function separableIn(findings: readonly Finding[], hasModel: boolean): Finding[][] {
  const packages = Map.groupBy(hasModel ? [] : findings.filter(isDependencyFinding), (it) => it.package.name);
  const codemods = findings.filter((finding) => isSourceFinding(finding) && finding.edits.length > 0);
  return [...packages.values(), ...codemods.map((finding) => [finding])];
}

/** A failed build names no fix, so attempts take each half of them, then each quarter, until some pass. */
function allButOnePart<Unit>(units: readonly Unit[], failures: number): Unit[] {
  const parts = 2 ** Math.floor(Math.log2(failures + 1));
  const size = Math.ceil(units.length / parts);
  return units.toSpliced((failures + 1 - parts) * size, size);
}

/** A fault that is pinned on no finding falls on the code fixes that could have caused it. */
function suspectsOf(evidence: Evidence, findings: readonly Finding[]): string[] {
  const blamed = blamedIn(evidence);
  if (blamed.length > 0 || evidence.problems.length === 0) return blamed;
  const sources = findings.filter(isSourceFinding);
  const inFile = sources.filter((finding) => evidence.problems.some(({ file }) => file === finding.file));
  return (inFile.length > 0 ? inFile : sources).map(({ id }) => id);
}

/** The answer to an attempt that would start too late, if this one would. */
export function tooLate({ attemptsUntilMs }: RunRequest, findings: readonly Finding[], nowMs: number): Fix | undefined {
  if (attemptsUntilMs === 0 || nowMs < attemptsUntilMs) return undefined;
  const reason = `None starts more than ${ATTEMPT_LIMIT_MINUTES} minutes after the request.`;
  return { ...EMPTY_FIX, left: findings.map(({ id }) => couldNotFix(id, 'attempts-ran-out', reason)) };
}

/** Each refutation of a combination takes out one fix: the last that it points to, or else the last of all. */
export function fixesToCombine(
  fixes: readonly Fix[],
  refutations: readonly Evidence[],
): { kept: Fix[]; dropped: Fix[] } {
  const kept = [...fixes];
  const dropped = refutations.flatMap((evidence) => {
    const blamed = new Set(blamedIn(evidence));
    const files = new Set([...evidence.introduced, ...evidence.problems].map(({ file }) => file));
    const isSuspect = ({ claims, patch }: Fix): boolean =>
      claims.some((id) => blamed.has(id)) || patch.some(({ path }) => files.has(path));
    return kept.splice(kept.findLastIndex(isSuspect), 1);
  });
  return { kept, dropped };
}

/** What remains of a fix that passed alone, and cannot go with the others. */
export function leftOut({ claims }: Fix): Fix {
  const reason = "Its fix passed alone, but not together with the run's other fixes. Ask again for it.";
  return { ...EMPTY_FIX, left: claims.map((id) => couldNotFix(id, 'attempts-ran-out', reason)) };
}

/** Whether two fixes, each made from the original tree, change one file in different ways. */
export function clash(one: Fix, other: Fix): boolean {
  const contents = new Map(one.patch.map(({ path, content }) => [path, content]));
  return other.patch.some(({ path, content }) => (contents.get(path) ?? content) !== content);
}

/** The later fix does not clash with the earlier, or was made on top of it. */
export function joinFixes(earlier: Fix, later: Fix): Fix {
  const changes = new Map(earlier.patch.map((change) => [change.path, change]));
  for (const change of later.patch)
    changes.set(change.path, { ...(changes.get(change.path) ?? change), content: change.content });
  return {
    patch: [...changes.values()],
    claims: [...earlier.claims, ...later.claims],
    upgrades: [...earlier.upgrades, ...later.upgrades],
    left: [...earlier.left, ...later.left],
    warnings: [...earlier.warnings, ...later.warnings],
    failure: earlier.failure ?? later.failure,
    ...((later.proof ?? earlier.proof) && { proof: later.proof ?? earlier.proof }),
  };
}

function blamedIn({ uncleared, culprits }: Evidence): string[] {
  return [...uncleared.map(({ id }) => id), ...culprits];
}
