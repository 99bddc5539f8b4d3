import { isId, runnerIdOf } from '#domain';
import { accepted, allNodes, type Client } from './client.js';
import {
  AddRunnerDocument,
  RenewRunnerDocument,
  RevokeRunnerDocument,
  type RunnerFieldsFragment,
  RunnersDocument,
} from './operations.generated.js';
import { type Columns, type FormatOptions, printRow, printRows, word } from './output.js';

const COLUMNS: Columns<RunnerFieldsFragment> = {
  ID: ({ id }) => id,
  NAME: ({ name }) => name,
  STATUS: ({ status, online }) => (status === 'ENROLLED' ? (online ? 'online' : 'offline') : word(status)),
  'LAST CONTACT': ({ lastContactAt }) => (lastContactAt ? `${lastContactAt.slice(0, 19)}Z` : 'never'),
  ALLOWS: ({ programs }) => programs.join(', '),
};

export async function list(client: Client, options: FormatOptions): Promise<void> {
  printRows(await allRunners(client), COLUMNS, options, 'There is no runner. Add one with `suture runners add`.');
}

export async function add(client: Client, name: string, options: FormatOptions): Promise<void> {
  printInvited(accepted((await client.request(AddRunnerDocument, { name })).addRunner), options);
}

export async function renew(client: Client, given: string, options: FormatOptions): Promise<void> {
  const id = runnerIdFor(given);
  printInvited(accepted((await client.request(RenewRunnerDocument, { id })).renewRunner), options);
}

export async function revoke(client: Client, given: string, options: FormatOptions): Promise<void> {
  const id = runnerIdFor(given);
  printRow(accepted((await client.request(RevokeRunnerDocument, { id })).revokeRunner), COLUMNS, options);
}

/** A runner's id derives from its name, so a role that cannot list runners can name one too. */
export function runnerIdFor(given: string): string {
  return isId(given) ? given : runnerIdOf(given);
}

function printInvited(row: RunnerFieldsFragment & { token: string | null }, options: FormatOptions): void {
  printRow(row, COLUMNS, options);
  if (options.format === 'json') return;
  process.stdout.write(
    '\nThis token enrols one runner within a day, and is not shown again. Where your tools work, run:\n\n' +
      `  suture runner --url <Suture's address> --token ${row.token} --allow <program> --data <dir>\n`,
  );
}

function allRunners(client: Client): Promise<RunnerFieldsFragment[]> {
  return allNodes(async (page) => (await client.request(RunnersDocument, page)).runners);
}
