import {
  type AutoMergeCounted,
  AutoMergeCountedSchema,
  type AutoMergeUncounted,
  AutoMergeUncountedSchema,
  create,
} from '#events';
import { dayOf } from '../budget.js';
import type { Decider } from '../decider.js';
import { deriveId } from '../ids.js';

type Command = { readonly mergeId: string } & (
  { readonly type: 'Count'; readonly limit: number } | { readonly type: 'Uncount' }
);

/** One for each day, so that the limit holds however many merge at once. Its state is the merges that have a place. */
export const autoMerges: Decider<readonly string[], Command, AutoMergeCounted | AutoMergeUncounted> = {
  aggregate: 'auto-merges',
  initial: [],

  decide(command, ids) {
    const { mergeId } = command;
    if (command.type === 'Uncount') return ids.includes(mergeId) ? [create(AutoMergeUncountedSchema, { mergeId })] : [];
    return ids.includes(mergeId) || ids.length >= command.limit ? [] : [create(AutoMergeCountedSchema, { mergeId })];
  },

  evolve: (ids, { $typeName, mergeId }) =>
    $typeName === 'suture.merge.v1.AutoMergeCounted' ? [...ids, mergeId] : ids.filter((id) => id !== mergeId),
};

export function autoMergesIdAt(nowMs: number): string {
  return deriveId('auto-merges', dayOf(nowMs));
}
