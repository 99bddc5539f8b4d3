import type { Guard, GuardHit, TextGuard } from './guard.js';

/** What an agent offers as proof of its fix. The verifier believes none of it. */
export interface Proof {
  /** The message with which the brief's regression test fails while the fault is there. */
  readonly failure: string | null;
  /** For a fault that has no finding. A finding's guard is derived from it. */
  readonly guard: TextGuard | null;
}

/** One thing that a check ran or looked at, and what came of it. */
export interface Exhibit {
  readonly check: string;
  /** As `The test on the introducing commit`. */
  readonly title: string;
  /** Set where it was made on a commit as it stands. */
  readonly commit?: string;
  /** The end of a log, or the matches, one a line. */
  readonly text: string;
}

/** What the checks of a case add to a verdict's evidence. */
export interface ProofEvidence {
  readonly exhibits?: readonly Exhibit[];
  readonly introducedIn?: { readonly commit: string; readonly foundBy: 'blame' | 'bisection' };
  /** Those that the verifier replayed. */
  readonly guards?: readonly Guard[];
  /** Why each check that did not run did not. */
  readonly unrun?: readonly string[];
}

export function describeHits(hits: readonly GuardHit[]): string {
  return hits.map(({ file, line, what }) => `${file}:${line} ${what}`).join('\n') || 'Nothing.';
}
