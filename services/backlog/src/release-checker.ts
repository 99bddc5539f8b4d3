import { Injectable } from '@nestjs/common';
import { ListReleases, MAX_LISTING_QUESTIONS, PlanFindings } from '#commands';
import {
  type Blocked,
  branchBacklog,
  duePlan,
  keyOfQuestion,
  type ListingQuestion,
  MAX_PLANNING_RUNS_A_CHECK,
  openFindings,
  questionOf,
  readSettings,
  type ReleaseCheck,
  releaseWatch,
} from '#domain';
import { Clock, Commands, type Held, Log } from '#log';
import { Candidates, queries, type Reader } from '#read-models';

const MAX_PROBLEMS = 20;

interface Waiting {
  readonly repositoryId: string;
  readonly branch: string;
  readonly findings: readonly Blocked[];
}

interface Occasion {
  /** Whether a person asked for it. */
  readonly asked: boolean;
  readonly repositoryId?: string;
}

/** Asks the registries about every awaited package, and has the planner look again where there is news. */
@Injectable()
export class ReleaseChecker {
  constructor(
    private readonly log: Log,
    private readonly commands: Commands,
    private readonly clock: Clock,
    private readonly candidates: Candidates,
  ) {}

  async check(watch: Held<typeof releaseWatch>, { asked, repositoryId = '' }: Occasion): Promise<ReleaseCheck> {
    const branches = await this.waitingBranches(repositoryId, asked, watch.signal);
    const questions = questionsOf(branches);
    const { digests, problems } = await this.ask(questions, watch.state.generation + 1, watch.signal);
    if (branches.length > 0) await watch.execute({ type: 'Asked', packageCount: questions.length });

    const runIds: string[] = [];
    let postponed = false;
    for (const { findings, ...place } of branches) {
      const { settings: policy } = await readSettings(this.log, place.repositoryId);
      const plan = duePlan(findings, { digests, policy, nowMs: this.clock.nowMs() });
      if (!plan) continue;
      if ((postponed = runIds.length === MAX_PLANNING_RUNS_A_CHECK)) break;
      const { runId } = await this.commands.send(PlanFindings, { ...place, ...plan, asked });
      if (runId) runIds.push(runId);
    }
    const counts = { packageCount: questions.length, unreachableCount: questions.length - digests.size };
    const check = { repositoryId, atMs: this.clock.nowMs(), ...counts, problems, runIds, postponed };
    await watch.execute({ type: 'Checked', check });
    return check;
  }

  /** The read model names the candidates, and each branch's own backlog says what it waits for. */
  private async waitingBranches(only: string, asked: boolean, signal: AbortSignal): Promise<Waiting[]> {
    const sequence = await this.log.lastSequenceOf('branch');
    if (sequence === 0) return [];
    // The timer can fall due before the tables are made. A person is told of a database that is down.
    if (!asked) await this.candidates.reach(sequence, signal);
    const waiting: Waiting[] = [];
    const reader: Reader = { em: this.candidates.em, scope: only ? [only] : 'all', nowMs: this.clock.nowMs() };
    for (const branchId of await queries.blockedBranchIds(reader)) {
      const state = await this.log.read(branchBacklog, branchId);
      const findings = openFindings(state)
        .filter(({ blockedBy }) => blockedBy.length > 0)
        .map(({ id, blockedBy, learnedAtMs }) => ({ id, blockedBy, learnedAtMs }));
      if (state.tracked) waiting.push({ repositoryId: state.repositoryId, branch: state.branch, findings });
    }
    return waiting;
  }

  private async ask(
    all: readonly ListingQuestion[],
    generation: number,
    signal: AbortSignal,
  ): Promise<{ digests: Map<string, string>; problems: string[] }> {
    const digests = new Map<string, string>();
    const problems: string[] = [];
    for (let at = 0; at < all.length; at += MAX_LISTING_QUESTIONS) {
      signal.throwIfAborted();
      const questions = all.slice(at, at + MAX_LISTING_QUESTIONS);
      const answers = await this.commands.send(ListReleases, { questions, generation });
      for (const [index, question] of questions.entries()) {
        const { digest, failure } = answers[index] ?? {};
        if (digest !== undefined) digests.set(keyOfQuestion(question), digest);
        if (failure !== undefined && problems.length < MAX_PROBLEMS) problems.push(failure);
      }
    }
    return { digests, problems };
  }
}

/** Sorted, so that a registry which hangs holds up few batches besides its own. */
function questionsOf(branches: readonly Waiting[]): ListingQuestion[] {
  const awaited = branches.flatMap(({ findings }) => findings).flatMap(({ blockedBy }) => blockedBy);
  const byKey = new Map(awaited.flatMap((one) => questionOf(one) ?? []).map((it) => [keyOfQuestion(it), it]));
  return [...byKey].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, question]) => question);
}
