import type { GuardHit, ProofEvidence } from '#domain';
import type { History } from '#workspace';

/** Enough for 1,024 commits after the blamed one. */
const MAX_BISECTIONS = 10;

/** Whether a commit has the fault. `unknown` is for one on which that cannot be told. */
export interface Probed {
  readonly fault: 'present' | 'absent' | 'unknown';
}

type Introduction<Result> = NonNullable<ProofEvidence['introducedIn']> & { readonly probed: Result };

/**
 * The commit that wrote the faulty lines. If it does not show the fault, they became one later, and that commit is
 * found by bisection. The head is known to show it.
 */
export async function introducingCommit<Result extends Probed>(
  history: History,
  hits: readonly [GuardHit, ...GuardHit[]],
  onHead: Result,
  probe: (commit: string) => Promise<Result>,
): Promise<Introduction<Result>> {
  const { file } = hits[0];
  const blamed = await history.blame(
    file,
    hits.filter((hit) => hit.file === file),
  );
  const probed = blamed === history.head ? onHead : await probe(blamed);
  if (probed.fault !== 'absent') return { commit: blamed, foundBy: 'blame', probed };

  let suspects = await history.since(blamed);
  if (suspects.length > 2 ** MAX_BISECTIONS) {
    throw new Error(`The fault came in one of the ${suspects.length} commits since ${blamed}: too many to bisect.`);
  }
  let found = { commit: history.head, probed: onHead };
  suspects = suspects.slice(0, -1);
  for (let commit; (commit = suspects[suspects.length >> 1]);) {
    const result = await probe(commit);
    const isFaulty = result.fault === 'present';
    if (isFaulty) found = { commit, probed: result };
    suspects = isFaulty ? suspects.slice(0, suspects.length >> 1) : suspects.slice((suspects.length >> 1) + 1);
  }
  return { ...found, foundBy: 'bisection' };
}
