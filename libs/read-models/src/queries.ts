import { type EntityManager, type FilterQuery, raw } from '@mikro-orm/postgresql';
import type { RepositoryScope } from '#domain';
import {
  type AttemptRow,
  AttemptTable,
  CheckpointTable,
  type EventRow,
  EventTable,
  type FixRow,
  FixTable,
  type MemoryRow,
  MemoryTable,
  type ParkedMessageRow,
  ParkedMessageTable,
  type RepositoryRow,
  RepositoryTable,
  type RunRow,
  RunTable,
  type SnykConnectionRow,
  SnykConnectionTable,
} from './entities.js';
import { type Page, paged, type PageRequest, timeIn } from './paging.js';
import { newestFirst, whereOf } from './queries/fix-requests.js';

export * from './queries/actions.js';
export * from './queries/changes.js';
export * from './queries/public-pages.js';
export { guardRuns, lessons, recurrences } from './queries/prevention.js';
export { probeReadings, probeSpans, windowEntries, windows } from './queries/windows.js';
export { auditTrail } from './queries/audit.js';
export { backlogHistory } from './queries/past-backlog.js';
export { coverage, openCountsOf } from './queries/coverage.js';
export { fixCounts } from './queries/fix-statistics.js';
export { findings } from './queries/findings.js';
export { findingsOf } from './queries/run-findings.js';
export { remediations } from './queries/remediations.js';
export { approvals, batches, fixRequests, selectionOf } from './queries/fix-requests.js';
export * from './queries/cases.js';
export * from './queries/case-attempts.js';
export * from './queries/case-candidates.js';
export * from './queries/firings.js';
export { teamsOfFindings } from './queries/teams.js';
export { channels, notifications } from './queries/notifications.js';
export * from './queries/organisation.js';
export * from './queries/tokens.js';
export * from './queries/tickets.js';
export * from './queries/export.js';
export * from './queries/feeds.js';
export * from './queries/releases.js';
export * from './queries/inventory.js';

/** A reader of the read models. No query can leave out its scope. */
export interface Reader {
  readonly em: EntityManager;
  readonly scope: RepositoryScope;
  readonly nowMs: number;
}

export interface Selection {
  readonly ids?: readonly string[];
  readonly repositoryId?: string;
}

export interface RepositoryFilter extends Pick<Selection, 'ids'> {
  readonly named?: readonly string[];
  readonly search?: string;
  readonly forge?: string;
  readonly enabled?: boolean;
}

/** By name. */
export function repositoryPage(
  { em, scope }: Reader,
  { ids, named, search, forge, enabled }: RepositoryFilter,
  page: PageRequest = {},
): Promise<Page<RepositoryRow>> {
  const names = named?.map((name) => name.toLowerCase());
  const conditions = [
    among('id', scope),
    among('id', ids),
    named ? { $or: [among('id', named), among('location', named), { [raw('lower(name)')]: { $in: names } }] } : {},
    search ? { [raw('strpos(lower(name), lower(?)) > 0', [search])]: [] } : {},
    typeof enabled === 'boolean' ? { enabled } : {},
    whereOf({ forge }),
  ];
  return paged<RepositoryRow>(
    page,
    ({ name, id }) => [name, id],
    (after, limit) => {
      const where = allOf<RepositoryRow>(...conditions, after ? beyond('name', '$gt', after[0], after[1]) : {});
      return em.find(RepositoryTable, where, { orderBy: { name: 'asc', id: 'asc' }, limit });
    },
  );
}

export async function repositories(reader: Reader, filter: RepositoryFilter): Promise<RepositoryRow[]> {
  return (await repositoryPage(reader, filter)).nodes;
}

interface RunFilter extends Selection {
  readonly statuses?: readonly string[];
  readonly goal?: string;
  readonly branch?: string;
  readonly pullRequest?: number;
}

/** Newest first. */
export function runPage(
  { em, scope }: Reader,
  { ids, repositoryId, statuses, goal, branch, pullRequest }: RunFilter,
  page: PageRequest = {},
): Promise<Page<RunRow>> {
  const conditions = [
    among('repositoryId', scope),
    whereOf({ id: ids, repositoryId, status: statuses, goal, branch }),
    pullRequest ? { pullRequest } : {},
  ];
  return newestFirst<RunRow>(page, conditions, (where, options) => em.find(RunTable, where, options));
}

export async function runs(reader: Reader, selection: Selection): Promise<RunRow[]> {
  return (await runPage(reader, selection)).nodes;
}

/** Newest first. */
export function fixPage(
  { em, scope }: Reader,
  filter: {
    readonly repositoryId?: string;
    readonly runIds?: readonly string[];
    readonly statuses?: readonly string[];
  },
  page: PageRequest = {},
): Promise<Page<FixRow>> {
  const { repositoryId, runIds, statuses } = filter;
  const conditions = [among('repositoryId', scope), whereOf({ repositoryId, runId: runIds, status: statuses })];
  return newestFirst<FixRow>(page, conditions, (where, options) => em.find(FixTable, where, options));
}

/** Needs no scope, as whoever knows a diff's hash has been given the diff. */
export function verifiedFixWith({ em }: Reader, runId: string, diffBlob: string): Promise<FixRow | null> {
  return em.findOne(FixTable, { runId, diffBlob, status: { $ne: 'refuted' } });
}

/** Takes the runs themselves, which only a query with a scope can have given. */
export function eventsOf({ em }: Reader, ofRuns: readonly RunRow[]): Promise<EventRow[]> {
  return em.find(EventTable, { runId: { $in: ofRuns.map(({ id }) => id) } }, { orderBy: { id: 'asc' } });
}

/** Those in which a model took a turn. */
export async function agentAttemptsOf({ em }: Reader, ofRuns: readonly RunRow[]): Promise<AttemptRow[]> {
  const where = { runId: { $in: ofRuns.map(({ id }) => id) } };
  return (await em.find(AttemptTable, where, { orderBy: { sequence: 'asc' } })).filter(({ turns }) => turns.length > 0);
}

interface MemoryFilter extends Selection {
  readonly scope?: 'global' | 'repository';
}

/** Oldest first. The global ones are in every reader's scope. */
export function memoryPage(
  { em, scope }: Reader,
  filter: MemoryFilter,
  page: PageRequest = {},
): Promise<Page<MemoryRow>> {
  const conditions = [
    { deleted: false },
    scope === 'all' ? {} : { $or: [{ repositoryId: null }, among('repositoryId', scope)] },
    filter.scope ? { repositoryId: filter.scope === 'global' ? null : { $ne: null } } : {},
    whereOf({ id: filter.ids, repositoryId: filter.repositoryId }),
  ];
  return paged<MemoryRow>(
    page,
    ({ createdAt, id }) => [createdAt.toISOString(), id],
    (after, limit) => {
      const where = allOf<MemoryRow>(...conditions, after ? beyond('createdAt', '$gt', timeIn(after), after[1]) : {});
      return em.find(MemoryTable, where, { orderBy: { createdAt: 'asc', id: 'asc' }, limit });
    },
  );
}

export async function memories(reader: Reader, filter: MemoryFilter): Promise<MemoryRow[]> {
  return (await memoryPage(reader, filter)).nodes;
}

/** Newest first. Those that were replayed are given only by id. */
export function parkedMessages(
  { em }: Reader,
  { ids, service }: { readonly ids?: readonly string[]; readonly service?: string },
  page: PageRequest = {},
): Promise<Page<ParkedMessageRow>> {
  const conditions = [ids ? among('id', ids) : { replayedAt: null }, whereOf({ service })];
  return paged<ParkedMessageRow>(
    page,
    ({ parkedAt, id }) => [parkedAt.toISOString(), id],
    (after, limit) => {
      const older = after ? beyond('parkedAt', '$lt', timeIn(after), after[1]) : {};
      const orderBy = { parkedAt: 'desc', id: 'asc' } as const;
      return em.find(ParkedMessageTable, allOf<ParkedMessageRow>(...conditions, older), { orderBy, limit });
    },
  );
}

export function parkedCounts({ em }: Reader): Promise<{ service: string; count: number }[]> {
  return em.execute('select service, count(*)::int as count from parked_message where replayed_at is null group by 1');
}

export function snykConnections({ em }: Reader): Promise<SnykConnectionRow[]> {
  return em.findAll(SnykConnectionTable);
}

export async function hasReached({ em }: Pick<Reader, 'em'>, sequence: number): Promise<boolean> {
  return (await em.count(CheckpointTable, { sequence: { $gte: sequence } })) > 0;
}

export async function projectedSequence({ em }: Reader): Promise<number> {
  return (await em.findAll(CheckpointTable))[0]?.sequence ?? 0;
}

/** Past a row, in the order of one property and then of the ids. */
function beyond(property: string, direction: '$gt' | '$lt', value: unknown, id = ''): object {
  return { $or: [{ [property]: { [direction]: value } }, { [property]: value, id: { $gt: id } }] };
}

function among(property: string, values: RepositoryScope | undefined): object {
  return !values || values === 'all' ? {} : { [property]: { $in: values } };
}

function allOf<Row>(...conditions: object[]): FilterQuery<Row> {
  return { $and: conditions } as FilterQuery<Row>;
}
