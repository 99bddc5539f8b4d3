import { refuse } from '#domain';
import { channelIdOf } from './channels.js';
import type { Client } from './client.js';
import { enumValue } from './filter.js';
import type { EditWorkflowInput, WorkflowFieldsFragment } from './operations.generated.js';
import type { FormatOptions } from './output.js';
import { repositoryIdsOf } from './repositories.js';
import { teamIdsOf } from './teams.js';

const CHOICES = { yes: true, no: false, any: null, default: null };

export interface WorkflowOptions extends FormatOptions {
  readonly name?: string;
  readonly when?: string[];
  readonly schedule?: string | false;
  readonly timeZone?: string;
  readonly repo?: string[];
  readonly team?: string[];
  readonly severity?: string[];
  readonly kind?: string[];
  readonly kev?: keyof typeof CHOICES;
  readonly separately?: boolean;
  readonly ticket?: string | boolean;
  readonly fix?: boolean;
  readonly hold?: keyof typeof CHOICES;
  readonly notify?: string[] | false;
}

type Change = Omit<EditWorkflowInput, 'id'>;

/** The API replaces a schedule, the filter or a step whole, so what the options leave out comes from `before`. */
export async function changeIn(
  client: Client,
  options: WorkflowOptions,
  before?: WorkflowFieldsFragment,
): Promise<Change> {
  const { name, when, separately, ticket, fix, hold, notify } = options;
  const channelIds = notify && (await Promise.all(notify.map((given) => channelIdOf(client, given))));
  return {
    name,
    events: when?.map(enumValue),
    schedule: scheduleIn(options, before),
    filter: await filterIn(client, options, before),
    separately,
    ticket: ticket === false ? null : ticket === true ? {} : ticket === undefined ? undefined : { tracker: ticket },
    fix: fix === false ? null : hold ? { hold: CHOICES[hold] } : fix && (before?.fix ?? {}),
    notify: channelIds === false ? null : channelIds && { channelIds },
  };
}

function scheduleIn({ schedule, timeZone }: WorkflowOptions, before?: WorkflowFieldsFragment): Change['schedule'] {
  if (schedule === false) return null;
  if (schedule === undefined && timeZone === undefined) return undefined;
  const cron = schedule ?? before?.schedule?.cron;
  if (cron === undefined) throw refuse('INVALID_INPUT', '--time-zone needs a --schedule.');
  return { cron, timeZone: timeZone ?? before?.schedule?.timeZone };
}

async function filterIn(
  client: Client,
  { repo, team, severity, kind, kev }: WorkflowOptions,
  before?: WorkflowFieldsFragment,
): Promise<Change['filter']> {
  const given = Object.entries({
    repositoryIds: await repositoryIdsOf(client, repo),
    teamIds: team && (await teamIdsOf(client, team)),
    severities: severity?.map(enumValue),
    kinds: kind?.map(enumValue),
    kev: kev && CHOICES[kev],
  }).filter(([, value]) => value !== undefined);
  return given.length > 0 ? { ...before?.filter, ...Object.fromEntries(given) } : undefined;
}
