import { branchMoved, type MergePorts, mergedByHand, refuse } from '#domain';
import type { MergeOutcome } from '#forge';

const CODES = {
  retargeted: 'TARGET_CHANGED',
  closed: 'PULL_REQUEST_CLOSED',
  draft: 'DRAFT',
  conflict: 'CONFLICT',
  protected: 'BRANCH_PROTECTED',
} as const;

/** Throws the refusal that the forge's answer comes to, if it did not merge that head for Suture. */
export function mergedIn(result: MergeOutcome, head: string): Awaited<ReturnType<MergePorts['merge']>> {
  switch (result.outcome) {
    case 'merged':
      return result.merge;
    case 'already-merged':
      if (result.merge.bySuture && result.headCommit === head) return result.merge;
      throw mergedByHand();
    case 'later':
      return 'later';
    case 'moved':
      throw branchMoved();
    default:
      throw refuse(CODES[result.outcome], result.reason);
  }
}
