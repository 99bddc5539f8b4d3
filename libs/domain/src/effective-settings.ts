import type { Message, OrganisationConfigured } from '#events';
import type { Decider } from './decider.js';
import { matchesPatterns } from './name-patterns.js';
import { organisation, ORGANISATION_ID, type OrganisationSettings } from './organisation.js';
import { type Connection, repository, type RepositoryState } from './repository.js';
import { chosenAfter } from './settings-change.js';
import { DEFAULT_SETTINGS, type RepositorySettings } from './settings.js';

export interface States {
  read<State, Event extends Message>(decider: Decider<State, never, Event>, id: string): Promise<State>;
}

/** What the merge needs of a repository, which its aggregate and its row both have. */
interface Own extends Pick<RepositoryState, 'chosen'> {
  readonly connection?: Pick<Connection, 'name' | 'archived' | 'gone'>;
}

export interface EffectiveSettings {
  readonly connection?: Connection;
  readonly settings: RepositorySettings;
  readonly organisation: OrganisationSettings;
}

/** The one merge: a repository's own values, over the organisation's defaults, over the built-in ones. */
export function settingsOf(own: Own, shared: OrganisationSettings): RepositorySettings {
  return { ...defaultsOf(shared), ...own.chosen, enabled: isEnabled(own, shared.enabledPatterns) };
}

export function defaultsOf({ defaults }: OrganisationSettings): RepositorySettings {
  return { ...DEFAULT_SETTINGS, ...defaults };
}

export function readOrganisation(log: States): Promise<OrganisationSettings> {
  return log.read(organisation, ORGANISATION_ID);
}

export async function readSettings(log: States, repositoryId: string): Promise<EffectiveSettings> {
  const [own, shared] = await Promise.all([log.read(repository, repositoryId), readOrganisation(log)]);
  return { connection: own.connection, settings: settingsOf(own, shared), organisation: shared };
}

/** The default branch first. */
export function trackedBranchesOf(
  { defaultBranch }: Pick<Connection, 'defaultBranch'>,
  { trackedBranches }: Pick<RepositorySettings, 'trackedBranches'>,
): string[] {
  return [...new Set([defaultBranch, ...trackedBranches])];
}

/** Whether the change turns the repository on or off, or, as it is on, gives it another value or lets it write again. */
export function reaches(change: OrganisationConfigured, own: Own, shared: OrganisationSettings): boolean {
  const { enabledPatterns: patterns, defaults } = change;
  if (patterns && isEnabled(own, patterns.replaced) !== isEnabled(own, patterns.items)) return true;
  const names = defaults ? [...Object.keys(chosenAfter({}, defaults)), ...defaults.dropped] : [];
  const matters = change.paused === false || names.some((name) => !(name in own.chosen));
  return matters && isEnabled(own, shared.enabledPatterns);
}

function isEnabled({ connection, chosen }: Own, patterns: readonly string[]): boolean {
  if (!connection || connection.archived || connection.gone) return false;
  return chosen.enabled ?? matchesPatterns(patterns, connection.name);
}
