import type { Registries } from '#dependencies';
import type { Brief, Evidence, Exhibit, Finding, Patch, Problem, Proof } from '#domain';
import type { RunRequest } from '#events';
import type { Baseline, Survey } from '#scanners';
import type { History } from '#workspace';

/** A fixer's patch and claims, neither of them trusted, with the verifier's own means to check them. */
export interface Candidate extends Survey {
  readonly patch: Patch;
  /** The findings that the run may attempt, and that the patch is said to clear. */
  readonly claimed: readonly Finding[];
  /** How many claims name no such finding. */
  readonly strayClaims: number;
  readonly baseline: Baseline;
  readonly registries: Registries;
  readonly request: Pick<
    RunRequest,
    'runId' | 'commit' | 'requiredChecks' | 'wantedChecks' | 'recipe' | 'revision' | 'proposed'
  >;
  /** Why there is no patch to check, as when a pull request conflicts with its target. */
  readonly obstacle?: Problem;
  /** The lockfiles that the patch left to be regenerated, and that could not be. */
  readonly unregenerated?: readonly Problem[];
  /** Set for the fix of a case, as are the three below. */
  readonly brief?: Brief;
  /** The fixer's, and no more trusted than its patch. */
  readonly proof?: Proof;
  /** All that the run's scan reported. */
  readonly found?: readonly Finding[];
  /** Fetches the past of the tree's commit. */
  readonly history?: () => Promise<History>;
}

export interface Examined extends Partial<Omit<Evidence, 'exhibits'>> {
  readonly exhibits?: readonly Omit<Exhibit, 'check'>[];
  /** What this pass means, where the check has more than one way to pass. */
  readonly passed?: string;
  /** Why the check could not be finished. */
  readonly incomplete?: string;
  /** What a pass leaves unexamined, said after it. */
  readonly caveat?: string;
  readonly testsUsed?: Readonly<Record<string, number>>;
}

/** A check passes by finding no evidence against the fix. One that throws did not run. */
export interface FixCheck {
  readonly name: string;
  /** What a pass means, in one sentence. */
  readonly passed: string;
  /** For a costly check: whether it can run, and say more, beside others that have failed. */
  runsNoCode?(candidate: Candidate): boolean;
  /** Undefined when the patch has nothing of the kind that it checks. */
  examine(candidate: Candidate): Promise<Examined | undefined>;
}

export function historyOf({ history }: Candidate): Promise<History> {
  return history?.() ?? Promise.reject(new Error("The repository's history is not at hand."));
}

export function sumOfTests(results: readonly Pick<Examined, 'testsUsed'>[]): Record<string, number> {
  const sums = new Map<string, number>();
  for (const [scanner, tests] of results.flatMap(({ testsUsed = {} }) => Object.entries(testsUsed))) {
    sums.set(scanner, (sums.get(scanner) ?? 0) + tests);
  }
  return Object.fromEntries(sums);
}
