import {
  type BranchFaultChanged,
  BranchFaultChangedSchema,
  type BranchMoved,
  BranchMovedSchema,
  create,
} from '#events';
import { type Decider, type Refusal, refuse } from './decider.js';

export interface BranchHeadState {
  /** The last that was read. Undefined before that, and once the branch has been deleted. */
  readonly commit?: string;
  readonly firstCommit?: string;
  readonly push: number;
  /** Why the latest look found no head. */
  readonly fault?: string;
}

/** What one look at the forge found: a head, no such branch, or no answer. */
export type BranchReading = { readonly commit: string | undefined } | { readonly fault: string };

interface Command {
  readonly repositoryId: string;
  readonly branch: string;
  readonly reading: BranchReading;
  /** The state's, from before the forge was asked. */
  readonly afterPush: number;
}

export const branchHead: Decider<BranchHeadState, Command, BranchMoved | BranchFaultChanged> = {
  aggregate: 'branch-head',
  initial: { push: 0 },

  decide({ repositoryId, branch, reading, afterPush }, state) {
    // Another reading was recorded meanwhile, and either may be the newer.
    if (afterPush !== state.push) return [];
    // A forge that does not answer says nothing of where the branch is.
    const commit = 'commit' in reading ? reading.commit : state.commit;
    const fault = 'fault' in reading ? reading.fault : commit ? undefined : noSuchBranch(branch).message;
    const moved = create(BranchMovedSchema, { repositoryId, branch, commit, push: state.push + 1 });
    return [
      ...(commit === state.commit ? [] : [moved]),
      ...(gistOf(fault) === gistOf(state.fault)
        ? []
        : [create(BranchFaultChangedSchema, { repositoryId, branch, fault })]),
    ];
  },

  evolve: (state, event) =>
    event.$typeName === 'suture.branch_head.v1.BranchMoved'
      ? {
          ...state,
          commit: event.commit || undefined,
          firstCommit: state.firstCommit ?? event.commit,
          push: event.push,
        }
      : { ...state, fault: event.fault || undefined },
};

export function noSuchBranch(branch: string): Refusal {
  return refuse('NOT_FOUND', `The repository has no branch named ${branch}.`);
}

/** A port or a duration that differs at each look does not make another fault. */
function gistOf(fault: string | undefined): string | undefined {
  return fault?.replace(/\d+/g, '0');
}
