import { type CiJob, MINUTE_MS } from '#domain';
import { CheckStatus } from '#events';
import { unlessNamesake } from '../own-check.js';
import type { Listings } from './listings.js';
import { PAGE_SIZE, type Permissions, type Session } from './session.js';

const PERMISSIONS: Permissions = { checks: 'read', metadata: 'read', statuses: 'read' };
/** GitHub queues a suite for every App that may write checks, and for one that writes none it stays queued for ever. */
const FIRST_RUN_WITHIN_MS = 5 * MINUTE_MS;
/** Its suites are workflows, which are queued only when they are to run. */
const ACTIONS = 'github-actions';
const NEVER_STARTED = 'A workflow is queued and has not started. If it never does, a new commit leaves it behind.';

/** Any other is a failure. */
const ENDINGS: Partial<Record<string, CheckStatus>> = {
  success: CheckStatus.PASS,
  pending: CheckStatus.PENDING,
  neutral: CheckStatus.NOT_APPLICABLE,
  skipped: CheckStatus.NOT_APPLICABLE,
};

interface Status {
  readonly context: string;
  readonly state: string;
  readonly description: string | null;
  readonly target_url: string | null;
}

interface Progress {
  readonly id: number;
  readonly status: string | null;
  readonly conclusion: string | null;
  readonly app: { readonly id: number; readonly slug?: string; readonly name: string } | null;
}

interface Suite extends Progress {
  readonly created_at: string | null;
}

interface Run extends Progress {
  readonly name: string;
  readonly check_suite: { readonly id: number } | null;
  readonly html_url: string | null;
  readonly output: { readonly title: string | null };
}

const STATUS_FIELDS = ['context', 'state', 'description', 'target_url'];
const PROGRESS_FIELDS = ['id', 'status', 'conclusion', 'app', 'slug', 'name'];
const RUN_FIELDS = [...PROGRESS_FIELDS, 'check_suite', 'html_url', 'output', 'title'];

/** While nothing changes, it is three requests, each answered with 304. */
export async function ciOf(session: Session, listings: Listings, ref: string): Promise<CiJob[]> {
  const { appId } = await session.identity();
  const isOthers = ({ app }: Progress): boolean => app?.id !== appId;
  return session.on(async (api) => {
    let nowMs = 0;
    async function all<Item>(list: string, fields: readonly string[], more = {}): Promise<Item[]> {
      const route = `GET /repos/{owner}/{repo}/commits/{ref}/${list}`;
      const pages = await Array.fromAsync(
        listings.pages<Item>(api, route, { ref, per_page: PAGE_SIZE, ...more }, fields),
      );
      nowMs = Math.max(nowMs, ...pages.map(({ readAtMs }) => readAtMs));
      return pages.flatMap(({ items }) => items);
    }
    // Suites first: one that had ended by then has no run that the later list could lack.
    const suites = (await all<Suite>('check-suites', [...PROGRESS_FIELDS, 'created_at'])).filter(isOthers);
    const [runs, statuses] = await Promise.all([
      all<Run>('check-runs', RUN_FIELDS, { filter: 'all' }),
      all<Status>('status', STATUS_FIELDS),
    ]);
    const latest = latestOf(runs.filter(isOthers));
    const bySuite = Map.groupBy(latest, ({ check_suite: suite }) => suite?.id);
    return [
      ...statuses.map(jobOfStatus),
      ...latest.map(jobOfRun),
      ...suites.flatMap((suite) => jobOfSuite(suite, bySuite.get(suite.id) ?? [], nowMs) ?? []),
    ].map(unlessNamesake);
  }, PERMISSIONS);
}

/** A re-run stays in its suite. Two workflows may share a job's name, so only a cancelled one yields to another's. */
function latestOf(runs: readonly Run[]): Run[] {
  const oldestFirst = runs.toSorted((a, b) => a.id - b.id);
  const inSuites = new Map(oldestFirst.map((run) => [`${run.check_suite?.id} ${run.name}`, run]));
  const nameOf = ({ app, name }: Run): string => `${app?.id} ${name}`;
  const ran = oldestFirst.filter(({ conclusion }) => conclusion !== 'skipped');
  const lastIds = new Map(ran.map((run) => [nameOf(run), run.id]));
  return [...inSuites.values()].filter((run) => run.conclusion !== 'cancelled' || lastIds.get(nameOf(run)) === run.id);
}

function jobOfStatus({ context: name, state, description, target_url: url }: Status): CiJob {
  return { name, status: ENDINGS[state] ?? CheckStatus.FAIL, detail: description || state, url: url ?? '' };
}

function jobOfRun(run: Run): CiJob {
  return { ...jobOf(run.name, run), ...(run.output.title && { detail: run.output.title }), url: run.html_url ?? '' };
}

/** A suite tells what its runs cannot: that more are to come, that none could start, or that a namesake hid one. */
function jobOfSuite(suite: Suite, runs: readonly Run[], nowMs: number): CiJob | undefined {
  const job = jobOf(suite.app?.name ?? 'A check suite', suite);
  if (runs.some((run) => jobOfRun(run).status === job.status)) return undefined;
  if (job.status !== CheckStatus.PENDING) {
    return job.status === CheckStatus.FAIL && suite.conclusion !== 'cancelled' ? job : undefined;
  }
  const isAbandoned = runs.length === 0 && nowMs - Date.parse(suite.created_at ?? '') > FIRST_RUN_WITHIN_MS;
  if (!isAbandoned) return job;
  return suite.app?.slug === ACTIONS ? { ...job, detail: NEVER_STARTED } : undefined;
}

function jobOf(name: string, { status, conclusion }: Progress): CiJob {
  const word = status === 'completed' ? (conclusion ?? '') : 'pending';
  return { name, status: ENDINGS[word] ?? CheckStatus.FAIL, detail: conclusion ?? status ?? '', url: '' };
}
