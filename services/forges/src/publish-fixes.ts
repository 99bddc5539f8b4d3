import { Controller } from '@nestjs/common';
import {
  approval,
  askedAndClaimed,
  type BacklogEntry,
  branchBacklog,
  branchIdOf,
  digestOf,
  type Fix,
  getJson,
  noSuchBranch,
  patchLinkParts,
  publication,
  Refusal,
  run,
  type RunResult,
  type StartedRun,
  verdictStep,
  whyStale,
  type Written,
} from '#domain';
import {
  Destination,
  Goal,
  present,
  type PublicationRequested,
  PublicationRequestedSchema,
  type RunRequest,
} from '#events';
import { BlobStore, Bus, type Held, Log, OnEvent, type StoredEvent } from '#log';
import { Config } from '#platform';
import { concludeRun, mergedOnto } from '#steps';
import { BranchHeads } from './branch-heads.js';
import { fixCommit, revertCommit } from './commit-proposals.js';
import { type ConnectedRepository, ForgeAccess } from './forge-access.js';
import { OwnPullRequests } from './own-pull-requests.js';
import type { Proposal } from './proposal.js';
import { PullRequestProposals } from './pull-request-proposals.js';
import { addressFor } from './reach.js';
import { review } from './review-proposal.js';

@Controller()
export class PublishFixes {
  constructor(
    private readonly log: Log,
    private readonly bus: Bus,
    private readonly blobs: BlobStore,
    private readonly forges: ForgeAccess,
    private readonly config: Config,
    private readonly pullRequests: PullRequestProposals,
    private readonly own: OwnPullRequests,
    private readonly heads: BranchHeads,
  ) {}

  @OnEvent(PublicationRequestedSchema)
  async publish(step: PublicationRequested, { runId }: StoredEvent): Promise<void> {
    await this.forges.whileNotPaused();
    return this.log.withLease(publication, step.stepId, async (held) => {
      if (held.state.outcome) return;
      try {
        const written = await this.write(step, present(runId), held);
        if (!written) return;
        const { request } = present(await this.log.read(run, present(runId)));
        if (request.pullRequest && 'commit' in written) await this.own.extend(request, written.commit);
        await held.execute({ type: 'Record', written });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        await held.execute({ type: 'Refuse', refusal: error });
      }
    });
  }

  private async write(
    step: PublicationRequested,
    runId: string,
    held: Held<typeof publication>,
  ): Promise<Written | undefined> {
    const started = present(await this.log.read(run, runId));
    const repository = await this.forges.open(started.request.repositoryId, runId);
    const { request } = started;
    const hasPatch = request.goal === Goal.UNDO || step.fixBlob !== '';
    const [proposal, pullRequest] = await Promise.all([
      hasPatch ? this.proposalFor(step, started, repository) : undefined,
      request.pullRequest ? repository.access.pullRequests?.get(request.pullRequest) : undefined,
    ]);

    // What was written before a crash is recorded, whatever the gate would say now.
    const earlier = held.state.intent && (await proposal?.findWritten(held.state.intent.branch));
    if (earlier) return earlier;

    const stale = pullRequest && whyStale(request, pullRequest);
    if (stale) throw stale;
    if (!proposal) return held.execute({ type: 'Skip' }).then(() => undefined);

    if (step.approvalId && !request.carried && !held.state.intent) {
      const headCommit = await this.heads.refresh(repository, request.branch);
      if (!headCommit) throw noSuchBranch(request.branch);
      if (headCommit !== request.commit) return held.execute({ type: 'Outdate', headCommit }).then(() => undefined);
    }

    const { patch, warrant, updates } = proposal;
    const digest = digestOf(started.request, patch);
    const { state } = await held.execute({
      type: 'Intend',
      run: started,
      settings: repository.settings,
      holdsAreBinding: repository.organisation.holds === 'binding',
      needTickets: repository.organisation.requireTicket ? await this.findingsFixedBy(step, request) : [],
      updates,
      digest,
      warrant,
    });
    return state.outcome ? undefined : proposal.write(present(state.intent).branch);
  }

  private async findingsFixedBy({ fixBlob }: PublicationRequested, request: RunRequest): Promise<BacklogEntry[]> {
    if (request.pullRequest) return [];
    const [{ claims }, backlog] = await Promise.all([
      getJson<Fix>(this.blobs, fixBlob),
      this.log.read(branchBacklog, branchIdOf(request.repositoryId, request.branch)),
    ]);
    return askedAndClaimed(backlog, request, claims);
  }

  private async proposalFor(
    step: PublicationRequested,
    started: StartedRun,
    repository: ConnectedRepository,
  ): Promise<Proposal> {
    const { request } = started;
    if (request.goal === Goal.UNDO) return revertCommit(repository, request);
    const [fix, result, verdict] = await Promise.all([
      getJson<Fix>(this.blobs, step.fixBlob),
      concludeRun(started, this.blobs),
      this.log.read(verdictStep, step.verdictStepId),
    ]);
    const warrant = {
      verdict,
      approval: step.approvalId ? await this.log.read(approval, step.approvalId) : undefined,
      mergeOf: await this.originOf(fix, request, repository),
    };
    const verified = { fix, result: present(result), warrant };
    if (request.destination === Destination.PULL_REQUEST)
      return this.pullRequests.of({ ...verified, repository, started });
    return request.destination === Destination.REVIEW
      ? review(repository, request, { ...verified, patchUrl: this.patchUrlOf(repository, request, verified.result) })
      : fixCommit(repository, request, verified);
  }

  private patchUrlOf({ forge }: ConnectedRepository, { runId }: RunRequest, { fix }: RunResult): string | undefined {
    const [address, diff] = [addressFor(this.config, forge), fix?.diffBlob];
    if (!address || !diff) return undefined;
    return `${address}/patch?run=${runId}&diff=${diff}&key=${this.bus.keyring.sign(patchLinkParts(runId, diff))}`;
  }

  /** The digest of the approved fix, if this one is that and nothing more, merged onto a later commit. */
  private async originOf(
    fix: Fix,
    request: RunRequest,
    { mirror, fetch }: ConnectedRepository,
  ): Promise<string | undefined> {
    if (!request.carried) return undefined;
    const { fixBlob, commit } = request.carried;
    const [{ patch }] = await Promise.all([getJson<Fix>(this.blobs, fixBlob), fetch(commit, request.commit)]);
    const merged = await mergedOnto(mirror.tree(request.commit), patch, mirror.tree(commit));
    const isMerge = merged && digestOf(request, merged) === digestOf(request, fix.patch);
    return isMerge ? digestOf({ ...request, commit }, patch) : undefined;
  }
}
