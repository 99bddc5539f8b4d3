import type { Client } from './client.js';
import type { FilterOptions } from './filter-options.js';
import type { FindingFilter } from './operations.generated.js';
import { repositoryIdOf } from './repositories.js';
import { teamIdsOf } from './teams.js';

export async function filterFrom(client: Client, options: FilterOptions): Promise<FindingFilter> {
  const { repo, branch, remediation, severity, kind, status, untracked, kev, overdue, fixable, usage } = options;
  return {
    asOf: options.asOf,
    repositoryId: await repositoryIdOf(client, repo),
    branch,
    teamIds: options.team && (await teamIdsOf(client, options.team)),
    remediationIds: remediation,
    severities: severity?.map((word) => enumValue(word)),
    kind: kind === undefined ? undefined : enumValue(kind),
    status: status === undefined ? undefined : enumValue(status),
    tracked: untracked ? false : undefined,
    kev,
    overdue,
    fixable,
    ...(options.ticket === false ? { hasTicket: false } : { ticket: options.ticket }),
    usage: usage === undefined ? undefined : enumValue(usage),
    package: options.package,
    rule: options.rule,
    search: options.search,
  };
}

/** For a word that its option has checked. */
export function enumValue(word: string): never {
  return word.toUpperCase().replaceAll('-', '_') as never;
}
