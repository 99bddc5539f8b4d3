import { Refusal } from '#domain';
import type { Client } from './client.js';
import { type FeedFieldsFragment as Feed, FeedsDocument, RefreshFeedsDocument } from './operations.generated.js';
import { type Columns, type FormatOptions, printRows, word } from './output.js';
import { withProgress } from './progress.js';
import { repositoryIdOf } from './repositories.js';

const COLUMNS: Columns<Feed> = {
  FEED: ({ name }) => name,
  STATUS: ({ status }) => word(status),
  RECORDS: ({ count }) => count,
  REFRESHED: ({ refreshedAt }) => (refreshedAt ? ago(refreshedAt) : 'never'),
  NEWEST: ({ newestRecordAt }) => newestRecordAt?.slice(0, 'YYYY-MM-DD'.length) ?? '',
  FROM: ({ origin }) => origin,
  'LAST PROBLEM': ({ failedAt, problem }) => (failedAt ? `${ago(failedAt)}: ${problem}` : problem),
};
const NONE = 'No feed is in use yet. The first scan fetches what it needs.';

export async function list(client: Client, options: FormatOptions): Promise<void> {
  printRows((await client.request(FeedsDocument, {})).feeds, COLUMNS, options, NONE);
}

export async function refresh(
  client: Client,
  names: string[],
  options: FormatOptions & { readonly repo?: string },
): Promise<void> {
  const repositoryId = await repositoryIdOf(client, options.repo);
  const { refreshFeeds: result } = await withProgress(options, 'Refreshing feeds', () =>
    client.request(RefreshFeedsDocument, { input: { names, repositoryId } }),
  );
  if ('code' in result) throw new Refusal(result.code, result.message);
  printRows(result.feeds, COLUMNS, options, NONE);
  if (!result.finished) process.stderr.write('Some are still being fetched. `suture feeds list` will show them.\n');
  for (const { name, status, count } of result.feeds) {
    if (status !== 'FAILING') continue;
    process.stderr.write(`${name} could not be refreshed${count > 0 ? ', and keeps the data that it had' : ''}.\n`);
    process.exitCode = 1;
  }
}

function ago(time: string): string {
  const minutes = Math.max(0, Math.floor((Date.now() - Date.parse(time)) / 60_000));
  if (minutes < 120) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / (24 * 60))} days ago`;
}
