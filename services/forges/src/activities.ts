import { Injectable } from '@nestjs/common';
import {
  armedGuards,
  type CommentTrigger,
  deriveId,
  instructionOf,
  isId,
  pullRequest,
  pullRequestIdOf,
  putJson,
  Refusal,
  run,
  triggerFor,
} from '#domain';
import {
  create,
  Goal,
  HeadPushedSchema,
  present,
  type PullRequestState,
  PullRequestStateSchema,
  type SutureAsked,
  SutureAskedSchema,
  Wish,
} from '#events';
import type { Activity } from '#forge';
import { BlobStore, causedBy, Log } from '#log';
import type { ConnectedRepository } from './forge-access.js';
import { isBareCommand, mayMention, wishIn } from './mention.js';
import { OwnPullRequests } from './own-pull-requests.js';
import { onlyMergeBase } from './proposed-head.js';

type Comment = Extract<Activity, { type: 'comment' }>;
type Rerun = Extract<Activity, { type: 'rerun' }>;
type Facts = Partial<Omit<SutureAsked, '$typeName'>>;

/** Turns what happened on a forge into events that say nothing of which forge it was, or of how the news came. */
@Injectable()
export class Activities {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly own: OwnPullRequests,
  ) {}

  /** A re-run has no id of its own, so it takes that of its delivery. */
  async record(repository: ConnectedRepository, activity: Activity, deliveryId = ''): Promise<void> {
    if (activity.type === 'push' || activity.type === 'closed')
      await this.own.followNumber(repository, activity.pullRequest);
    if (activity.type === 'push') return this.recordPush(repository, activity.pullRequest);
    if (activity.type === 'closed') return;
    const trigger = activity.type === 'comment' ? await this.triggerOf(repository, activity) : undefined;
    if (activity.type === 'comment' && !trigger && !mayMention(activity.body)) return;

    const { pullRequest: number, author } = activity;
    const occasion = activity.type === 'comment' ? [activity.commentId] : [deliveryId, number];
    const requestId = deriveId('run', repository.id, activity.type, ...occasion);
    const id = pullRequestIdOf(repository.id, number);
    if ((await this.log.read(pullRequest, id)).requestIds.includes(requestId)) return;

    const facts =
      trigger && activity.type === 'comment'
        ? await this.factsOfMatch(repository, activity, trigger)
        : await this.factsOfCommand(repository, activity);
    if (!facts) return;
    const asked = create(SutureAskedSchema, { ...facts, repositoryId: repository.id, requestId, author });
    await causedBy({ actor: { kind: 'forge-user', name: author }, runId: requestId }, () =>
      this.log.execute(pullRequest, id, asked),
    );
  }

  private async triggerOf(
    { id, settings, organisation }: ConnectedRepository,
    comment: Comment,
  ): Promise<CommentTrigger | undefined> {
    const trigger = triggerFor(organisation.commentTriggers, comment);
    if (!trigger || !settings.enabled || isBareCommand(comment.body)) return undefined;
    return (await this.own.find(id, comment.pullRequest)) && trigger;
  }

  /** The text of a comment that can start nothing is not kept. */
  private async factsOfMatch(
    { access }: ConnectedRepository,
    comment: Comment,
    { kind, id: triggerId }: CommentTrigger,
  ): Promise<Facts> {
    const invited = kind === 'user';
    const authorCanWrite = !invited && (await present(access.pullRequests).canWrite(comment.author));
    const instruction = instructionOf({ ...comment, text: comment.body });
    return {
      wish: Wish.REVISE,
      pullRequest: create(PullRequestStateSchema, { number: comment.pullRequest }),
      invited,
      triggerId,
      authorCanWrite,
      commentBlob: invited || authorCanWrite ? await putJson(this.blobs, instruction) : '',
    };
  }

  private async factsOfCommand(repository: ConnectedRepository, activity: Comment | Rerun): Promise<Facts | undefined> {
    const wish = activity.type === 'comment' ? wishIn(activity.body) : await this.wishToRerun(repository, activity);
    if (wish === undefined) return undefined;
    const { pullRequest: number, author } = activity;
    const forge = present(repository.access.pullRequests);
    const described = async (): Promise<PullRequestState> => {
      const found = await forge.get(number);
      if (wish === Wish.VERIFY && found.open) await onlyMergeBase(repository, found.baseBranchCommit, found.headCommit);
      return found;
    };
    const [state, authorCanWrite] = await Promise.all([described().catch(refusalIn), forge.canWrite(author)]);
    return state instanceof Refusal
      ? { wish, authorCanWrite, pullRequest: create(PullRequestStateSchema, { number }), unreadable: state.message }
      : { wish, authorCanWrite, pullRequest: state };
  }

  private async recordPush({ id: repositoryId, access, settings }: ConnectedRepository, number: number): Promise<void> {
    if (!settings.enabled) return;
    // Reading a head costs calls of the forge, so it takes a scan or a guard that wants it.
    if (!settings.scanOnPush && Object.keys(await this.log.read(armedGuards, repositoryId)).length === 0) return;
    // Under a lease, so that heads are recorded in the order in which they were read.
    await this.log.withLease(pullRequest, pullRequestIdOf(repositoryId, number), async (held) => {
      // One that the forge cannot describe gets its reply when someone asks.
      const state = await present(access.pullRequests).get(number).catch(refusalIn);
      if (!(state instanceof Refusal))
        await held.execute(create(HeadPushedSchema, { repositoryId, pullRequest: state }));
    });
  }

  private async wishToRerun(repository: ConnectedRepository, activity: Rerun): Promise<Wish | undefined> {
    const { externalId } = activity;
    if (externalId === undefined) return Wish.REPEAT;
    const request = isId(externalId) ? (await this.log.read(run, externalId))?.request : undefined;
    // Two pull requests can have the same head, and so show the same check.
    if (request?.repositoryId !== repository.id || request.pullRequest !== activity.pullRequest) return undefined;
    return request.goal === Goal.FIX && !request.revision ? Wish.FIX : Wish.SCAN;
  }
}

function refusalIn(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}
