import { Controller } from '@nestjs/common';
import { ReadStandingFix, StartRun, type StartRunInput } from '#commands';
import { lane, laneIdOf, readOrganisation, run } from '#domain';
import {
  type HeadPushed,
  HeadPushedSchema,
  present,
  type RunEnded,
  RunEndedSchema,
  type SutureAsked,
  SutureAskedSchema,
  valueFor,
  Wish,
} from '#events';
import { type CommandContext, Commands, Log, OnCommand, OnEvent, type StoredEvent } from '#log';
import { Lanes } from './lanes.js';
import { MemberRuns } from './member-runs.js';

@Controller()
export class AdmitRuns {
  constructor(
    private readonly log: Log,
    private readonly commands: Commands,
    private readonly lanes: Lanes,
    private readonly members: MemberRuns,
  ) {}

  @OnEvent(SutureAskedSchema)
  async fromPullRequest({
    repositoryId,
    requestId,
    author,
    authorCanWrite,
    wish,
    pullRequest,
    unreadable,
    commentBlob,
    invited,
    triggerId,
  }: SutureAsked): Promise<void> {
    const place = present(pullRequest);
    const requester = { kind: 'forge-user', name: author } as const;
    const ask = {
      runId: requestId,
      repositoryId,
      requester,
      requesterCanWrite: authorCanWrite,
      wish,
      place,
      unreadable,
      commentBlob,
      invited,
      triggerId,
    };
    await this.lanes.decide({ repositoryId, pullRequest: place.number }, { type: 'Ask', ask });
    if (wish === Wish.REVISE) await this.revise(repositoryId, place.number);
  }

  @OnEvent(HeadPushedSchema)
  async fromPush({ repositoryId, push, pullRequest: state }: HeadPushed): Promise<void> {
    const pullRequest = present(state);
    const place = { repositoryId, pullRequest: pullRequest.number };
    await this.lanes.decide(place, { type: 'Push', push, pullRequest });
    // The run that it would wait for may have ended just now, with nothing waiting yet.
    await this.lanes.decide(place, { type: 'Resume' });
  }

  @OnEvent(RunEndedSchema)
  async afterRun(_ended: RunEnded, { aggregateId }: StoredEvent): Promise<void> {
    const { request } = present(await this.log.read(run, aggregateId));
    if (!request.pullRequest) return;
    await this.revise(request.repositoryId, request.pullRequest);
    await this.lanes.decide(request, { type: 'Resume' });
  }

  @OnCommand(StartRun)
  fromCommand({ goal, fingerprints, ...input }: StartRunInput, context: CommandContext): Promise<{ runId: string }> {
    return this.members.ask({ ...input, wish: valueFor(Wish, goal), findingIds: fingerprints }, context);
  }

  /** Gives the comments that wait their run, unless one is going, whose end then does. */
  private async revise(repositoryId: string, pullRequest: number): Promise<void> {
    if ((await this.log.read(lane, laneIdOf(repositoryId, pullRequest, ''))).waiting.length === 0) return;
    const { commentTriggers: triggers } = await readOrganisation(this.log);
    const { waiting, latest } = (await this.lanes.decide({ repositoryId, pullRequest }, { type: 'Sift', triggers }))
      .state;
    if (waiting.length === 0) return;
    if (latest && !latest.automatic && !(await this.log.read(run, latest.runId))?.ended) return;
    const fix = await this.commands.send(ReadStandingFix, { repositoryId, pullRequest });
    await this.lanes.decide({ repositoryId, pullRequest }, { type: 'Revise', fix, afterRunId: latest?.runId });
  }
}
