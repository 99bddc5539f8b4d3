import { Injectable } from '@nestjs/common';
import { modelChoiceFrom } from '#agents';
import { FollowPullRequests, RefreshBranch } from '#commands';
import {
  concerns,
  type FixQueue,
  fixQueue,
  isFollowed,
  nextRunIdOf,
  nextToAdmit,
  QUEUE_CHANGED,
  type QueueCommand,
  type QueueEvent,
  type QueueFacts,
  readKnownExploited,
  Refusal,
  type Selected,
} from '#domain';
import { BlobStore, causedBy, Clock, Commands, Log } from '#log';
import { factsFor } from './queue-facts.js';

/** A queue has its repository's id. */
@Injectable()
export class FixQueues {
  private readonly model = modelChoiceFrom(process.env);

  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly commands: Commands,
    private readonly clock: Clock,
  ) {}

  async read(repositoryId: string): Promise<{ queue: FixQueue; facts: QueueFacts }> {
    const queue = await this.log.read(fixQueue, repositoryId);
    const [facts, exploited] = await Promise.all([
      factsFor(this.log, repositoryId, queue, this.clock.nowMs()),
      readKnownExploited(this.log, this.blobs),
    ]);
    return { queue, facts: { ...facts, exploited, model: this.model } };
  }

  async decide(repositoryId: string, command: QueueCommand): Promise<readonly QueueEvent[]> {
    const { queue, facts } = await this.read(repositoryId);
    const runId = runIdFor(command, queue, facts);
    const { revision } = queue;
    try {
      const executed = causedBy({ runId }, () =>
        this.log.execute(fixQueue, repositoryId, { ...command, facts, revision }),
      );
      return (await executed).events;
    } catch (error) {
      if (error instanceof Refusal && error.code === QUEUE_CHANGED) return this.decide(repositoryId, command);
      throw error;
    }
  }

  /** A person who has just pushed, merged or closed something must not be answered from old news. */
  async catchUp({ repositoryId, branch, remediationIds }: Selected): Promise<void> {
    const { requests, withdrawn } = await this.log.read(fixQueue, repositoryId);
    const mayBeOpen = [...requests.filter(isFollowed), ...withdrawn];
    const requestIds = mayBeOpen.filter((it) => concerns(it, remediationIds)).map(({ id }) => id);
    await Promise.all([
      this.commands.send(RefreshBranch, { repositoryId, branch }),
      requestIds.length > 0 && this.commands.send(FollowPullRequests, { repositoryId, requestIds }),
    ]);
    if (requests.length + requestIds.length > 0) await this.exhaust(repositoryId, { type: 'Progress' });
  }

  /** One decision may have room for only part of what a command has to do. */
  async exhaust(repositoryId: string, command: QueueCommand): Promise<void> {
    while ((await this.decide(repositoryId, command)).length > 0);
  }
}

function runIdFor(command: QueueCommand, { requests }: FixQueue, facts: QueueFacts): string | undefined {
  if ('requestId' in command) {
    const id = command.requestId;
    return nextRunIdOf(requests.find((request) => request.id === id) ?? { id, runCount: 0 });
  }
  const next = command.type === 'AdmitNext' ? nextToAdmit(requests, facts) : undefined;
  return next && nextRunIdOf(next);
}
