import {
  create,
  type GuardArmed,
  type GuardFired,
  GuardFiredSchema,
  type GuardQuieted,
  GuardQuietedSchema,
  type GuardsReplayed,
  GuardsReplayedSchema,
} from '#events';
import type { Decider } from './decider.js';
import { deriveId } from './ids.js';

/** Its id is the repository's. The guards are by case. */
export const armedGuards: Decider<Readonly<Record<string, GuardArmed>>, GuardArmed, GuardArmed> = {
  aggregate: 'guards',
  initial: {},
  decide: (guard, state) => (state[guard.caseId]?.guardsBlob === guard.guardsBlob ? [] : [guard]),
  evolve: (state, guard) => ({ ...state, [guard.caseId]: guard }),
};

export type GuardPlace = Pick<GuardsReplayed, 'repositoryId' | 'pullRequest' | 'branch'>;

/** What one case's guard found on one commit. It fails by firing. */
export interface GuardResult {
  readonly caseId: string;
  readonly status: 'pass' | 'fail' | 'did-not-run' | 'not-applicable';
  readonly summary: string;
}

export interface GuardWatch {
  readonly latest?: GuardsReplayed;
  readonly recurrences: readonly GuardFired[];
  /** The ids of those whose guard still fires, by case. */
  readonly firing: Readonly<Record<string, string>>;
}

type Replay = GuardPlace &
  Pick<GuardsReplayed, 'commit' | 'push' | 'key' | 'resultsBlob'> & { readonly results: readonly GuardResult[] };

/** A guard that goes on firing is one recurrence, so a dismissal lasts until it has been quiet there. */
export const guardWatch: Decider<GuardWatch, Replay, GuardsReplayed | GuardFired | GuardQuieted> = {
  aggregate: 'guard-watch',
  initial: { recurrences: [], firing: {} },

  decide({ results, ...replay }, state) {
    if (isReplayed(state, replay)) return [];
    const changes = results.flatMap(({ caseId, status, summary }): (GuardFired | GuardQuieted)[] => {
      const known = state.firing[caseId];
      if (known)
        return status === 'pass' ? [create(GuardQuietedSchema, { ...replay, caseId, recurrenceId: known })] : [];
      const recurrenceId = recurrenceIdOf(replay, caseId);
      return status === 'fail' ? [create(GuardFiredSchema, { ...replay, caseId, recurrenceId, summary })] : [];
    });
    const [quiet = 0, fired = 0] = ['pass', 'fail'].map((it) => results.filter(({ status }) => status === it).length);
    const unexamined = results.length - quiet - fired;
    return [...changes, create(GuardsReplayedSchema, { ...replay, quiet, fired, unexamined })];
  },

  evolve(state, event) {
    switch (event.$typeName) {
      case 'suture.guard_watch.v1.GuardsReplayed':
        return { ...state, latest: event };
      case 'suture.guard_watch.v1.GuardFired': {
        const firing = { ...state.firing, [event.caseId]: event.recurrenceId };
        return { ...state, recurrences: [...state.recurrences, event], firing };
      }
      case 'suture.guard_watch.v1.GuardQuieted': {
        const { [event.caseId]: _quiet, ...firing } = state.firing;
        return { ...state, firing };
      }
    }
  },
};

/** Whether the guards have run on that push already, or on a later one. */
export function isReplayed({ latest }: GuardWatch, { push, key }: Pick<Replay, 'push' | 'key'>): boolean {
  return latest !== undefined && (push < latest.push || key === latest.key);
}

export function guardWatchIdOf({ repositoryId, pullRequest, branch }: GuardPlace): string {
  return deriveId('guard-watch', repositoryId, pullRequest, branch);
}

/** That of the recurrence which this run found, if it found one. */
export function recurrenceIdOf(replay: GuardPlace & Pick<Replay, 'key'>, caseId: string): string {
  return deriveId('recurrence', guardWatchIdOf(replay), replay.key, caseId);
}

export function describePlace({ pullRequest, branch }: GuardPlace): string {
  return pullRequest ? `pull request ${pullRequest}` : branch;
}
