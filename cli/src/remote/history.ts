import { SEVERITIES } from '#domain';
import { allNodes, type Client } from './client.js';
import { enumValue } from './filter.js';
import {
  type AuditFilter,
  AuditTrailDocument,
  type AuditTrailQuery,
  BacklogHistoryDocument,
  type BacklogHistoryQuery,
  ExportAuditTrailDocument,
} from './operations.generated.js';
import { type Columns, type FormatOptions, printRows } from './output.js';
import { pastTime } from './past-time.js';
import { repositoryIdOf } from './repositories.js';
import { piecesOf, writeDocument } from './write-document.js';

interface RangeOptions {
  readonly repo?: string;
  readonly since?: string;
  readonly until?: string;
}

interface AuditOptions extends RangeOptions {
  readonly actor?: string;
  readonly token?: string;
  readonly kind?: string[];
}

type Day = BacklogHistoryQuery['backlogHistory'][number];
type Entry = Omit<AuditTrailQuery['auditTrail']['nodes'][number], 'values'>;

const DAY_COLUMNS: Columns<Day> = {
  DAY: ({ id }) => id,
  ...Object.fromEntries(SEVERITIES.map((severity) => [severity.toUpperCase(), ({ counts }: Day) => counts[severity]])),
};

const ENTRY_COLUMNS: Columns<Entry> = {
  WHEN: ({ at }) => at.replace(/\.\d+/, ''),
  WHO: ({ actorKind, actorName }) => (actorKind === 'member' ? actorName : `${actorKind}:${actorName}`),
  TOKEN: ({ token }) => (token?.isSession ? 'session' : (token?.id ?? '-')),
  REPOSITORY: ({ repositories: all }) => (all.length > 1 ? `${all.length} repositories` : (all[0]?.name ?? '-')),
  KIND: ({ kind }) => kind,
  WHAT: ({ summary }) => summary,
};

export async function listDays(client: Client, options: RangeOptions & FormatOptions): Promise<void> {
  const range = { from: options.since ?? pastTime('start')('30d'), to: options.until };
  const variables = { ...range, repositoryId: await repositoryIdOf(client, options.repo) };
  printRows((await client.request(BacklogHistoryDocument, variables)).backlogHistory, DAY_COLUMNS, options, '');
}

export async function listChanges(
  client: Client,
  options: AuditOptions & FormatOptions & { limit: number },
): Promise<void> {
  const filter = await auditFilterFrom(client, options);
  const entries = await allNodes(
    async (page) => (await client.request(AuditTrailDocument, { filter, ...page })).auditTrail,
    options.limit,
  );
  const rows = entries.map((entry) => ({ ...entry, values: JSON.parse(entry.values) as unknown }));
  printRows(rows, ENTRY_COLUMNS, options, 'No change is listed.');
}

export async function exportChanges(
  client: Client,
  options: AuditOptions & { format: string; output?: string },
): Promise<void> {
  const variables = { format: enumValue(options.format), filter: await auditFilterFrom(client, options) };
  await writeDocument(
    piecesOf(
      async (after) => (await client.request(ExportAuditTrailDocument, { ...variables, after })).exportAuditTrail,
    ),
    options.output,
  );
}

async function auditFilterFrom(client: Client, options: AuditOptions): Promise<AuditFilter> {
  const { actor, token: tokenId, kind: kinds, since, until } = options;
  const before = until && new Date(Date.parse(until) + 1).toISOString();
  return { actor, tokenId, kinds, since, before, repositoryId: await repositoryIdOf(client, options.repo) };
}
