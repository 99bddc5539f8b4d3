import { type FilterQuery, raw } from '@mikro-orm/postgresql';
import { refuse, type Selected } from '#domain';
import { type Page, paged, type PageRequest } from '../paging.js';
import type { Reader } from '../queries.js';
import {
  type ApprovalRow,
  ApprovalTable,
  type BatchRow,
  BatchTable,
  type FixRequestRow,
  FixRequestTable,
} from '../tables/fix-requests.js';
import { conditionOf, type FindingFilter } from './finding-filter.js';
import { organisation } from './organisation.js';

export type OneOf<Row> = { readonly [Column in keyof Row]?: string | readonly string[] | null };

/** Newest first. */
export function fixRequests(
  { em, scope }: Reader,
  filter: Pick<OneOf<FixRequestRow>, 'id' | 'repositoryId' | 'batchId' | 'stage'>,
  page: PageRequest = {},
): Promise<Page<FixRequestRow>> {
  return newestFirst<FixRequestRow>(page, [inScope(scope), whereOf(filter)], (where, options) =>
    em.find(FixRequestTable, where, options),
  );
}

export function approvals(
  { em, scope }: Reader,
  filter: Pick<OneOf<ApprovalRow>, 'id' | 'kind' | 'repositoryId' | 'runId' | 'caseId' | 'status'>,
  page: PageRequest = {},
): Promise<Page<ApprovalRow>> {
  return newestFirst<ApprovalRow>(page, [inScope(scope), whereOf(filter)], (where, options) =>
    em.find(ApprovalTable, where, options),
  );
}

export interface CountedBatch extends BatchRow {
  /** Its requests, by stage. */
  readonly counts: Readonly<Partial<Record<string, number>>>;
}

/** Only those that are wholly within the reader's scope. */
export async function batches(
  { em, scope }: Reader,
  filter: Pick<OneOf<BatchRow>, 'id'>,
  page: PageRequest = {},
): Promise<Page<CountedBatch>> {
  const within = scope === 'all' ? {} : { [raw('repository_ids <@ ?::text[]', [`{${scope.join()}}`])]: [] };
  const { nodes, pageInfo } = await newestFirst<BatchRow>(page, [within, whereOf(filter)], (where, options) =>
    em.find(BatchTable, where, options),
  );
  const counts = await em.execute<{ id: string; stage: string; count: number }[]>(
    'select batch_id as id, stage, count(*)::int as count from fix_request where batch_id in (?) group by 1, 2',
    [['', ...nodes.map(({ id }) => id)]],
  );
  const byBatch = Map.groupBy(counts, ({ id }) => id);
  const countsOf = (id: string): CountedBatch['counts'] =>
    Object.fromEntries((byBatch.get(id) ?? []).map(({ stage, count }) => [stage, count]));
  return { nodes: nodes.map((row) => Object.assign(row, { counts: countsOf(row.id) })), pageInfo };
}

/** The remediations of the findings that pass the filter, at most that many. */
export async function selectionOf(reader: Reader, filter: FindingFilter, limit: number): Promise<Selected[]> {
  const { sql, values } = conditionOf(reader, filter, (await organisation(reader)).dueDays);
  const selection = await reader.em.execute<Selected[]>(
    `select repository_id as "repositoryId", branch, json_agg(remediation_id) as "remediationIds"
      from (select distinct repository_id, branch, remediation_id from finding where ${sql} limit ?) chosen group by 1, 2`,
    [...values, limit + 1],
  );
  if (selection.reduce((sum, { remediationIds }) => sum + remediationIds.length, 0) <= limit) return selection;
  throw refuse('TOO_MANY', `The filter chooses more than ${limit.toLocaleString('en')} remediations. Narrow it.`);
}

export function newestFirst<Row extends { readonly sequence: number }>(
  page: PageRequest,
  conditions: readonly object[],
  find: (where: FilterQuery<Row>, options: { orderBy: { sequence: 'desc' }; limit?: number }) => Promise<Row[]>,
): Promise<Page<Row>> {
  return paged<Row>(
    page,
    ({ sequence }) => [String(sequence)],
    ([after] = [], limit) => {
      const older = after ? { sequence: { $lt: Number.parseInt(after.slice(0, 15)) || 0 } } : {};
      return find({ $and: [...conditions, older] } as FilterQuery<Row>, { orderBy: { sequence: 'desc' }, limit });
    },
  );
}

export function inScope(scope: Reader['scope']): object {
  return scope === 'all' ? {} : { repositoryId: { $in: scope } };
}

export function whereOf(filter: Readonly<Record<string, string | readonly string[] | null | undefined>>): object {
  return Object.fromEntries(
    Object.entries(filter).flatMap(([column, value]) => (value ? [[column, { $in: [value].flat() }]] : [])),
  );
}
