import { type Refusal, refuse } from '../decider.js';

/** The gate says these two of a merge that is not ready yet. */
export const CI_PENDING = 'CI_PENDING';
export const NOT_CHECKED = 'NOT_CHECKED';

/** These two leave a fix to a person, with nothing amiss. */
export const NOT_AUTO = 'NOT_AUTO';
export const AUTO_LIMIT = 'AUTO_LIMIT';

export const CHECKS_FAILED = 'CHECKS_FAILED';
export const CALLED_OFF = 'CALLED_OFF';

export function branchMoved(): Refusal {
  return refuse(
    'BRANCH_MOVED',
    "The pull request's head is no longer the one that was checked. `suture cases verify` checks the new one.",
  );
}

export function mergeUnderWay(): Refusal {
  return refuse('MERGE_UNDER_WAY', 'Suture is merging this fix. `suture cases show` says how that ends.');
}

export function mergedByHand(): Refusal {
  return refuse('MERGED_BY_HAND', 'The pull request was merged on the forge before Suture could merge it.');
}
