import { isDeepStrictEqual } from 'node:util';
import {
  type CommentTriggerDeleted,
  CommentTriggerDeletedSchema,
  type CommentTriggerSet,
  CommentTriggerSetSchema,
  create,
  type InstallRestored,
  InstallRestoredSchema,
  type OrganisationConfigured,
  OrganisationConfiguredSchema,
} from '#events';
import { authorise } from './authority.js';
import { type CommentTrigger, faultOfTrigger } from './comment-trigger.js';
import { type Decider, type Refusal, refuse } from './decider.js';
import type { Severity } from './finding.js';
import { deriveId } from './ids.js';
import { objectionToResuming, type Reconciliation } from './reconciliation.js';
import { type Chosen, chosenAfter, recordOf, type SettingsChange } from './settings-change.js';

/** An install has one. */
export const ORGANISATION_ID = deriveId('organisation');

export const HOLDS = ['automatic', 'hold', 'binding'] as const;
export const MAX_TEMPLATE_CHARACTERS = 5000;

export interface OrganisationSettings {
  /** While it is, nothing is written to a forge. */
  readonly paused: boolean;
  /** When the last pause ended, or 0. */
  readonly resumedAtMs: number;
  /** When it was last restored from a backup, or 0. */
  readonly restoredAtMs: number;
  /** When that backup was taken. */
  readonly backedUpAtMs: number;
  readonly holds: (typeof HOLDS)[number];
  /** Whether a finding needs a linked ticket to be fixed. */
  readonly requireTicket: boolean;
  /** Whether someone may approve a fix that they asked for. */
  readonly selfApproval: boolean;
  /** What unattended work may spend on a model in a day. */
  readonly dailyBudgetUsd: number;
  readonly template: string;
  readonly footer: boolean;
  /** Never on without the footer. */
  readonly history: boolean;
  readonly dueDays: Readonly<Record<Severity, number>>;
  readonly enabledPatterns: readonly string[];
  readonly commentTriggers: readonly CommentTrigger[];
  /** What repositories inherit, over the built-in defaults. */
  readonly defaults: Chosen;
}

export const DEFAULT_ORGANISATION: OrganisationSettings = {
  paused: false,
  resumedAtMs: 0,
  restoredAtMs: 0,
  backedUpAtMs: 0,
  holds: 'automatic',
  requireTicket: false,
  selfApproval: true,
  dailyBudgetUsd: 10,
  template: '',
  footer: true,
  history: false,
  dueDays: { critical: 7, high: 30, medium: 90, low: 180, unknown: 90 },
  enabledPatterns: [],
  commentTriggers: [],
  defaults: {},
};

export interface OrganisationChange extends Partial<
  Pick<
    OrganisationSettings,
    'paused' | 'holds' | 'requireTicket' | 'selfApproval' | 'template' | 'footer' | 'history' | 'enabledPatterns'
  >
> {
  readonly dailyBudgetUsd?: number;
  readonly dueDays?: Partial<Record<Exclude<Severity, 'unknown'>, number>>;
  /** Each becomes the last pattern, and so wins over the others. */
  readonly addedPatterns?: readonly string[];
  readonly removedPatterns?: readonly string[];
}

type Command =
  | { readonly type: 'Configure'; readonly change: OrganisationChange; readonly reconciliation?: Reconciliation }
  | { readonly type: 'Restore'; readonly sequence: number; readonly backedUpAtMs: number }
  | ({ readonly type: 'ConfigureDefaults' } & SettingsChange)
  | { readonly type: 'AddTrigger'; readonly trigger: CommentTrigger }
  | { readonly type: 'EditTrigger'; readonly id: string; readonly change: Partial<Omit<CommentTrigger, 'id'>> }
  | { readonly type: 'DeleteTrigger'; readonly id: string };

export type OrganisationEvent = OrganisationConfigured | CommentTriggerSet | CommentTriggerDeleted | InstallRestored;

export const MAX_PATTERNS = 200;

export const organisation: Decider<OrganisationSettings, Command, OrganisationEvent> = {
  aggregate: 'organisation',
  initial: DEFAULT_ORGANISATION,

  decide(command, state, { actor, nowMs }) {
    if (command.type === 'Configure') {
      // It binds administrators, so it is not theirs to lift.
      const needsOwner = (command.change.selfApproval ?? state.selfApproval) !== state.selfApproval;
      if (needsOwner && authorise(actor, 'manage-members', null)) {
        return refuse('FORBIDDEN', "Only an owner may change whether one's own request can be approved.");
      }
      const endsRestore = command.change.paused === false && isPausedSinceRestore(state);
      return (endsRestore && objectionToResuming(command.reconciliation)) || configure(state, command.change, nowMs);
    }
    if (command.type === 'Restore') {
      const { sequence, backedUpAtMs } = command;
      // A clock that is behind the first install's must not skip the comparison with the forges.
      const atMs = Math.max(nowMs, state.resumedAtMs + 1, state.restoredAtMs + 1);
      return [
        create(OrganisationConfiguredSchema, { paused: true }),
        create(InstallRestoredSchema, { sequence, backedUpAtMs, atMs }),
      ];
    }
    if (command.type === 'ConfigureDefaults') {
      const defaults = recordOf(state.defaults, command);
      return defaults ? [create(OrganisationConfiguredSchema, { defaults })] : [];
    }
    if (command.type === 'AddTrigger') return setTrigger(state, command.trigger);
    const known = state.commentTriggers.find(({ id }) => id === command.id);
    if (!known) return refuse('NOT_FOUND', 'There is no such comment trigger. `suture triggers list` shows them.');
    if (command.type === 'DeleteTrigger') return [create(CommentTriggerDeletedSchema, { id: known.id })];
    const edited = { ...known, ...given(command.change) };
    return isDeepStrictEqual(edited, known) ? [] : setTrigger(state, edited);
  },

  evolve(state, event) {
    const { commentTriggers } = state;
    switch (event.$typeName) {
      case 'suture.organisation.v1.OrganisationConfigured': {
        const { paused, resumedAtMs, requireTicket, selfApproval, template, footer, history } = event;
        const holds = HOLDS.find((each) => each === event.holds);
        const dueDays = { ...state.dueDays, ...event.dueDays };
        return {
          ...state,
          ...given({ paused, resumedAtMs, holds, requireTicket, selfApproval, template, footer, history }),
          dailyBudgetUsd: event.dailyBudgetUsd ?? state.dailyBudgetUsd,
          dueDays: { ...dueDays, unknown: dueDays.medium },
          enabledPatterns: event.enabledPatterns?.items ?? state.enabledPatterns,
          defaults: event.defaults ? chosenAfter(state.defaults, event.defaults) : state.defaults,
        };
      }
      case 'suture.organisation.v1.CommentTriggerSet': {
        const { id, kind, text, enabled } = event;
        const trigger = { id, kind: kind as CommentTrigger['kind'], text, enabled };
        const at = commentTriggers.findIndex((each) => each.id === id);
        return {
          ...state,
          commentTriggers: at < 0 ? [...commentTriggers, trigger] : commentTriggers.with(at, trigger),
        };
      }
      case 'suture.organisation.v1.InstallRestored':
        return { ...state, restoredAtMs: event.atMs, backedUpAtMs: event.backedUpAtMs };
      case 'suture.organisation.v1.CommentTriggerDeleted':
        return { ...state, commentTriggers: commentTriggers.filter(({ id }) => id !== event.id) };
    }
  },
};

export function isPausedSinceRestore({ restoredAtMs, resumedAtMs }: OrganisationSettings): boolean {
  return restoredAtMs > resumedAtMs;
}

function configure(
  state: OrganisationSettings,
  change: OrganisationChange,
  nowMs: number,
): OrganisationConfigured[] | Refusal {
  const footer = change.footer ?? state.footer;
  if (change.history && !footer) return refuse('INVALID_INPUT', 'The history needs the footer. Turn that on too.');
  const template = (change.template ?? state.template).replaceAll(/\r\n?/g, '\n').trim();
  const characters = Array.from(template).length;
  if (characters > MAX_TEMPLATE_CHARACTERS) {
    const limit = MAX_TEMPLATE_CHARACTERS.toLocaleString('en');
    return refuse(
      'INVALID_INPUT',
      `The template has ${characters.toLocaleString('en')} characters, and may have ${limit}.`,
    );
  }
  const patterns = patternsAfter(state.enabledPatterns, change);
  if (!Array.isArray(patterns)) return patterns;

  const { paused, holds, requireTicket, selfApproval } = change;
  const history = footer && (change.history ?? state.history);
  const changed = differing({ paused, holds, requireTicket, selfApproval, template, footer, history }, state);
  const event = create(OrganisationConfiguredSchema, {
    ...changed,
    ...differing({ dailyBudgetUsd: change.dailyBudgetUsd }, state),
    resumedAtMs: changed.paused === false ? nowMs : undefined,
    dueDays: differing(change.dueDays ?? {}, state.dueDays),
    enabledPatterns: isDeepStrictEqual(patterns, state.enabledPatterns)
      ? undefined
      : { items: patterns, replaced: [...state.enabledPatterns] },
  });
  return isDeepStrictEqual(event, create(OrganisationConfiguredSchema)) ? [] : [event];
}

function patternsAfter(current: readonly string[], change: OrganisationChange): string[] | Refusal {
  const lower = (patterns?: readonly string[]): string[] => (patterns ?? []).map((each) => each.toLowerCase());
  const [before, removed] = [lower(change.enabledPatterns ?? current), lower(change.removedPatterns)];
  const unknown = removed.find((each) => !before.includes(each));
  if (unknown) return refuse('NOT_FOUND', `There is no pattern ${unknown}. \`suture settings show\` lists them.`);
  const all = [...before.filter((each) => !removed.includes(each)), ...lower(change.addedPatterns)];
  const globOf = (pattern: string): string => pattern.replace(/^!/, '');
  const patterns = all.filter((each, index) => all.findLastIndex((other) => globOf(other) === globOf(each)) === index);
  if (patterns.length <= MAX_PATTERNS) return patterns;
  return refuse('INVALID_INPUT', `There may be ${MAX_PATTERNS} patterns. Remove some, or use a wider one.`);
}

function setTrigger({ commentTriggers }: OrganisationSettings, rule: CommentTrigger): CommentTriggerSet[] | Refusal {
  const trimmed = rule.text.trim();
  const trigger = { ...rule, text: rule.kind === 'user' ? trimmed.replace(/^@/, '') : trimmed };
  const others = commentTriggers.filter(({ id }) => id !== trigger.id);
  return faultOfTrigger(trigger, others) ?? [create(CommentTriggerSetSchema, trigger)];
}

/** GraphQL may say null for what is left out. */
function given<Values extends object>(values: Values): Partial<Values> {
  return differing(values, {});
}

function differing<Values extends object>(values: Values, current: Partial<NoInfer<Values>>): Partial<Values> {
  const differs = ([name, value]: [string, unknown]): boolean =>
    value !== undefined && value !== null && value !== current[name as keyof Values];
  return Object.fromEntries(Object.entries(values).filter(differs)) as Partial<Values>;
}
