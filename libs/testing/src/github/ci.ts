import { APP } from './app.js';
import type { SimulatedRepository } from './repository.js';
import { timeJson } from './resources.js';

export type CiState = 'pending' | 'success' | 'failure' | 'error';

export interface Status {
  readonly id: number;
  readonly commit: string;
  readonly context: string;
  readonly state: CiState;
}

/** Of any App but Suture's. It is completed once it has a conclusion. */
export interface Suite {
  readonly id: number;
  readonly commit: string;
  readonly slug: string;
  createdAtMs: number;
  /** Until it is set, the suite follows its runs. */
  progress?: string;
}

export interface Run {
  readonly id: number;
  readonly suite: Suite;
  readonly name: string;
  /** A status, or a conclusion. */
  readonly progress: string;
}

const UNFINISHED = ['queued', 'in_progress'];

/** What others report on a repository's commits. */
export class SimulatedCi {
  readonly statuses: Status[] = [];
  readonly suites: Suite[] = [];
  readonly runs: Run[] = [];

  constructor(private readonly repository: SimulatedRepository) {}

  /** No webhook is sent, here or for a run. */
  addStatus(commit: string, context: string, state: CiState): Status {
    const status = { id: this.repository.host.nextId(), commit, context, state };
    this.statuses.push(status);
    return status;
  }

  addSuite(commit: string, slug = 'github-actions'): Suite {
    const suite = { id: this.repository.host.nextId(), commit, slug, createdAtMs: Date.now() };
    this.suites.push(suite);
    return suite;
  }

  /** A second of the same name is a re-run. */
  addRun(suite: Suite, name: string, progress: string): Run {
    const run = { id: this.repository.host.nextId(), suite, name, progress };
    this.runs.push(run);
    return run;
  }

  async announce(report: Status | Run): Promise<void> {
    if ('context' in report) {
      const signature = { date: timeJson(0) };
      const commit = { commit: { author: signature, committer: signature } };
      await this.repository.send('status', 'ci', { ...statusJson(report), sha: report.commit, commit });
      return;
    }
    const action = UNFINISHED.includes(report.progress) ? 'created' : 'completed';
    await this.repository.send('check_run', 'ci', { action, check_run: runJson(report) });
  }

  suiteJson(suite: Suite): object {
    const latest = new Map(this.runs.filter((run) => run.suite === suite).map((run) => [run.name, run.progress]));
    const all = [...latest.values()];
    const ofRuns = all.find((it) => UNFINISHED.includes(it)) ?? all.find((it) => it !== 'success') ?? all[0];
    const { id, commit, slug, createdAtMs, progress = ofRuns ?? 'queued' } = suite;
    return {
      id,
      head_sha: commit,
      app: otherAppJson(slug),
      created_at: timeJson(createdAtMs),
      ...progressJson(progress),
    };
  }
}

export function statusJson({ id, context, state }: Status): object {
  return { id, context, state, description: null, target_url: `https://ci.example.com/${id}` };
}

export function runJson({ id, suite, name, progress }: Run): object {
  const place = { head_sha: suite.commit, check_suite: { id: suite.id }, html_url: `https://ci.example.com/${id}` };
  return { id, name, ...place, app: otherAppJson(suite.slug), ...progressJson(progress) };
}

function otherAppJson(slug: string): object {
  return { id: APP.id + slug.length, slug, name: slug };
}

function progressJson(progress: string): object {
  return UNFINISHED.includes(progress)
    ? { status: progress, conclusion: null }
    : { status: 'completed', conclusion: progress };
}
