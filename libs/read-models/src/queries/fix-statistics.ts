import type { Reader } from '../queries.js';

export interface FixCounts {
  readonly fixedCount: number;
  readonly medianSecondsToFix: number | null;
  readonly openedCount: number;
  readonly endedCount: number;
  readonly mergedCount: number;
  readonly declinedCount: number;
  readonly watchedCount: number;
  readonly rolledBackCount: number;
}

export async function fixCounts(
  { em, scope }: Reader,
  { from, repositoryId }: { readonly from: Date; readonly repositoryId?: string | null },
): Promise<FixCounts> {
  const lists = [scope, repositoryId ? [repositoryId] : 'all'].filter((ids) => ids !== 'all');
  const within = lists.map(() => 'and repository_id in (select jsonb_array_elements_text(?::jsonb))').join(' ');
  const values = [from, ...lists.map((ids) => JSON.stringify(ids))];
  return em.execute<FixCounts>(
    `select * from (
      select count(*)::int as "fixedCount",
        percentile_cont(0.5) within group (order by extract(epoch from closed_at - opened_at)::float8) as "medianSecondsToFix"
      from finding where status = 'closed' and closed_as = 'fixed' and closed_at >= ? ${within}
    ) findings, (
      select count(opened_at)::int as "openedCount",
        count(*) filter (where stage = 'ended')::int as "endedCount",
        count(*) filter (where stage = 'merged')::int as "mergedCount",
        count(*) filter (where stage = 'declined')::int as "declinedCount"
      from fix_request where requested_at >= ? ${within}
    ) requests, (
      select count(distinct (case_id, digest))::int as "watchedCount",
        count(distinct (case_id, digest)) filter (where state = 'rolled-back')::int as "rolledBackCount"
      from recovery_window where opens_at >= ? ${within}
    ) windows`,
    [...values, ...values, ...values],
    'get',
  );
}
