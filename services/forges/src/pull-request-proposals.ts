import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  asOpened,
  branchIdOf,
  clearedBy,
  DAY_MS,
  type Evidence,
  type Fix,
  getJson,
  keepingEdits,
  objectionToOpening,
  type OwnPullRequest,
  ownPullRequest,
  type OwnText,
  ownTextOf,
  type Presentation,
  pushedByPerson,
  refuse,
  type RunResult,
  type StartedRun,
  wantedButUnmet,
  type Warrant,
  type Written,
} from '#domain';
import { create, present, PullRequestOpenedSchema, PullRequestUpdatedSchema, type VerdictReached } from '#events';
import type { PullRequestContent } from '#forge';
import { BlobStore, Clock, Log } from '#log';
import { renderReplacementComment } from '#reports';
import { fixCommit } from './commit-proposals.js';
import type { ConnectedRepository } from './forge-access.js';
import { markerOf } from './notice-board.js';
import { ifRefused, OwnPullRequests } from './own-pull-requests.js';
import type { Proposal } from './proposal.js';
import { PullRequestText } from './pull-request-text.js';

const PAGE_DAYS = 7;

interface Job {
  readonly repository: ConnectedRepository;
  readonly started: StartedRun;
  readonly fix: Fix;
  readonly result: RunResult;
  readonly warrant: Warrant & { readonly verdict: VerdictReached | undefined };
}

interface Opening extends Presentation {
  readonly text: PullRequestContent;
  readonly cleared: string[];
}

/** Opens a fix request's one pull request, or puts a new fix into it. Every step can be repeated after a crash. */
@Injectable()
export class PullRequestProposals {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly clock: Clock,
    private readonly text: PullRequestText,
    private readonly own: OwnPullRequests,
  ) {}

  async of(job: Job): Promise<Proposal> {
    const { repository, started, fix, warrant } = job;
    const { fixRequestId, runId } = started.request;
    const own = await this.log.read(ownPullRequest, fixRequestId);
    const isUpdate = own && own.opened.runId !== runId;
    const write = (branch: string): Promise<Written> => (isUpdate ? this.update(job) : this.open(job, branch));
    return {
      patch: fix.patch,
      warrant,
      updates: isUpdate ? own.opened.branch : undefined,
      write,
      async findWritten(branch) {
        if (own?.fix.runId === runId) return writtenAs(own);
        const isSeen = isUpdate
          ? await fixCommit(repository, started.request, job).findWritten(branch)
          : await repository.access.pullRequests?.findByBranch(branch);
        // Developers can see it already, so it is finished and recorded.
        return isSeen ? write(branch) : undefined;
      },
    };
  }

  private async open(job: Job, branch: string): Promise<Written> {
    const { repository, started } = job;
    const { request } = started;
    const { template, footer, history } = repository.organisation;
    const layout = { template, footer, history };
    const page = { id: randomBytes(16).toString('hex'), expiresAtMs: this.clock.nowMs() + PAGE_DAYS * DAY_MS };
    const presentation = { requester: present(request.requester), layout, page };
    const [text, cleared] = await Promise.all([this.textOf(job, presentation), this.clearedBy(job)]);
    // Each must see those that opened before it.
    return this.log.inTurn(`opening.${branchIdOf(request.repositoryId, request.branch)}`, () =>
      this.openAs(job, branch, { ...presentation, text, cleared }),
    );
  }

  private async openAs(
    job: Job,
    branch: string,
    { requester, layout, page, text, cleared }: Opening,
  ): Promise<Written> {
    const { request } = job.started;
    const { access, mirror, settings } = job.repository;
    const forge = access.pullRequests;
    const earlier = await forge?.findByBranch(branch);
    const objection = !earlier && objectionToOpening(request.remediationIds, cleared, await this.own.besides(request));
    if (objection) throw objection;

    const commit = await this.push(job, branch);
    // An earlier try's footer has a link that was never recorded.
    const opened = earlier
      ? await forge?.edit(earlier.number, text)
      : await forge?.open({ branch, base: request.branch, ...text }).catch(async (error: unknown) => {
          ifRefused(error);
          // A replica that outlived its lease may have opened it, and deleting the branch would close it.
          if (await forge.findByBranch(branch)) throw new Error('Its pull request was opened meanwhile.');
          await access.deleteBranch(mirror, branch, commit).catch(ifRefused);
          throw error;
        });
    if (forge && opened) {
      // A label or a reviewer that the forge turns down does not undo the pull request.
      if (settings.labels.length > 0) await forge.addLabels(opened.number, settings.labels).catch(ifRefused);
      if (settings.reviewers.length > 0) await forge.requestReview(opened.number, settings.reviewers).catch(ifRefused);
    }

    const { repositoryId, runId } = request;
    const event = create(PullRequestOpenedSchema, {
      repositoryId,
      draft: text.draft,
      ...opened,
      branch,
      baseBranch: request.branch,
      commit,
      runId,
      title: text.title,
      bodyHash: ownTextOf(text).bodyHash,
      cleared,
      requester,
      layout,
      pageId: page.id,
      pageExpiresAtMs: page.expiresAtMs,
    });
    return writtenAs(
      present((await this.log.execute(ownPullRequest, request.fixRequestId, { type: 'Record', event })).state),
    );
  }

  private update(job: Job): Promise<Written> {
    const { repository, started } = job;
    const { request } = started;
    return this.log.withLease(ownPullRequest, request.fixRequestId, async (held) => {
      const own = present(held.state);
      const { url, branch } = own.opened;
      if ((await this.own.look(repository, own)).state !== 'open') {
        throw refuse('PULL_REQUEST_CLOSED', 'The pull request was closed during the run, so nothing was published.');
      }
      const text = await this.textOf(job, asOpened(own, this.clock.nowMs()));
      const commit = await this.push(job, branch, own.ownHead).catch((error: { code?: string }) => {
        throw error.code === 'BRANCH_MOVED' ? pushedByPerson(url || branch) : error;
      });

      const { repositoryId, runId } = request;
      const fields = { repositoryId, commit, runId, cleared: await this.clearedBy(job) };
      const event = create(PullRequestUpdatedSchema, { ...fields, ...(await this.rewrite(job, own, text)) });
      return writtenAs(present((await held.execute({ type: 'Record', event })).state));
    });
  }

  private async rewrite({ repository, started }: Job, own: OwnPullRequest, text: PullRequestContent): Promise<OwnText> {
    const { number } = own.opened;
    const forge = repository.access.pullRequests;
    const before = await forge?.standing(number);
    if (!forge || !before) return ownTextOf(text);
    const after = keepingEdits(own.text, before, text);
    const { draft } = await forge.edit(number, after);

    const { runId } = started.request;
    const marker = markerOf(`${runId}:replaced`);
    const formerHead = own.ownHead === own.fix.commit ? undefined : own.ownHead;
    const unwrittenTitle = after.body === text.body ? undefined : text.title;
    if ((formerHead ?? unwrittenTitle) && !(await forge.findComment(number, marker))) {
      await forge.postComment(number, renderReplacementComment({ marker, formerHead, unwrittenTitle, runId }));
    }
    // A forge that has no drafts must not seem to be a person who marked one ready.
    return ownTextOf({ ...text, draft: after.draft === text.draft ? draft : text.draft });
  }

  private async clearedBy({ started, result, warrant }: Job): Promise<string[]> {
    const { alsoCleared } = await getJson<Evidence>(this.blobs, present(warrant.verdict).evidenceBlob);
    return clearedBy(started.request, result, alsoCleared);
  }

  private async push(job: Job, branch: string, replacing?: string): Promise<string> {
    const written = await fixCommit(job.repository, job.started.request, { ...job, replacing }).write(branch);
    return present('commit' in written ? written.commit : undefined);
  }

  private async textOf(
    { repository, started, result, warrant }: Job,
    presentation: Presentation,
  ): Promise<PullRequestContent> {
    const verdict = present(warrant.verdict);
    const text = await this.text.compose({ repository, started, result, verdict, ...presentation });
    return { ...text, draft: wantedButUnmet(verdict, started.request.wantedChecks).length > 0 };
  }
}

function writtenAs({ opened, fix }: OwnPullRequest): Written {
  return { commit: fix.commit, pullRequest: opened.number, url: opened.url };
}
