import { MEMORY_LIMITS, outOfReach } from '#domain';
import { accepted, allNodes, type Client } from './client.js';
import {
  AddMemoryDocument,
  DeleteMemoryDocument,
  EditMemoryDocument,
  MemoriesDocument,
  MemoryDocument,
  type MemoryFieldsFragment as Memory,
  MemoryUsageDocument,
} from './operations.generated.js';
import {
  type Columns,
  type FormatOptions,
  printDetails,
  printJson,
  printRow,
  printRows,
  word,
  yesOrNo,
} from './output.js';
import { allRepositories, repositoryIdOf } from './repositories.js';
import { readText } from './text-file.js';

interface MemoryOptions extends FormatOptions {
  readonly title?: string;
  readonly description?: string;
  readonly content?: string;
  readonly contentFile?: string;
  readonly repo?: string;
  readonly global?: boolean;
  readonly persistent?: boolean;
}

export async function list(client: Client, options: MemoryOptions): Promise<void> {
  const filter = {
    repositoryId: await repositoryIdFrom(client, options),
    scope: options.global ? 'GLOBAL' : null,
  } as const;
  const rows = await allNodes(
    async (page) => (await client.request(MemoriesDocument, { ...filter, ...page })).memories,
  );
  const columns: Columns<Memory> = {
    ID: ({ id }) => id,
    SCOPE: await scopeColumn(client),
    SOURCE: ({ source }) => word(source),
    PERSISTENT: ({ persistent }) => yesOrNo(persistent),
    TITLE: ({ title }) => title,
  };
  printRows(rows, columns, options, 'There are no memories. Add one with `suture memories add`.');
}

export async function show(client: Client, id: string, options: FormatOptions): Promise<void> {
  const { memory } = await client.request(MemoryDocument, { id });
  if (!memory) throw outOfReach('user');
  await print(client, memory, options);
}

export async function usage(client: Client, options: MemoryOptions): Promise<void> {
  const repositoryId = await repositoryIdFrom(client, options);
  const { memoryUsage } = await client.request(MemoryUsageDocument, { repositoryId });
  const row = { id: repositoryId ?? 'global', ...memoryUsage };
  printRow(row, { SCOPE: ({ id }) => id, MEMORIES: ({ count }) => count, LIMIT: ({ limit }) => limit }, options);
}

/** What is missing is sent empty, for the service to name. */
export async function add(client: Client, options: MemoryOptions): Promise<void> {
  const { title = '', description = '', persistent } = options;
  const content = (await contentFrom(options)) ?? '';
  const input = { title, description, content, persistent, repositoryId: await repositoryIdFrom(client, options) };
  await print(client, accepted((await client.request(AddMemoryDocument, { input })).addMemory), options);
}

export async function edit(client: Client, id: string, options: MemoryOptions): Promise<void> {
  const { title, description, persistent } = options;
  const content = await contentFrom(options);
  const change = { title, description, content, persistent, repositoryId: await repositoryIdFrom(client, options) };
  if (Object.values(change).every((value) => value === undefined)) {
    throw new Error('Name something to change. `suture memories edit --help` lists what you can.');
  }
  const { editMemory } = await client.request(EditMemoryDocument, { input: { id, ...change } });
  await print(client, accepted(editMemory), options);
}

export async function remove(client: Client, id: string, options: FormatOptions): Promise<void> {
  const deleted = accepted((await client.request(DeleteMemoryDocument, { id })).deleteMemory);
  if (options.format === 'json') return printJson(deleted);
  process.stdout.write(`The memory ${deleted.id} is deleted for good.\n`);
}

async function print(client: Client, memory: Memory, options: FormatOptions): Promise<void> {
  const fields: Columns<Memory> = {
    Memory: ({ id }) => id,
    Scope: await scopeColumn(client),
    Source: ({ source }) => word(source),
    Persistent: ({ persistent }) => yesOrNo(persistent),
    Changed: ({ updatedAt, updatedBy }) => `${updatedAt.slice(0, 19)}Z by ${updatedBy}`,
    Title: ({ title }) => title,
    Description: ({ description }) => description,
    Content: ({ content }) => content,
  };
  printDetails(memory, fields, options);
}

async function scopeColumn(client: Client): Promise<(memory: Memory) => string> {
  const names = new Map((await allRepositories(client)).map(({ id, name }) => [id, name]));
  return ({ repositoryId }) => (repositoryId ? (names.get(repositoryId) ?? repositoryId) : 'global');
}

/** Null for the global scope, and undefined if no scope was named. */
async function repositoryIdFrom(client: Client, { repo, global }: MemoryOptions): Promise<string | null | undefined> {
  if (global) return null;
  return repositoryIdOf(client, repo);
}

async function contentFrom({ content, contentFile }: MemoryOptions): Promise<string | undefined> {
  if (contentFile === undefined) return content;
  return readText(contentFile, { name: 'content', characters: MEMORY_LIMITS.characters.content });
}
