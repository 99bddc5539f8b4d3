import { styleText } from 'node:util';
import { matchesPatterns, refuse } from '#domain';
import { printable } from '#reports';
import { absolute } from './address.js';
import { accepted, allNodes, type Client } from './client.js';
import {
  ConfigureRepositoryDocument,
  type ConfigureRepositoryInput,
  ConnectRepositoryDocument,
  RepositoriesDocument,
  type RepositoryFieldsFragment as Repository,
  StartRunDocument,
} from './operations.generated.js';
import { configureOrganisation } from './organisation.js';
import { type Columns, type FormatOptions, printRow, printRows, word } from './output.js';
import { withProgress } from './progress.js';
import type { SettingOptions } from './setting-options.js';
import { changeFrom, printSettings, someChange } from './settings.js';

const COLUMNS: Columns<Repository> = {
  ID: ({ id }) => id,
  NAME: ({ name }) => name,
  FORGE: ({ forge }) => word(forge),
  STATE: ({ state }) => word(state),
  MODE: ({ mode }) => word(mode),
  SCANNERS: ({ scanners }) => scanners.map(({ type, name }) => name || word(type)).join(','),
  BRANCH: ({ defaultBranch }) => defaultBranch,
  LOCATION: ({ location }) => location,
};

const HEADING: Readonly<Record<string, Columns<Repository>>> = {
  id: {
    Repository: ({ id, name }) => `${name} (${id})`,
    Location: ({ forge, location, defaultBranch }) => `${location} (${word(forge)}, branch ${defaultBranch})`,
  },
  enabled: { State: ({ state }) => word(state) },
};

export async function list(client: Client, options: FormatOptions): Promise<void> {
  printRows(
    await allRepositories(client),
    COLUMNS,
    options,
    'No repository is connected. Add one with `suture repo add`.',
  );
}

/** Also starts a scan of the default branch, so that there are findings to list. */
export async function add(client: Client, address: string, options: SettingOptions): Promise<void> {
  const input = { address: absolute(address), ...changeFrom(options) };
  const repository = accepted(
    (await withProgress(options, 'Connecting', () => client.request(ConnectRepositoryDocument, { input })))
      .connectRepository,
  );
  const { startRun } = await withProgress(options, 'Fetching', () =>
    client.request(StartRunDocument, { input: { repositoryId: repository.id, goal: 'SCAN' } }),
  );
  printRow(repository, COLUMNS, options);
  const { stderr } = process;
  if (repository.warning) {
    stderr.write(`${styleText('yellow', 'Warning:', { stream: stderr })} ${printable(repository.warning)}\n`);
  }
  if (options.format === 'json') return;
  const next = 'id' in startRun ? `Scanning. Follow it with \`suture runs show ${startRun.id}\`.` : startRun.message;
  process.stdout.write(`\n${next}\n`);
}

export async function show(client: Client, given: string, options: FormatOptions): Promise<void> {
  printRepository(await findRepository(client, given), options);
}

export async function set(client: Client, given: string, options: SettingOptions): Promise<void> {
  const { id: repositoryId, scanners } = await findRepository(client, given);
  const change = someChange(changeFrom(options, scanners), 'repo set');
  printRepository(await configure(client, { repositoryId, ...change }), options);
}

export const turnOn = turning(true);
export const turnOff = turning(false);

/** By its id, its name, or the path that it was added by. */
export async function findRepository(client: Client, given: string): Promise<Repository> {
  // As from a variable that is not set. It would name the working folder.
  if (given === '') throw refuse('INVALID_INPUT', "The repository's name is empty.");
  const repositories = await allRepositories(client, [given, absolute(given)]);
  const named = repositories.filter(({ id, name }) => id === given || name.toLowerCase() === given.toLowerCase());
  const fitting = named.length > 0 ? named : repositories;
  // A repository can take the name of one that was deleted.
  const [found, ...others] = fitting.some(isThere) ? fitting.filter(isThere) : fitting;
  if (!found) throw refuse('NOT_FOUND', `There is no repository ${given}. \`suture repo list\` shows those connected.`);
  if (others.length === 0) return found;
  const choices = [found, ...others].map(({ id, location }) => `${id} (${printable(location)})`);
  throw refuse('AMBIGUOUS', `Several repositories are named ${given}. Give an id: ${choices.join(', ')}.`);
}

/** Undefined for an option that is left out. */
export async function repositoryIdOf(client: Client, given: string): Promise<string>;
export async function repositoryIdOf(client: Client, given: string | undefined): Promise<string | undefined>;
export async function repositoryIdOf(client: Client, given: string | undefined): Promise<string | undefined> {
  return given === undefined ? undefined : (await findRepository(client, given)).id;
}

export async function repositoryIdsOf(
  client: Client,
  given: readonly string[] | undefined,
): Promise<string[] | undefined> {
  return given && Promise.all(given.map((one) => repositoryIdOf(client, one)));
}

function turning(enabled: boolean): typeof show {
  return async (client, given, options) => {
    if (/^!|[*?]/.test(given)) return turnByPattern(client, given, enabled, options);
    const repositoryId = await repositoryIdOf(client, given);
    printRow(await configure(client, { repositoryId, enabled }), COLUMNS, options);
  };
}

async function turnByPattern(client: Client, given: string, enabled: boolean, options: FormatOptions): Promise<void> {
  const glob = given.replace(/^!/, '');
  const turnsOn = enabled === (glob === given);
  await configureOrganisation(client, { addedPatterns: [turnsOn ? glob : `!${glob}`] });
  const fitting = (await allRepositories(client)).filter(({ name }) => matchesPatterns([glob], name));
  printRows(fitting, COLUMNS, options, 'No repository fits that pattern yet. It is kept for those that appear.');
  const unmoved = fitting.filter(({ state }) => state === (turnsOn ? 'OFF' : 'ON'));
  if (unmoved.length === 0) return;
  process.stderr.write(
    `${unmoved.length} of them ${unmoved.length === 1 ? 'was' : 'were'} turned ${turnsOn ? 'off' : 'on'} singly, which no pattern overrides. ` +
      'Use `suture repo set <name> --inherit enabled` to have one follow the patterns.\n',
  );
}

function isThere({ state }: Repository): boolean {
  return state !== 'GONE';
}

function printRepository(repository: Repository, options: FormatOptions): void {
  printSettings(repository, HEADING, options, "is the repository's own. The rest are inherited.");
}

async function configure(client: Client, input: ConfigureRepositoryInput): Promise<Repository> {
  return accepted((await client.request(ConfigureRepositoryDocument, { input })).configureRepository);
}

export function allRepositories(client: Client, named?: string[]): Promise<Repository[]> {
  return allNodes(async (page) => (await client.request(RepositoriesDocument, { ...page, named })).repositories);
}
