import { type Check, CheckSchema, CheckStatus, type Ci, type Ci_Job, CiSchema, create } from '#events';

export type CiJob = Omit<Ci_Job, '$typeName'>;

/** An event must stay small, and a commit can have thousands of jobs. */
const MAX_JOBS_KEPT = 50;
const MAX_NAMED = 3;
const MAX_NAME_LENGTH = 100;
const MAX_TEXT_LENGTH = 500;
const WORST_FIRST = [CheckStatus.FAIL, CheckStatus.PENDING, CheckStatus.PASS, CheckStatus.NOT_APPLICABLE];

/** CI is green when some job passed, and none failed or is still to end. */
export function judgeCi(commit: string, reported: readonly CiJob[]): Ci {
  const jobs = reported
    .map(bounded)
    .toSorted((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status) || compare(a, b));
  const [worst] = jobs;
  const alike = jobs.filter(({ status }) => status === worst?.status);
  const more = alike.length > MAX_NAMED ? ` and ${alike.length - MAX_NAMED} more` : '';
  const names =
    alike
      .slice(0, MAX_NAMED)
      .map(({ name }) => name)
      .join(', ') + more;
  const as = (status: CheckStatus, summary: string): Ci =>
    create(CiSchema, { commit, status, summary, jobs: jobs.slice(0, MAX_JOBS_KEPT) });

  switch (worst?.status) {
    case undefined:
      return as(CheckStatus.DID_NOT_RUN, "No CI has reported on this commit. Suture's own check is not CI.");
    case CheckStatus.NOT_APPLICABLE:
      return as(CheckStatus.DID_NOT_RUN, `No job of CI passed: all were skipped or neutral (${names}).`);
    case CheckStatus.PENDING:
      return as(CheckStatus.PENDING, `CI has not finished: ${names}.`);
    case CheckStatus.PASS:
      return as(CheckStatus.PASS, `CI is green: ${names} passed.`);
    default:
      return as(CheckStatus.FAIL, `CI failed: ${names}.`);
  }
}

export function unreadableCi(commit: string, why: string): Ci {
  const summary = cut(`CI could not be read. ${why}`, MAX_TEXT_LENGTH);
  return create(CiSchema, { commit, status: CheckStatus.DID_NOT_RUN, summary });
}

/** What is known of another commit says nothing of the head. */
export function ciCheckOf({ ci, headCommit }: { readonly ci?: Ci; readonly headCommit: string }): Check {
  const { status, summary } =
    ci?.commit === headCommit
      ? ci
      : { status: CheckStatus.PENDING, summary: 'The CI of this head has not been read yet.' };
  return create(CheckSchema, { name: 'ci', status, summary });
}

/** Whoever can post a status chooses its words and its link. */
function bounded({ name, status, detail, url }: CiJob): CiJob {
  const isLink = /^https?:\/\/\S+$/i.test(url) && url.length <= MAX_TEXT_LENGTH;
  return { name: cut(name, MAX_NAME_LENGTH), status, detail: cut(detail, MAX_TEXT_LENGTH), url: isLink ? url : '' };
}

function cut(text: string, length: number): string {
  return text.slice(0, length).toWellFormed();
}

/** The order in which a forge lists them must not look like a change. */
function compare(a: CiJob, b: CiJob): number {
  const [one, other] = [JSON.stringify(a), JSON.stringify(b)];
  return Number(one > other) - Number(one < other);
}
