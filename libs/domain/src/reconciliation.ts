import { isDeepStrictEqual } from 'node:util';
import { create, type ForgesCompared, ForgesComparedSchema } from '#events';
import { type Decider, type Refusal, refuse } from './decider.js';
import { deriveId } from './ids.js';

const MAX_OBSTACLES = 200;
const MAX_PROBLEM_CHARACTERS = 2000;
const OBSTACLES_SHOWN = 10;

export interface Obstacle {
  readonly repositoryId: string;
  readonly problem: string;
}

/** Undefined until the forges have been read once. */
export type Reconciliation = ForgesCompared | undefined;

export function reconciliationIdOf(restoredAtMs: number): string {
  return deriveId('reconciliation', restoredAtMs);
}

export const reconciliation: Decider<Reconciliation, readonly Obstacle[], ForgesCompared> = {
  aggregate: 'reconciliation',
  initial: undefined,

  decide(all, state) {
    const obstacles = all
      .slice(0, MAX_OBSTACLES)
      .map(({ repositoryId, problem }) => ({ repositoryId, problem: problem.slice(0, MAX_PROBLEM_CHARACTERS) }));
    const event = create(ForgesComparedSchema, { obstacles });
    return isDeepStrictEqual(event, state) ? [] : [event];
  },

  evolve: (_state, event) => event,
};

export function objectionToResuming(state: Reconciliation): Refusal | undefined {
  const restored = 'This install was restored from a backup';
  if (!state) return refuse('NOT_RECONCILED', `${restored}, and is still reading its forges. Try again in a moment.`);
  if (state.obstacles.length === 0) return undefined;
  const lines = state.obstacles.slice(0, OBSTACLES_SHOWN).map(({ problem }) => `\n- ${problem}`);
  const more = state.obstacles.length > OBSTACLES_SHOWN ? '\n- and more' : '';
  return refuse(
    'NOT_RECONCILED',
    `${restored}, and is not yet level with its forges. Settle these, or turn their repositories off:${lines.join('')}${more}`,
  );
}
