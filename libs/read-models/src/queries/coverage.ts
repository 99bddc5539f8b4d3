import {
  branchIdOf,
  type Coverage,
  coverageOf,
  type CoverageState,
  type OrganisationSettings,
  settingsOf,
  type Severity,
  trackedBranchesOf,
} from '#domain';
import { type RepositoryRow, RepositoryTable } from '../entities.js';
import { type Page, paged, type PageRequest } from '../paging.js';
import type { Reader } from '../queries.js';
import { type BranchRow, BranchTable } from '../tables/findings.js';
import { failingFeeds } from './feeds.js';
import { organisation } from './organisation.js';
import { countsBy } from './remediations.js';

const REPOSITORIES_A_QUERY = 500;

export interface CoverageFilter {
  readonly repositoryId?: string | null;
  readonly states?: readonly CoverageState[] | null;
}

export interface CoverageRow extends Partial<BranchRow>, Coverage {
  readonly id: string;
  readonly repositoryId: string;
  readonly repositoryName: string;
  readonly branch: string;
  readonly excludedPaths: readonly string[];
}

/** Each tracked branch, and the default branch of each repository that is off, by name. */
export async function coverage(
  reader: Reader,
  filter: CoverageFilter,
  page: PageRequest = {},
): Promise<Page<CoverageRow>> {
  const { em, scope } = reader;
  const shared = await organisation(reader);
  const inScope = [
    scope === 'all' ? {} : { id: { $in: scope } },
    filter.repositoryId ? { id: filter.repositoryId } : {},
  ];
  return paged<CoverageRow>(
    page,
    ({ repositoryName, repositoryId, branch }) => [repositoryName, repositoryId, branch],
    async ([name = '', id = '', branch = ''] = [], limit = Infinity) => {
      const from = { $or: [{ name: { $gt: name } }, { name, id: { $gte: id } }] };
      const isWanted = (row: CoverageRow): boolean =>
        (row.repositoryId !== id || row.branch > branch) && (filter.states?.includes(row.state) ?? true);
      const found: CoverageRow[] = [];
      // A state depends on settings and on the time, so it is not a column to select by.
      const size = Math.min(filter.states ? Infinity : limit + 1, REPOSITORIES_A_QUERY);
      for (let offset = 0; found.length < limit; offset += size) {
        const options = { orderBy: { name: 'asc', id: 'asc' }, limit: size, offset } as const;
        const repositories = await em.find(RepositoryTable, { $and: [...inScope, from] }, options);
        found.push(...(await branchesOf(reader, repositories, shared)).filter(isWanted));
        if (repositories.length < size) break;
      }
      return found.slice(0, limit);
    },
  );
}

/** Takes the branches themselves, which only a query with a scope can have given. */
export async function openCountsOf(
  { em }: Reader,
  branches: readonly CoverageRow[],
): Promise<Record<Severity, number>[]> {
  const rows = await em.execute<{ repository_id: string; branch: string; severity: Severity; count: number }[]>(
    `select repository_id, branch, severity, count(*)::int from finding
    where repository_id in (?) and tracked and status = 'open' group by 1, 2, 3`,
    [branches.map(({ repositoryId }) => repositoryId)],
  );
  const byBranch = Map.groupBy(rows, (row) => branchIdOf(row.repository_id, row.branch));
  return branches.map(({ id }) =>
    countsBy((wanted) => byBranch.get(id)?.find(({ severity }) => severity === wanted)?.count ?? 0),
  );
}

async function branchesOf(
  reader: Reader,
  repositories: readonly RepositoryRow[],
  shared: OrganisationSettings,
): Promise<CoverageRow[]> {
  const branches = repositories.flatMap((connection) => {
    const settings = settingsOf({ connection, chosen: connection.chosen }, shared);
    const names = settings.enabled ? trackedBranchesOf(connection, settings) : [connection.defaultBranch];
    return names.toSorted().map((branch) => ({ id: branchIdOf(connection.id, branch), branch, connection, settings }));
  });
  const feeds = await failingFeeds(reader);
  const rows = await reader.em.find(BranchTable, { id: { $in: branches.map(({ id }) => id) } });
  const byId = new Map(rows.map((row) => [row.id, row]));
  return branches.map(({ id, branch, connection, settings }) => ({
    ...byId.get(id),
    ...coverageOf(connection, settings, byId.get(id) ?? {}, feeds, reader.nowMs),
    id,
    repositoryId: connection.id,
    repositoryName: connection.name,
    branch,
    excludedPaths: settings.excludedPaths,
  }));
}
