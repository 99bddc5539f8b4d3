import { isDeepStrictEqual } from 'node:util';
import {
  type AutoRemediationSwitched,
  AutoRemediationSwitchedSchema,
  type CasePolicyConfigured,
  CasePolicyConfiguredSchema,
  type ClassDropped,
  ClassDroppedSchema,
  create,
  type RepositoryNarrowed,
  RepositoryNarrowedSchema,
} from '#events';
import { type Decider, type Refusal, refuse } from '../decider.js';
import type { States } from '../effective-settings.js';
import { type Severity, severityNamed } from '../finding.js';
import { deriveId } from '../ids.js';
import {
  type CasePolicy,
  type CaseSettings,
  DEFAULT_CASE_SETTINGS,
  type FixClass,
  isAtLeast,
  type Level,
  type Narrowing,
} from './policy.js';

/** An install has one. */
export const CASE_POLICY_ID = deriveId('case-policy');

const REMEMBERED_DROPS = 200;

export interface CasePolicyChange extends Partial<CaseSettings> {
  readonly levels?: readonly { readonly fixClass: FixClass; readonly level: Level }[];
}

interface NarrowingChange {
  readonly repositoryId: string;
  readonly floor?: Severity | null;
  readonly capPercent?: number | null;
  readonly watchOnly?: boolean | null;
}

type Command =
  | { readonly type: 'Configure'; readonly change: CasePolicyChange }
  /** What is left out stays as it is, and null takes a value away. */
  | { readonly type: 'Narrow'; readonly change: NarrowingChange }
  | { readonly type: 'Switch'; readonly on: boolean }
  | ({ readonly type: 'Drop'; readonly fixClass: FixClass } & Pick<ClassDropped, 'caseId' | 'cause' | 'causeId'>);

export type CasePolicyEvent = CasePolicyConfigured | RepositoryNarrowed | AutoRemediationSwitched | ClassDropped;

export const casePolicy: Decider<CasePolicy, Command, CasePolicyEvent> = {
  aggregate: 'case-policy',
  initial: { ...DEFAULT_CASE_SETTINGS, version: 0, levels: {}, narrowings: {}, dropCauseIds: [] },

  decide(command, state, { actor, nowMs }) {
    switch (command.type) {
      case 'Configure':
        return configure(state, command.change);
      case 'Narrow':
        return narrow(state, command.change);
      case 'Switch':
        return command.on === (state.autoRemediation?.on ?? false)
          ? []
          : [create(AutoRemediationSwitchedSchema, { on: command.on, by: actor.name, atMs: nowMs })];
      case 'Drop': {
        const { fixClass, caseId, cause, causeId } = command;
        const isDue = state.levels[fixClass] === 'auto' && !state.dropCauseIds.includes(causeId);
        return isDue ? [create(ClassDroppedSchema, { fixClass, caseId, cause, causeId })] : [];
      }
    }
  },

  evolve: (state, event) => ({ ...state, ...changeBy(event, state), version: state.version + 1 }),
};

export function readCasePolicy(log: States): Promise<CasePolicy> {
  return log.read(casePolicy, CASE_POLICY_ID);
}

function changeBy(event: CasePolicyEvent, { levels, narrowings, dropCauseIds }: CasePolicy): Partial<CasePolicy> {
  switch (event.$typeName) {
    case 'suture.case_policy.v1.CasePolicyConfigured':
      return { ...settingsIn(event), levels: { ...levels, ...event.levels } };
    case 'suture.case_policy.v1.RepositoryNarrowed': {
      const { [event.repositoryId]: _before, ...others } = narrowings;
      const own = narrowingIn(event);
      return { narrowings: own ? { ...others, [event.repositoryId]: own } : others };
    }
    case 'suture.case_policy.v1.AutoRemediationSwitched': {
      const { on, by, atMs } = event;
      const kept = Object.entries(levels).filter(([, level]) => on || level !== 'auto');
      return { autoRemediation: { on, by, atMs }, levels: Object.fromEntries(kept) };
    }
    case 'suture.case_policy.v1.ClassDropped':
      return {
        levels: { ...levels, [event.fixClass]: 'build' },
        dropCauseIds: [...dropCauseIds, event.causeId].slice(-REMEMBERED_DROPS),
      };
  }
}

function configure(state: CasePolicy, change: CasePolicyChange): CasePolicyConfigured[] {
  const settings = Object.entries(settingsIn(change)).filter(([name, value]) => value !== Reflect.get(state, name));
  const levels = [...new Map((change.levels ?? []).map(({ fixClass, level }) => [fixClass, level]))].filter(
    ([fixClass, level]) => level !== (state.levels[fixClass] ?? 'build'),
  );
  if (settings.length + levels.length === 0) return [];
  return [create(CasePolicyConfiguredSchema, { ...Object.fromEntries(settings), levels: Object.fromEntries(levels) })];
}

function narrow(state: CasePolicy, change: NarrowingChange): RepositoryNarrowed[] | Refusal {
  const before = state.narrowings[change.repositoryId];
  if (change.floor && change.floor !== before?.floor && !isAtLeast(change.floor, state.floor)) {
    return refuse('WOULD_LOOSEN', `A repository's floor may not be below the organisation's, which is ${state.floor}.`);
  }
  const {
    repositoryId,
    floor = before?.floor,
    capPercent = before?.capPercent,
    watchOnly = before?.watchOnly,
  } = change;
  const event = create(RepositoryNarrowedSchema, {
    repositoryId,
    floor: floor ?? undefined,
    capPercent: capPercent === 100 ? undefined : (capPercent ?? undefined),
    watchOnly: watchOnly ?? false,
  });
  return isDeepStrictEqual(narrowingIn(event), before) ? [] : [event];
}

function narrowingIn({ floor, capPercent, watchOnly }: RepositoryNarrowed): Narrowing | undefined {
  if (floor === undefined && capPercent === undefined && !watchOnly) return undefined;
  return { ...(floor && { floor: severityNamed(floor) }), ...(capPercent !== undefined && { capPercent }), watchOnly };
}

/** GraphQL may say null for what is left out. */
function settingsIn(values: object): Partial<CaseSettings> {
  const isGiven = ([name, value]: [string, unknown]): boolean =>
    Object.hasOwn(DEFAULT_CASE_SETTINGS, name) && value !== undefined && value !== null;
  return Object.fromEntries(Object.entries(values).filter(isGiven));
}
