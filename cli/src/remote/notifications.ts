import { unknownNotification } from '#domain';
import { channelIdOf } from './channels.js';
import { accepted, allNodes, type Client } from './client.js';
import { enumValue } from './filter.js';
import {
  NotificationDocument,
  type NotificationFieldsFragment,
  NotificationsDocument,
  RedeliverNotificationDocument,
  TestNotificationChannelDocument,
} from './operations.generated.js';
import { type Columns, type FormatOptions, printJson, printRow, printRows, table, word } from './output.js';
import { withProgress } from './progress.js';

const COLUMNS: Columns<NotificationFieldsFragment> = {
  ID: ({ id }) => id,
  QUEUED: ({ queuedAt }) => toSeconds(queuedAt),
  CHANNEL: ({ channelName }) => channelName,
  MESSAGE: ({ summary }) => summary,
  STATUS: ({ status }) => word(status),
  'NEXT ATTEMPT': ({ nextAttemptAt }) => nextAttemptAt && toSeconds(nextAttemptAt),
  'LAST ATTEMPT': ({ attempts }) => attempts.slice(-1).map(resultOf).join(),
};

export async function log(
  client: Client,
  options: FormatOptions & { channel?: string; status?: string; limit: number },
): Promise<void> {
  const channelId = options.channel && (await channelIdOf(client, options.channel));
  const status = options.status === undefined ? undefined : enumValue(options.status);
  const rows = await allNodes(
    async (page) => (await client.request(NotificationsDocument, { channelId, status, ...page })).notifications,
    options.limit,
  );
  printRows(rows, COLUMNS, options, 'No messages are listed.');
}

export async function show(client: Client, id: string, options: FormatOptions): Promise<void> {
  const { notification } = await client.request(NotificationDocument, { id });
  if (!notification) throw unknownNotification();
  if (options.format === 'json') return printJson(notification);
  const attempts = table(notification.attempts, {
    ATTEMPT: ({ at }) => toSeconds(at),
    'ASKED BY': ({ requestedBy }) => requestedBy,
    RESULT: resultOf,
  });
  const body = JSON.stringify(JSON.parse(notification.body), null, 2);
  process.stdout.write(`${table([notification], COLUMNS)}\n${attempts}\n${body}\n`);
}

export async function test(client: Client, given: string, options: FormatOptions): Promise<void> {
  const id = await channelIdOf(client, given);
  printAttempt(
    accepted(
      (await withProgress(options, 'Sending', () => client.request(TestNotificationChannelDocument, { id })))
        .testNotificationChannel,
    ),
    options,
  );
}

export async function redeliver(client: Client, id: string, options: FormatOptions): Promise<void> {
  printAttempt(
    accepted(
      (await withProgress(options, 'Sending', () => client.request(RedeliverNotificationDocument, { id })))
        .redeliverNotification,
    ),
    options,
  );
}

function printAttempt(notification: NotificationFieldsFragment, options: FormatOptions): void {
  printRow(notification, COLUMNS, options);
  if (notification.attempts.at(-1)?.failure) process.exitCode = 1;
}

function resultOf({ failure, httpStatus }: NotificationFieldsFragment['attempts'][number]): string {
  return failure ?? `It answered ${httpStatus}.`;
}

function toSeconds(time: string): string {
  return `${time.slice(0, 19)}Z`;
}
