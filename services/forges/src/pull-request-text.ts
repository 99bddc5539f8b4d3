import { Injectable, Logger } from '@nestjs/common';
import { DescribeFix } from '#commands';
import {
  approval,
  branchBacklog,
  branchIdOf,
  type Brief,
  clearedBy,
  getJson,
  messageOf,
  meter,
  type Presentation,
  publicNameOf,
  run,
  type RunResult,
  type StartedRun,
  ticketsClearedBy,
} from '#domain';
import type { VerdictReached } from '#events';
import { BlobStore, Commands, Log } from '#log';
import { Config } from '#platform';
import { briefFor, type PullRequestFacts, renderPullRequest, withRevision } from '#reports';
import { Conversations } from './conversations.js';
import type { ConnectedRepository } from './forge-access.js';
import { markerOf } from './notice-board.js';
import { addressFor } from './reach.js';

export interface VerifiedRun {
  readonly started: StartedRun;
  readonly result: RunResult;
  readonly verdict: VerdictReached;
}

interface Composition extends VerifiedRun, Presentation {
  readonly repository: ConnectedRepository;
  /** The runs in which comments changed the fix, oldest first. */
  readonly revisions?: readonly VerifiedRun[];
}

interface Account {
  readonly facts: PullRequestFacts;
  readonly conversations: Conversations;
  readonly makerRunId: string;
}

@Injectable()
export class PullRequestText {
  private readonly logger = new Logger(PullRequestText.name);

  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly commands: Commands,
    private readonly config: Config,
  ) {}

  async compose(composition: Composition): Promise<{ title: string; body: string }> {
    const { repository, started, result, revisions = [], requester, layout, page } = composition;
    const { request } = started;
    const requestedBy = requester.kind === 'service' ? undefined : publicNameOf(requester);
    const [first, ...later] = await Promise.all([
      this.accountOf(composition),
      ...revisions.map((it) => this.accountOf(it)),
    ]);
    const facts = later.map((it) => it.facts).reduce(withRevision, first.facts);
    const histories = layout.history ? [first, ...later].map(({ conversations }) => conversations.history()) : [];
    const transcript = (await Promise.all(histories)).flat();
    const { runId } = (revisions.at(-1) ?? composition).started.request;
    const backlog = await this.log.read(branchBacklog, branchIdOf(request.repositoryId, request.branch));
    const tickets = ticketsClearedBy(backlog, clearedBy(request, result), request).map(({ key, url }) => ({
      id: key,
      url,
    }));
    const forge = repository.access.pullRequests;
    const address = addressFor(this.config, repository.forge);
    return renderPullRequest({
      ...facts,
      tickets,
      requestedBy,
      layout,
      described: forge && (await this.describe(runId, layout.template, facts)),
      ...(address && {
        page: { url: `${address}/fixes/${page.id}`, expiresAtMs: page.expiresAtMs },
        runUrl: `${address}/runs/${first.makerRunId}`,
        transcript,
      }),
      marker: markerOf(runId),
      maxBodyLength: forge?.maxBodyLength ?? Infinity,
    });
  }

  private async accountOf({ started, result, verdict }: VerifiedRun): Promise<Account> {
    const { request } = started;
    // A carried fix is the work of the run that was approved.
    const approved = request.carried && (await this.log.read(approval, request.carried.approvalId));
    const maker = (approved && (await this.log.read(run, approved.subject.targetId))) ?? started;
    const { transcripts } = await this.log.read(meter, maker.request.runId);
    const conversations = new Conversations(maker, transcripts, this.blobs);
    const brief = request.briefBlob ? await getJson<Brief>(this.blobs, request.briefBlob) : undefined;
    const facts = { request, result, brief, checks: verdict.checks, accounts: await conversations.accountsOf(result) };
    return { facts, conversations, makerRunId: maker.request.runId };
  }

  /** A description is complete without the model's words, so nothing that befalls the call stops the pull request. */
  private async describe(runId: string, template: string, facts: PullRequestFacts): Promise<Record<number, string>> {
    const { model } = facts.request;
    const brief = model && briefFor(template, facts);
    if (!brief || Object.keys(brief.headings).length === 0) return {};
    return this.commands.send(DescribeFix, { runId, ...brief }).catch((error: unknown) => {
      this.logger.warn(`The fix of run ${runId} is described without a model: ${messageOf(error)}`);
      return {};
    });
  }
}
