import { type ChannelEvent, type ChannelKind, isId, unknownChannel } from '#domain';
import { accepted, allNodes, type Client } from './client.js';
import { enumValue } from './filter.js';
import {
  AddNotificationChannelDocument,
  type ChannelFieldsFragment,
  DeleteNotificationChannelDocument,
  EditNotificationChannelDocument,
  type EditNotificationChannelInput,
  NotificationChannelsDocument,
  RotateNotificationSecretDocument,
} from './operations.generated.js';
import { type Columns, type FormatOptions, printJson, printRow, printRows, word } from './output.js';
import { readToken } from './read-token.js';
import { repositoryIdsOf } from './repositories.js';

interface Choices extends FormatOptions {
  readonly events?: ChannelEvent[] | false;
  readonly repo?: string[];
}

const COLUMNS: Columns<ChannelFieldsFragment> = {
  ID: ({ id }) => id,
  NAME: ({ name }) => name,
  KIND: ({ kind }) => word(kind),
  AT: ({ origin }) => origin,
  EVENTS: ({ events }) => events.map(word).join(),
  REPOSITORIES: ({ repositoryIds }) => repositoryIds.length || 'all',
  STATE: ({ pauseReason }) => pauseReason ?? 'on',
};

export async function list(client: Client, options: FormatOptions): Promise<void> {
  printRows(
    await allChannels(client),
    COLUMNS,
    options,
    'There is no channel. Add one with `suture notifications add`.',
  );
}

export async function add(
  client: Client,
  name: string,
  options: Choices & { kind: ChannelKind; url: string },
): Promise<void> {
  const input = {
    name,
    kind: enumValue(options.kind),
    url: await urlFrom(options.url),
    ...(await chosen(client, options)),
  };
  printWithSecret(
    accepted((await client.request(AddNotificationChannelDocument, { input })).addNotificationChannel),
    options,
  );
}

export async function edit(
  client: Client,
  given: string,
  options: Choices & { name?: string; url?: string; allRepos?: boolean },
): Promise<void> {
  const url = options.url && (await urlFrom(options.url));
  const choices = { ...(await chosen(client, options)), ...(options.allRepos && { repositoryIds: [] }) };
  await change(client, given, { name: options.name, url, ...choices }, options);
}

export function pause(client: Client, given: string, options: FormatOptions): Promise<void> {
  return change(client, given, { paused: true }, options);
}

export function resume(client: Client, given: string, options: FormatOptions): Promise<void> {
  return change(client, given, { paused: false }, options);
}

export async function rotate(client: Client, given: string, options: FormatOptions): Promise<void> {
  const id = await channelIdOf(client, given);
  printWithSecret(
    accepted((await client.request(RotateNotificationSecretDocument, { id })).rotateNotificationSecret),
    options,
  );
}

export async function remove(client: Client, given: string, options: FormatOptions): Promise<void> {
  const id = await channelIdOf(client, given);
  const deleted = accepted((await client.request(DeleteNotificationChannelDocument, { id })).deleteNotificationChannel);
  if (options.format === 'json') return printJson(deleted);
  process.stdout.write('The channel and its secrets are deleted.\n');
}

/** An id is taken as it is, since the log outlives a deleted channel. */
export async function channelIdOf(client: Client, given: string): Promise<string> {
  if (isId(given)) return given;
  const channel = (await allChannels(client)).find(({ name }) => name.toLowerCase() === given.toLowerCase());
  if (!channel) throw unknownChannel();
  return channel.id;
}

function allChannels(client: Client): Promise<ChannelFieldsFragment[]> {
  return allNodes(async (page) => (await client.request(NotificationChannelsDocument, page)).notificationChannels);
}

async function change(
  client: Client,
  given: string,
  changes: Omit<EditNotificationChannelInput, 'id'>,
  options: FormatOptions,
): Promise<void> {
  const input = { id: await channelIdOf(client, given), ...changes };
  const { editNotificationChannel } = await client.request(EditNotificationChannelDocument, { input });
  printRow(accepted(editNotificationChannel), COLUMNS, options);
}

async function chosen(
  client: Client,
  { events, repo }: Choices,
): Promise<Pick<EditNotificationChannelInput, 'events' | 'repositoryIds'>> {
  return { events: events === false ? [] : events?.map(enumValue), repositoryIds: await repositoryIdsOf(client, repo) };
}

async function urlFrom(given: string): Promise<string> {
  return given === '-' ? readToken('SUTURE_CHANNEL_URL', "the channel's URL") : given;
}

function printWithSecret(channel: ChannelFieldsFragment & { secret: string | null }, options: FormatOptions): void {
  printRow(channel, COLUMNS, options);
  if (channel.secret && options.format === 'text') {
    process.stdout.write(`\nIts signing secret, which is not shown again: ${channel.secret}\n`);
  }
}
