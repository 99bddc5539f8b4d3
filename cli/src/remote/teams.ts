import { isSameName, refuse } from '#domain';
import { accepted, allNodes, type Client } from './client.js';
import {
  AddTeamDocument,
  DeleteTeamDocument,
  EditTeamDocument,
  type TeamFieldsFragment,
  TeamsDocument,
} from './operations.generated.js';
import { type Columns, type FormatOptions, printRow, printRows } from './output.js';
import { repositoryIdsOf } from './repositories.js';
import { someChange } from './settings.js';

interface TeamOptions extends FormatOptions {
  readonly name?: string;
  readonly handles?: string[];
  readonly repo?: string[];
  readonly addRepo?: string[];
  readonly removeRepo?: string[];
}

const COLUMNS: Columns<TeamFieldsFragment> = {
  ID: ({ id }) => id,
  NAME: ({ name }) => name,
  REPOSITORIES: ({ repositoryIds }) => repositoryIds.length,
  HANDLES: ({ handles }) => handles.join(' '),
};

export async function list(client: Client, options: FormatOptions): Promise<void> {
  printRows(await allTeams(client), COLUMNS, options, 'There are none. `suture teams add <name>` adds one.');
}

export async function add(client: Client, name: string, options: TeamOptions): Promise<void> {
  const input = { name, handles: options.handles, repositoryIds: await repositoryIdsOf(client, options.repo) };
  printRow(accepted((await client.request(AddTeamDocument, { input })).addTeam), COLUMNS, options);
}

export async function set(client: Client, team: string, options: TeamOptions): Promise<void> {
  const change = {
    name: options.name,
    handles: options.handles,
    addedRepositoryIds: await repositoryIdsOf(client, options.addRepo),
    removedRepositoryIds: await repositoryIdsOf(client, options.removeRepo),
  };
  const input = { team, ...someChange(change, 'teams set') };
  printRow(accepted((await client.request(EditTeamDocument, { input })).editTeam), COLUMNS, options);
}

export async function remove(client: Client, team: string, options: FormatOptions): Promise<void> {
  printRow(accepted((await client.request(DeleteTeamDocument, { input: { team } })).deleteTeam), COLUMNS, options);
}

export async function teamIdsOf(client: Client, idsOrNames: readonly string[]): Promise<string[]> {
  const teams = await allTeams(client);
  return idsOrNames.map((given) => {
    const team = teams.find(({ id }) => id === given) ?? teams.find(({ name }) => isSameName(name, given));
    if (!team) throw refuse('NOT_FOUND', `There is no team ${given}. \`suture teams list\` shows them.`);
    return team.id;
  });
}

function allTeams(client: Client): Promise<TeamFieldsFragment[]> {
  return allNodes(async (page) => (await client.request(TeamsDocument, page)).teams);
}
