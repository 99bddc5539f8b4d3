import type { MergeObstacle, MergeOutcome, MergeRequest, Standing } from './forge.js';

export interface Declined {
  readonly outcome: MergeObstacle;
  readonly reason: string;
}

export function movedFrom(head: string): Declined {
  return { outcome: 'moved', reason: `Its head is no longer ${head}.` };
}

/**
 * What became of a merge is read from the pull request, as even a request that failed may have taken effect.
 * `ask` resolves to nothing once the forge says that it has merged.
 */
export async function mergeOnForge(
  request: MergeRequest,
  look: () => Promise<Standing | undefined>,
  ask: () => Promise<Declined | undefined>,
): Promise<MergeOutcome> {
  const before = outcomeIn(await look(), request);
  if (before) return before;
  const [answer] = await Promise.allSettled([ask()]);
  const after = outcomeIn(await look(), request);
  if (after?.outcome === 'already-merged' && after.merge.bySuture && after.headCommit === request.head) {
    return { outcome: 'merged', merge: after.merge };
  }
  if (after) return after;
  if (answer.status === 'rejected') throw answer.reason;
  return answer.value ?? { outcome: 'later', reason: 'The forge has accepted the merge, and does not show it yet.' };
}

function outcomeIn(standing: Standing | undefined, { head, base }: MergeRequest): MergeOutcome | undefined {
  if (standing?.merge) return { outcome: 'already-merged', merge: standing.merge, headCommit: standing.headCommit };
  if (standing?.state !== 'open') return { outcome: 'closed', reason: 'The pull request is closed.' };
  if (standing.headCommit !== head) return movedFrom(head);
  if (standing.base !== base) {
    return { outcome: 'retargeted', reason: `The pull request now goes into ${standing.base}, and not into ${base}.` };
  }
  return standing.draft ? { outcome: 'draft', reason: 'The pull request is a draft. Mark it as ready.' } : undefined;
}
