import { CAPPED_STAGES, type Case, type CasePolicy, FIX_CLASSES, levelOf, SEVERITIES } from '#domain';
import { FixStage, wordFor } from '#events';
import type { Reader } from '../queries.js';
import { CaseTable } from '../tables/cases.js';

// These name candidates for the service that decides, and so read past every scope.
type Anywhere = Pick<Reader, 'em'>;

const PAGE = 500;

export interface Remediation {
  readonly repositoryId: string;
  readonly branch: string;
  readonly remediationId: string;
}

/** The most urgent with a fix, in a repository that has room. What a case has dealt with opens no other. */
export async function remediationToOpen({ em }: Anywhere, policy: CasePolicy): Promise<Remediation | undefined> {
  const [first] = await em.execute<Remediation[]>(
    `select repository_id as "repositoryId", branch, remediation_id as "remediationId" from finding
      where tracked and status = 'open' and fixable and severity_rank <= ?
        and repository_id not in (select repository_id from case_file
          where settled_at is null and unattended group by 1 having count(*) >= ?)
        and not exists (select from case_file known where known.remediation_id = finding.remediation_id
          and (known.settled_at is null or known.settled_at >= finding.opened_at))
      order by rank limit 1`,
    [SEVERITIES.indexOf(policy.minimumSeverity), policy.maxOpening],
  );
  return first;
}

export interface ReadyCase {
  readonly id: string;
  /** Its build would open a pull request, for findings that are not in KEV. */
  readonly needsRoom: boolean;
}

/**
 * The worst, and of those the oldest. Full repositories offer only cases that need no room: those at their cap, which is
 * `defaultCap` unless they have their own, and those that the caller has found full.
 */
export async function caseReadyFor(
  { em }: Anywhere,
  step: 'scope' | 'build',
  policy: CasePolicy,
  defaultCap: number,
  passed: { readonly caseIds: readonly string[]; readonly fullRepositoryIds: readonly string[] },
): Promise<ReadyCase | undefined> {
  const built = FIX_CLASSES.filter((each) => step === 'scope' || ['build', 'auto'].includes(levelOf(policy, each)));
  const capped = CAPPED_STAGES.map((stage) => wordFor(FixStage, stage));
  const [first] = await em.execute<ReadyCase[]>(
    `select id, needs_room as "needsRoom" from case_file, lateral (select next_step = 'build'
        and repository_id is not null and state ->> 'build' is null
        and not exists (select from finding where kev and status = 'open' and remediation_id = case_file.remediation_id)
        as needs_room) room
      where next_step = ? and (fix_class is null or fix_class in (?)) and id not in (?)
        and not (needs_room and (repository_id in (?) or repository_id in (
          select repository.id from repository join fix_request on fix_request.repository_id = repository.id
          where stage in (?) group by 1 having count(*) >= coalesce((chosen ->> 'maxOpenPullRequests')::int, ?))))
      order by severity_rank, sequence limit 1`,
    // SQL has no empty list.
    [step, ...[built, passed.caseIds, passed.fullRepositoryIds, capped].map((list) => ['', ...list]), defaultCap],
  );
  return first;
}

export async function unsettledCasesOf({ em }: Anywhere, remediationIds: readonly string[]): Promise<string[]> {
  const rows = await em.find(
    CaseTable,
    { remediationId: { $in: remediationIds }, settledAt: null },
    { fields: ['id'] },
  );
  return rows.map(({ id }) => id);
}

/** All that are neither merged nor ended, a page at a time. */
export async function* unsettledCases({ em }: Anywhere): AsyncGenerator<Case[]> {
  for (let after = 0; ;) {
    const rows = await em.find(
      CaseTable,
      { settledAt: null, sequence: { $gt: after } },
      { fields: ['sequence', 'state'], orderBy: { sequence: 'asc' }, limit: PAGE },
    );
    const last = rows.at(-1);
    if (!last) return;
    yield rows.map(({ state }) => state);
    after = last.sequence;
  }
}
