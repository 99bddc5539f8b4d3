import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { commandLineOf, type Job, type JobReport, messageOf, objectionToJob, Refusal, RUNNER_UNKNOWN } from '#domain';
import { execute } from './execute.js';
import type { Identity } from './identity.js';
import type { Journal, Report } from './journal.js';
import { say } from './say.js';
import type { Claim, Server } from './server.js';

const RETRY_MS = { first: 200, longest: 5000 };
/** Keeps it from spinning on a server that answers at once, and always with the same. */
const POLL_GAP_MS = 100;
/** How long a runner that is stopping goes on trying to report. The rest waits on its disk. */
const LAST_REPORT_MS = 3000;

interface Terms {
  readonly identity: Identity;
  readonly allow: readonly string[];
  readonly concurrency: number;
  readonly secrets: readonly string[];
  /** Take no more jobs, and stop once those that run have ended. */
  readonly draining: AbortSignal;
  /** End those too. */
  readonly ending: AbortSignal;
}

export class Runner {
  /** Jobs that it runs, or has yet to report. */
  private readonly holding = new Map<string, Promise<void>>();
  private running = 0;
  /** Ends the poll under way, whose terms no longer hold. */
  private poll = new AbortController();
  private readonly leaving = new AbortController();
  private isAway = false;

  constructor(
    private readonly server: Server,
    private readonly journal: Journal,
    private readonly terms: Terms,
  ) {}

  /** Until it is told to stop, or its credential is refused. Neither cuts a command short. */
  async run(): Promise<void> {
    const { draining } = this.terms;
    draining.addEventListener('abort', () => {
      if (this.running > 0) say('Stopping once what runs has ended. A second signal ends it now.');
      this.poll.abort();
    });
    for (const report of await this.journal.undelivered()) this.hold(report, this.deliver(report));
    try {
      // It polls while it drains, too, or the server would take it for lost.
      while (!draining.aborted || this.running > 0) await this.takeJobs();
    } finally {
      while (this.running > 0) await sleep(POLL_GAP_MS);
      setTimeout(() => this.leaving.abort(), LAST_REPORT_MS).unref();
      await Promise.all(this.holding.values());
    }
  }

  private async takeJobs(): Promise<void> {
    const { allow: programs, concurrency, draining } = this.terms;
    const { signal } = (this.poll = new AbortController());
    const isFull = (): boolean => draining.aborted || this.running >= concurrency;
    const ask = (): Promise<Job[]> =>
      this.server.poll({ programs, holding: [...this.holding.keys()], full: isFull() }, signal);
    const jobs = await this.persisting(ask, signal).catch((error: unknown) => {
      if (signal.aborted) return [];
      throw error;
    });
    for (const job of jobs) {
      if (isFull() || this.holding.has(job.id)) continue;
      const claim = { actionId: job.id, claimId: randomBytes(10).toString('hex') };
      this.hold(claim, this.work(job, claim));
    }
    if (!signal.aborted) await sleep(POLL_GAP_MS);
  }

  private hold({ actionId }: Claim, work: Promise<void>): void {
    const ended = work.catch((error: unknown) => say(`${actionId}: ${messageOf(error)}`));
    this.holding.set(
      actionId,
      ended.finally(() => this.holding.delete(actionId)),
    );
  }

  private async work(job: Job, claim: Claim): Promise<void> {
    let report: Report;
    this.running++;
    try {
      const objection = await this.admit(job, claim);
      if (objection === undefined) say(`${job.id} starts: ${commandLineOf(job.argv)}`);
      const outcome: JobReport =
        objection === undefined
          ? await execute(job, claim, this.terms.secrets, this.terms.ending)
          : { outcome: 'refused', reason: objection.slice(0, 1000) };
      report = { ...claim, ...outcome };
      say(`${job.id} ${accountOf(outcome)}`);
      await this.journal.keep(report).catch((error: unknown) => say(`Its result is not on disk: ${messageOf(error)}`));
    } finally {
      if (this.running-- >= this.terms.concurrency || this.terms.draining.aborted) this.poll.abort();
    }
    await this.deliver(report);
  }

  /** Why the job must not start, if so. Otherwise it is on disk, and the server has it as running. */
  private async admit(job: Job, claim: Claim): Promise<string | undefined> {
    const { identity, allow, draining } = this.terms;
    const objection = objectionToJob(job, identity, Date.now());
    if (objection) return objection;
    const [program = ''] = job.argv;
    if (!allow.includes(program)) return `The runner was not started with --allow ${commandLineOf([program])}.`;
    try {
      if (!(await this.journal.take(claim, job))) return 'The runner has taken this job before, and runs none twice.';
    } catch (error) {
      return `The runner could not record the job: ${messageOf(error)}`;
    }
    try {
      // The server has the last word on an approval that was withdrawn since it was sealed.
      const late = (): string | undefined => objectionToJob(job, identity, Date.now());
      await this.persisting(async () => late() ?? this.server.start(claim, this.terms.ending), draining);
      return late();
    } catch (error) {
      return error instanceof Refusal ? error.message : 'The runner was stopped before it could start it.';
    }
  }

  private async deliver(report: Report): Promise<void> {
    const { signal } = this.leaving;
    try {
      await this.persisting(() => this.server.report(report, signal), signal);
    } catch (error) {
      if (!(error instanceof Refusal) || error.code === RUNNER_UNKNOWN) {
        return say(`The result of ${report.actionId} is kept, and will be reported at the next start.`);
      }
      say(`Suture did not take the result of ${report.actionId}: ${error.message}`);
    }
    await this.journal.delivered(report);
  }

  /** Repeats a call until it is answered or refused, or the signal fires. */
  private async persisting<Answer>(call: () => Promise<Answer>, signal: AbortSignal): Promise<Answer> {
    for (let waitMs = RETRY_MS.first; ; waitMs = Math.min(waitMs * 2, RETRY_MS.longest)) {
      try {
        const answer = await call();
        if (this.isAway) say('Suture answers again.');
        this.isAway = false;
        return answer;
      } catch (error) {
        if (error instanceof Refusal || signal.aborted) throw error;
        if (!this.isAway) say(`${messageOf(error)} Trying again until it answers.`);
        this.isAway = true;
      }
      await sleep(waitMs * (0.5 + Math.random() / 2), undefined, { signal });
    }
  }
}

function accountOf(report: JobReport): string {
  if (report.outcome === 'refused') return `is refused. ${report.reason}`;
  if (report.outcome === 'interrupted') return 'was interrupted.';
  return report.timedOut ? 'was ended at its timeout.' : `exited with ${report.exitCode}.`;
}
