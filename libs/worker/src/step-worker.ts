import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { OpenMirror } from '#commands';
import { type Answer, RELEASE_WATCH_ID, releaseWatch, run, type StepDecider } from '#domain';
import type { RunRequest } from '#events';
import { BlobStore, Bus, Clock, Commands, fairShare, Log } from '#log';
import { Config } from '#platform';
import { failingOnOutage, type NoteOutage, type StepContext } from '#steps';
import { type GitStore, GitStores, type History, type Remote, type Tree } from '#workspace';
import { type Means, meansOf } from './means.js';

const CANCEL_CHECK_MS = 500;
const STEPS_AT_ONCE = 16;
/** The rest are kept for other repositories. */
const STEPS_OF_A_REPOSITORY = 12;

type Place = Pick<RunRequest, 'repositoryId' | 'runId' | 'commit'>;

export interface WorkerContext extends StepContext {
  /** This service's own copy of the repository, holding the run's commits. */
  readonly checkout: GitStore;
  /** Fetches the past of the run's commit, which the checkout leaves out. */
  readonly history: () => Promise<History>;
}

/** What scanner, fixer and verifier share: a lease, a checkout of their own, and an eye on cancellation. */
@Injectable()
export class StepWorker {
  private readonly checkouts: GitStores;
  private readonly histories: GitStores;
  private readonly places = pLimit(STEPS_AT_ONCE);
  private readonly meansFor: (request: RunRequest, generation: number) => Means;

  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly commands: Commands,
    private readonly clock: Clock,
    private readonly bus: Bus,
    config: Config,
  ) {
    this.checkouts = new GitStores((id) => config.expiringDir('checkouts', bus.user, id));
    this.histories = new GitStores((id) => config.expiringDir('histories', bus.user, id));
    this.meansFor = meansOf(bus.user, config, commands, blobs);
  }

  async answer<A extends Answer>(
    decider: StepDecider<A>,
    { runId, stepId }: { readonly runId: string; readonly stepId: string },
    work: (context: WorkerContext, noteOutage: NoteOutage) => Promise<A>,
  ): Promise<void> {
    const started = await this.log.read(run, runId);
    if (!started || started.ended) return;
    const { repositoryId, requestedAtMs: sinceMs } = started.request;
    const limit = { name: this.bus.user, count: STEPS_OF_A_REPOSITORY };
    await fairShare.run({ repositoryId, runId, sinceMs, limit }, () =>
      this.places(() => this.answerNow(decider, runId, stepId, work)),
    );
  }

  private async answerNow<A extends Answer>(
    decider: StepDecider<A>,
    runId: string,
    stepId: string,
    work: (context: WorkerContext, noteOutage: NoteOutage) => Promise<A>,
  ): Promise<void> {
    // It may have ended while this waited.
    const started = await this.log.read(run, runId);
    if (!started || started.ended) return;
    await this.log.withLease(decider, stepId, async (held) => {
      if (held.state) return;
      const ended = new AbortController();
      const signal = AbortSignal.any([held.signal, ended.signal]);
      void this.whenEnded(runId, signal).then(
        () => ended.abort(),
        () => undefined,
      );
      try {
        const context = await this.contextOf(started.request, signal);
        const answer = await failingOnOutage(this.blobs, (blobs, noteOutage) =>
          work({ ...context, blobs }, noteOutage),
        );
        // Work that was cut short may have mistaken that for a result.
        signal.throwIfAborted();
        await held.execute(answer);
      } catch (error) {
        if (!ended.signal.aborted) throw held.signal.aborted ? held.signal.reason : error;
      }
    });
  }

  async contextOf(request: RunRequest, signal: AbortSignal): Promise<WorkerContext> {
    const checkout = await this.checkOut(request, signal);
    // A release that the watch has seen must not be missing from this worker's cache.
    const { generation } = await this.log.read(releaseWatch, RELEASE_WATCH_ID);
    return {
      ...this.meansFor(request, generation),
      request,
      checkout,
      history: () => this.historyOf(request, signal),
      tree: checkout.tree(request.commit),
      change: request.baseCommit ? await checkout.change(request.baseCommit, request.commit) : undefined,
      policy: checkout.tree(request.policyCommit),
      revisedFrom: request.revision && checkout.tree(request.revision.baseCommit),
      blobs: this.blobs,
      nowMs: this.clock.nowMs(),
      signal,
    };
  }

  /** For work on a commit that is no step of a run. `runId` names that work. */
  async treeOf(place: Place, signal: AbortSignal): Promise<Tree> {
    const checkout = this.checkouts.of(place.repositoryId);
    await checkout.ensure(this.mirrorWith([place.commit], place, signal), [place.commit], { shallow: true, signal });
    return checkout.tree(place.commit);
  }

  private async historyOf(place: Place, signal: AbortSignal): Promise<History> {
    const store = this.histories.of(place.repositoryId);
    await store.ensure(this.mirrorWith([place.commit], place, signal), [place.commit], { signal });
    return store.history(place.commit);
  }

  private mirrorWith(commits: string[], { repositoryId, runId }: Place, signal: AbortSignal): () => Promise<Remote> {
    const remote = async (): Promise<Remote> => {
      const mirror = await this.commands.send(OpenMirror, { repositoryId, runId, commits }, { waitUntil: signal });
      return mirror ? { ...mirror, isInternal: true } : remote();
    };
    return remote;
  }

  private async whenEnded(runId: string, signal: AbortSignal): Promise<void> {
    do await sleep(CANCEL_CHECK_MS, undefined, { signal });
    while (!(await this.log.read(run, runId))?.ended);
  }

  private async checkOut(request: RunRequest, signal: AbortSignal): Promise<GitStore> {
    const { repositoryId, commit, baseCommit, policyCommit, carried, revision, proposed } = request;
    const checkout = this.checkouts.of(repositoryId);
    const commits = [commit, baseCommit || commit, policyCommit, carried?.commit ?? revision?.baseCommit ?? commit];
    if (proposed) commits.push(proposed.headCommit, proposed.mergeBaseCommit);
    await checkout.ensure(this.mirrorWith(commits, request, signal), commits, { shallow: true, signal });
    return checkout;
  }
}
