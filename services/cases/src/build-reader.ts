import {
  awaitsApproval,
  type Blobs,
  budget,
  budgetIdOf,
  type Build,
  type BuildFacts,
  type Case,
  dayOf,
  fellShort,
  fixQueue,
  getJson,
  meter,
  nextRunIdOf,
  ownPullRequest,
  type OwnPullRequest,
  run,
  type RunResult,
  type Setback,
  setbackOf,
  sightingOf,
  type StartedRun,
  verdictOf,
} from '#domain';
import type { CaseChecked } from '#events';
import type { Clock, Log } from '#log';

interface Standing {
  readonly facts: BuildFacts;
  /** Why the run that the case waits for has ended with nothing pushed. */
  readonly stop?: Setback | 'cap-reached';
}

/** Reads how a case's build stands from those who own its parts. */
export class BuildReader {
  constructor(
    private readonly log: Log,
    private readonly blobs: Blobs,
    private readonly clock: Clock,
  ) {}

  /** Whether the queue has yet to take the build, or its latest retry. */
  async isUnstarted(state: Case, { requested: { requestId }, running, retries }: Build): Promise<boolean> {
    if (!running) return false;
    const queued = (await this.log.read(fixQueue, state.repositoryId)).requests.find(({ id }) => id === requestId);
    if (queued) return (queued.forCase?.remakes ?? 0) < retries.length;
    return !(await this.log.read(run, nextRunIdOf({ id: requestId, runCount: 0 })));
  }

  async read(state: Case, build: Build, otherRunId?: string): Promise<Standing> {
    const { requestId } = build.requested;
    const queued = (await this.log.read(fixQueue, state.repositoryId)).requests.find(({ id }) => id === requestId);
    const latest = await this.lastOf(queued?.runId ?? nextRunIdOf({ id: requestId, runCount: 0 }));
    // After the run, so that one which has ended is not seen without what it pushed.
    const own = await this.log.read(ownPullRequest, requestId);
    const isHeld = latest !== undefined && awaitsApproval(latest);
    const isOver = latest?.ended !== undefined;
    const hasFailed = isOver && own?.fix.runId !== latest.request.runId && build.running;

    const made = own ? await this.checkedIn(own.fix.runId, own.fix.commit) : undefined;
    const unpushed = !own && (isHeld || isOver) ? await this.checkedIn(latest.request.runId, '') : undefined;
    const verdicts = [made, unpushed, own && (await this.verifiedIn(otherRunId, own))].filter((it) => it !== undefined);
    const facts = {
      running: hasFailed || !(isOver || isHeld),
      awaitsApproval: isHeld,
      pullRequest: own && sightingOf(own),
      verdicts: verdicts.toSorted((a, b) => a.requestedAtMs - b.requestedAtMs),
    };
    // A held fix that is discarded ends its run with the case not running.
    const isStopped = hasFailed || (isOver && !own);
    return { facts, stop: isStopped ? await this.whyStopped(latest) : undefined };
  }

  private async lastOf(runId: string): Promise<StartedRun | undefined> {
    const started = await this.log.read(run, runId);
    return started?.ended?.continuedAs ? this.lastOf(started.ended.continuedAs) : started;
  }

  private async checkedIn(runId: string, head: string): Promise<CaseChecked | undefined> {
    const [started, metered] = await Promise.all([this.log.read(run, runId), this.log.read(meter, runId)]);
    return started && verdictOf(started, head, metered);
  }

  private async verifiedIn(runId: string | undefined, own: OwnPullRequest): Promise<CaseChecked | undefined> {
    const started = runId ? await this.log.read(run, runId) : undefined;
    return started?.request.proposed?.branch === own.opened.branch
      ? this.checkedIn(started.request.runId, '')
      : undefined;
  }

  private async whyStopped(ended: StartedRun): Promise<Setback | 'cap-reached'> {
    const { requestedAtMs } = ended.request;
    for (const day of new Set([requestedAtMs, this.clock.nowMs()].map(dayOf))) {
      if (fellShort(ended, await this.log.read(budget, budgetIdOf(day)))) return 'cap-reached';
    }
    const blob = ended.ended?.resultBlob;
    const findings = blob ? (await getJson<RunResult>(this.blobs, blob)).findings : [];
    return setbackOf(ended, findings.find(({ outcome }) => outcome === 'could-not-fix')?.reason ?? undefined);
  }
}
