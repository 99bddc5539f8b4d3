import { raw } from '@mikro-orm/postgresql';
import type { Band } from '#domain';
import type { Page, PageRequest } from '../paging.js';
import type { Reader } from '../queries.js';
import { type CaseRow, CaseTable, type ClassRecordRow, ClassRecordTable } from '../tables/cases.js';
import { inScope, newestFirst, type OneOf, whereOf } from './fix-requests.js';

export interface CaseFilter extends Pick<
  OneOf<CaseRow>,
  'id' | 'repositoryId' | 'remediationId' | 'source' | 'band' | 'setbackKind'
> {
  readonly environment?: string | null;
  readonly service?: string | null;
  readonly runId?: string | null;
  readonly search?: string | null;
  /** Both bound the time of opening. */
  readonly since?: Date | null;
  readonly before?: Date | null;
}

export interface CaseCount {
  readonly band: Band;
  readonly setbackKind: string | null;
  readonly count: number;
  readonly costUsd: number;
}

/** Newest first. One that names no repository is outside every team's. */
export function cases({ em, scope }: Reader, filter: CaseFilter, page: PageRequest = {}): Promise<Page<CaseRow>> {
  return newestFirst<CaseRow>(page, conditionsOf(scope, filter), (where, options) =>
    em.find(CaseTable, where, options),
  );
}

export function caseCounts({ em, scope }: Reader, filter: CaseFilter): Promise<CaseCount[]> {
  const chosen = em
    .qb(CaseTable)
    .select(['band', 'setbackKind', 'costUsd'])
    .where({ $and: conditionsOf(scope, filter) })
    .toQuery();
  return em.execute<CaseCount[]>(
    `select band, setback_kind as "setbackKind", count(*)::int as count, sum(cost_usd) as "costUsd"
      from (${chosen.sql}) chosen group by 1, 2`,
    [...chosen.params],
  );
}

export function classRecords({ em }: Reader): Promise<ClassRecordRow[]> {
  return em.findAll(ClassRecordTable);
}

/** The one repository that has that name, with its owner's before it or not. */
export async function repositoryOfService({ em, scope }: Reader, service: string): Promise<string | undefined> {
  const rows = await em.execute<{ id: string }[]>(
    `select id from repository where lower(?) in (lower(name), lower(regexp_replace(name, '^.*/', '')))`,
    [service],
  );
  const [only, another] = rows.filter(({ id }) => scope === 'all' || scope.includes(id));
  return another ? undefined : only?.id;
}

function conditionsOf(
  scope: Reader['scope'],
  { environment, service, runId, search, since, before, ...rest }: CaseFilter,
): object[] {
  return [
    inScope(scope),
    whereOf({ ...rest, environment: environment?.toLowerCase(), service: service?.toLowerCase() }),
    ...(search?.match(/\S+/g) ?? []).map((word) => ({
      [raw(`strpos(lower(state ->> 'title'), lower(?))`, [word])]: { $gt: 0 },
    })),
    runId ? { [raw('(run_ids @> ?::jsonb)', [JSON.stringify([runId])])]: true } : {},
    since ? { openedAt: { $gte: since } } : {},
    before ? { openedAt: { $lt: before } } : {},
  ];
}
