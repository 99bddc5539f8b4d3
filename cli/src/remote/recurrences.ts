import type { RecurrenceStatus } from '#domain';
import { accepted, allNodes, type Client } from './client.js';
import { enumValue } from './filter.js';
import {
  ConfirmRecurrenceDocument,
  DismissRecurrenceDocument,
  GuardRunsDocument,
  type GuardRunsQuery,
  type RecurrenceFieldsFragment,
  RecurrencesDocument,
} from './operations.generated.js';
import { type Columns, type FormatOptions, printRow, printRows, word, yesOrNo } from './output.js';
import { repositoryIdOf } from './repositories.js';

type Reasoned = FormatOptions & { readonly reason?: string };

const COLUMNS: Columns<RecurrenceFieldsFragment> = {
  ID: ({ id }) => id,
  CASE: ({ caseId }) => caseId,
  ON: placeOf,
  STATUS: ({ status }) => word(status),
  'STILL FIRES': ({ firing }) => yesOrNo(firing),
  WHAT: ({ summary }) => summary,
};

const RUN_COLUMNS: Columns<GuardRunsQuery['guardRuns']['nodes'][number]> = {
  AT: ({ at }) => `${at.slice(0, 16)}Z`,
  ON: placeOf,
  QUIET: ({ quietCount }) => quietCount,
  FIRED: ({ firedCount }) => firedCount,
  'NOT EXAMINED': ({ unexaminedCount }) => unexaminedCount,
  WHY: ({ misses }) => [...new Set(misses.map(({ summary }) => summary))].slice(0, 3).join(' '),
};

export async function list(
  client: Client,
  options: FormatOptions & { repo?: string; case?: string; status?: RecurrenceStatus; limit: number },
): Promise<void> {
  const repositoryId = await repositoryIdOf(client, options.repo);
  const filter = { repositoryId, caseId: options.case, status: options.status && enumValue(options.status) };
  const rows = await allNodes(
    async (page) => (await client.request(RecurrencesDocument, { ...filter, ...page })).recurrences,
    options.limit,
  );
  printRows(rows, COLUMNS, options, 'No recurrences are listed.');
}

export async function confirm(client: Client, id: string, options: Reasoned): Promise<void> {
  const { confirmRecurrence } = await client.request(ConfirmRecurrenceDocument, { id, reason: options.reason });
  printRow(accepted(confirmRecurrence), COLUMNS, options);
}

export async function dismiss(client: Client, id: string, options: Reasoned): Promise<void> {
  const { dismissRecurrence } = await client.request(DismissRecurrenceDocument, { id, reason: options.reason });
  printRow(accepted(dismissRecurrence), COLUMNS, options);
}

export async function runs(client: Client, options: FormatOptions & { repo?: string }): Promise<void> {
  const repositoryId = await repositoryIdOf(client, options.repo);
  const { guardRuns } = await client.request(GuardRunsDocument, { repositoryId });
  printRows(guardRuns.nodes, RUN_COLUMNS, options, 'No guard has run. One is armed when a fix is merged.');
}

function placeOf(row: Pick<RecurrenceFieldsFragment, 'pullRequest' | 'branch' | 'commit'>): string {
  return `${row.branch ?? `#${row.pullRequest}`} at ${row.commit.slice(0, 12)}`;
}
