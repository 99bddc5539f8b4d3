import { Injectable } from '@nestjs/common';
import { fixQueue, mayBeOpen, type OwnPullRequest, ownPullRequest, Refusal, type Sighting } from '#domain';
import { FixStage, present, type RunRequest } from '#events';
import { mergeInHistory } from '#forge';
import { causedBy, Log } from '#log';
import { renderWithdrawalComment } from '#reports';
import { BranchHeads } from './branch-heads.js';
import type { ConnectedRepository } from './forge-access.js';
import { markerOf } from './notice-board.js';
import { readCi } from './read-ci.js';

const CONTEXT = { actor: { kind: 'service', name: 'forges' }, nowMs: 0 } as const;

/** Keeps the log level with the forge on the pull requests that Suture opened. */
@Injectable()
export class OwnPullRequests {
  constructor(
    private readonly log: Log,
    private readonly heads: BranchHeads,
  ) {}

  /** `runId` is the run whose fix it holds. */
  async find(repositoryId: string, number: number): Promise<{ id: string; runId: string; open: boolean } | undefined> {
    const { requests } = await this.log.read(fixQueue, repositoryId);
    // The queue learns a number a moment after the forge has told others.
    for (const { id } of requests.filter((it) => it.pullRequest === number || (it.runId && !it.url))) {
      const own = await this.log.read(ownPullRequest, id);
      if (own?.opened.number === number) return { id, runId: own.fix.runId, open: own.stage === FixStage.OPEN };
    }
    return undefined;
  }

  /** Those of other requests on the run's branch, whether or not the queue has heard of them yet. */
  async besides({ repositoryId, branch, fixRequestId }: RunRequest): Promise<OwnPullRequest[]> {
    const { requests, withdrawn } = await this.log.read(fixQueue, repositoryId);
    const others = [...requests, ...withdrawn].filter(
      (it) => it.runId && it.branch === branch && it.id !== fixRequestId,
    );
    return (await Promise.all(others.map(({ id }) => this.log.read(ownPullRequest, id)))).flatMap((it) => it ?? []);
  }

  /** A commit that Suture has just added to a pull request is no person's work. */
  async extend({ repositoryId, pullRequest, commit: parent }: RunRequest, commit: string): Promise<void> {
    const own = await this.find(repositoryId, pullRequest);
    if (own) await this.log.execute(ownPullRequest, own.id, { type: 'Extend', parent, commit });
  }

  async followNumber(repository: ConnectedRepository, number: number): Promise<void> {
    const own =
      (await this.find(repository.id, number)) ??
      (await this.log.read(fixQueue, repository.id)).withdrawn.find((it) => it.pullRequest === number);
    if (own) await this.follow(repository, own.id);
  }

  /** Those that are open, and whose head is that commit. */
  async followCommit(repository: ConnectedRepository, commit: string): Promise<void> {
    const { requests } = await this.log.read(fixQueue, repository.id);
    for (const { id } of requests.filter(({ runId, stage }) => runId && stage !== FixStage.DECLINED)) {
      const own = await this.log.read(ownPullRequest, id);
      if (own?.stage === FixStage.OPEN && own.headCommit === commit) await this.follow(repository, id);
    }
  }

  /** All but those that a person closed. One that fails does not keep back the others. Returns how many there are. */
  async followAll(repository: ConnectedRepository, base?: string): Promise<number> {
    const { requests } = await this.log.read(fixQueue, repository.id);
    const followed = requests.filter(
      ({ runId, stage, branch }) => runId && stage !== FixStage.DECLINED && branch === (base ?? branch),
    );
    const failures: unknown[] = [];
    for (const { id } of followed) await this.follow(repository, id).catch((error: unknown) => failures.push(error));
    if (failures.length > 0) throw failures[0];
    return followed.length;
  }

  async follow(repository: ConnectedRepository, id: string): Promise<void> {
    const own = await this.log.read(ownPullRequest, id);
    if (!own || !mayBeOpen(own)) return;
    // Most looks find nothing new, and need no lease.
    const news = ownPullRequest.decide({ type: 'See', ...(await this.lookWithCi(repository, own)) }, own, CONTEXT);
    if (news instanceof Refusal || news.length === 0) return;
    await causedBy({ runId: undefined }, () =>
      this.log.withLease(ownPullRequest, id, async (held) => {
        const sighting = await this.lookWithCi(repository, present(held.state));
        // Or its remediations would be free again on a head that lacks their fix.
        if (sighting.state === 'merged') await this.heads.refresh(repository, own.opened.baseBranch);
        await held.execute({ type: 'See', ...sighting });
      }),
    );
  }

  async withdraw(repository: ConnectedRepository, id: string, reason: string): Promise<void> {
    await this.log.withLease(ownPullRequest, id, async (held) => {
      const { access, mirror } = repository;
      const own = present(held.state);
      const { number, branch } = own.opened;
      const sighting = await this.look(repository, own);
      if (sighting.state !== 'open') {
        await held.execute({ type: 'See', ...sighting });
        return;
      }

      await held.execute({ type: 'Withdraw' });
      const marker = markerOf(`${id}:withdrawn`);
      const forge = access.pullRequests;
      if (forge && !(own.withdrawing && (await forge.findComment(number, marker)))) {
        await forge.postComment(number, renderWithdrawalComment({ marker, reason }));
      }
      await forge?.close(number);
      // A person's commits are theirs to delete, and a rule may forbid it anyway.
      if (sighting.headCommit === own.ownHead) await access.deleteBranch(mirror, branch, own.ownHead).catch(ifRefused);
      await held.execute({ type: 'See', ...sighting, state: 'closed', conflictsWith: '' });
    });
  }

  /** The branches are read themselves, as a forge's account of a pull request lags behind a push. */
  async look({ access, mirror, fetch }: ConnectedRepository, own: OwnPullRequest): Promise<Sighting> {
    const { opened, headCommit: lastHead } = own;
    const standing = await access.pullRequests?.standing(opened.number);
    if (access.pullRequests && !standing) return { state: 'deleted', headCommit: lastHead, conflictsWith: '' };
    if (standing && standing.state !== 'open')
      return { state: standing.state, headCommit: standing.headCommit, conflictsWith: '', merge: standing.merge };

    const [head, base] = await access.heads([opened.branch, opened.baseBranch]);
    const headCommit = head ?? lastHead;
    const state = head || standing ? 'open' : 'deleted';
    if (!base) return { state, headCommit, conflictsWith: '' };
    // A branch may be deleted as soon as it is merged, and one that was not merged may have taken its commits along.
    const isHeld = await fetch(headCommit, base).then(() => true, head ? undefined : ifRefused);
    const merge = isHeld && !standing && (await mergeInHistory(mirror, headCommit, base, await access.author()));
    if (merge) return { state: 'merged', headCommit, conflictsWith: '', merge };
    return { state, headCommit, conflictsWith: head && (await mirror.conflicts(base, head)) ? base : '' };
  }

  async lookWithCi(repository: ConnectedRepository, own: OwnPullRequest): Promise<Sighting> {
    const sighting = await this.look(repository, own);
    return sighting.state === 'open' ? { ...sighting, ci: await readCi(repository, sighting.headCommit) } : sighting;
  }
}

export function ifRefused(error: unknown): void {
  if (!(error instanceof Refusal)) throw error;
}
