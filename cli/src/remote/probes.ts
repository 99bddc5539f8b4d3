import { isSameName, unknownProbe } from '#domain';
import { accepted, allNodes, type Client } from './client.js';
import { enumValue } from './filter.js';
import {
  DeleteProbeDocument,
  type ProbeFieldsFragment,
  ProbesDocument,
  SaveProbeDocument,
  type SaveProbeInput,
  TestProbeDocument,
} from './operations.generated.js';
import { type Columns, type FormatOptions, printJson, printRow, printRows, word } from './output.js';
import { readToken } from './read-token.js';
import { repositoryIdsOf } from './repositories.js';

/** The other options are named as the input's fields are. */
interface Choices extends FormatOptions {
  readonly authorization?: boolean;
  readonly repo?: string[];
  readonly allRepos?: boolean;
}

const COLUMNS: Columns<ProbeFieldsFragment> = {
  ID: ({ id }) => id,
  NAME: ({ name }) => name,
  KIND: ({ kind }) => word(kind),
  URL: ({ url }) => url,
  EVERY: ({ intervalSeconds }) => `${intervalSeconds} s`,
  REPOSITORIES: ({ repositoryIds }) => repositoryIds.length || 'all',
  ENVIRONMENT: ({ environment }) => environment ?? 'all',
  SERVICE: ({ service }) => service ?? 'all',
  PASSES: ({ query, atLeast, atMost, expectedStatus, expectedText }) =>
    query
      ? [atLeast, query, atMost].filter((part) => part !== null).join(' <= ')
      : `${expectedStatus ?? '2xx'}${expectedText ? ` with ${JSON.stringify(expectedText)}` : ''}`,
};

export async function list(client: Client, options: FormatOptions): Promise<void> {
  printRows(await allProbes(client), COLUMNS, options, 'There is no probe. Add one with `suture probes add`.');
}

export function add(
  client: Client,
  name: string,
  { kind, ...options }: Choices & { kind: 'http' | 'prometheus'; url: string },
): Promise<void> {
  return save(client, { name, kind: enumValue(kind), url: options.url }, options);
}

export async function edit(client: Client, given: string, options: Choices): Promise<void> {
  const { hasAuthorization: _kept, ...before } = await findProbe(client, given);
  await save(client, before, options);
}

export async function test(client: Client, given: string, options: FormatOptions): Promise<void> {
  const { id } = await findProbe(client, given);
  const result = accepted((await client.request(TestProbeDocument, { id })).testProbe);
  printRow(result, { RESULT: (it) => word(it.status), VALUE: (it) => it.value, WHY: (it) => it.summary }, options);
  if (result.status !== 'PASS') process.exitCode = 1;
}

export async function remove(client: Client, given: string, options: FormatOptions): Promise<void> {
  const { id } = await findProbe(client, given);
  const deleted = accepted((await client.request(DeleteProbeDocument, { id })).deleteProbe);
  if (options.format === 'json') return printJson(deleted);
  process.stdout.write('The probe is deleted.\n');
}

async function save(client: Client, before: SaveProbeInput, options: Choices): Promise<void> {
  const { format: _format, authorization, repo, allRepos, ...fields } = options;
  const changes = Object.entries<unknown>(fields).map(([name, value]) => [name, value === '' ? null : value] as const);
  const input: SaveProbeInput = { ...before, ...Object.fromEntries(changes) };
  if (repo || allRepos) {
    input.repositoryIds = await repositoryIdsOf(client, repo ?? []);
  }
  if (authorization !== undefined) {
    input.authorization = authorization ? await readToken('SUTURE_PROBE_AUTHORIZATION', "the header's value") : '';
  }
  printRow(accepted((await client.request(SaveProbeDocument, { input })).saveProbe), COLUMNS, options);
}

async function findProbe(client: Client, given: string): Promise<ProbeFieldsFragment> {
  const probe = (await allProbes(client)).find(({ id, name }) => id === given || isSameName(name, given));
  if (!probe) throw unknownProbe();
  return probe;
}

function allProbes(client: Client): Promise<ProbeFieldsFragment[]> {
  return allNodes(async (page) => (await client.request(ProbesDocument, page)).probes);
}
