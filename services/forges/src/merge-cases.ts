import { Controller } from '@nestjs/common';
import { CallOffMerge, type CaseIdInput, PlanVerification } from '#commands';
import {
  autoMerges,
  autoMergesIdAt,
  caseFile,
  deriveId,
  driveMerge,
  merge,
  objectionToChecking,
  ownPullRequest,
  requesterOf,
  run,
} from '#domain';
import {
  CiSeenSchema,
  MergeAskedSchema,
  type MergeRefused,
  MergeRefusedSchema,
  present,
  PullRequestSeenSchema,
  RunEndedSchema,
  type RunRequest,
} from '#events';
import { causedBy, Clock, type CommandContext, Log, OnCommand, OnEvent, OnTimer, type StoredEvent, Timers } from '#log';
import { ForgeAccess } from './forge-access.js';
import { MergeAccess } from './merge-access.js';
import { OwnPullRequests } from './own-pull-requests.js';
import { nextLookAfter } from './read-ci.js';

const MERGE = 'merge';

@Controller()
export class MergeCases {
  constructor(
    private readonly log: Log,
    private readonly forges: ForgeAccess,
    private readonly access: MergeAccess,
    private readonly own: OwnPullRequests,
    private readonly timers: Timers,
    private readonly clock: Clock,
  ) {}

  @OnEvent(MergeAskedSchema)
  afterAsking(_asked: unknown, { aggregateId }: StoredEvent): Promise<void> {
    return this.drive(aggregateId);
  }

  @OnEvent(RunEndedSchema)
  afterRun(_ended: unknown, { aggregateId }: StoredEvent): Promise<void> {
    return this.driveCaseOf(aggregateId);
  }

  @OnEvent(PullRequestSeenSchema, CiSeenSchema)
  async afterPullRequest(_seen: unknown, { aggregateId }: StoredEvent): Promise<void> {
    await this.driveCaseOf(present(await this.log.read(ownPullRequest, aggregateId)).opened.runId);
  }

  /** A merge that was refused gives back its place among the day's. */
  @OnEvent(MergeRefusedSchema)
  async afterRefusal(_refused: MergeRefused, { aggregateId: mergeId, atMs }: StoredEvent): Promise<void> {
    await this.log.execute(autoMerges, autoMergesIdAt(atMs), { type: 'Uncount', mergeId });
  }

  @OnTimer(MERGE)
  async drive(caseId: string): Promise<void> {
    const state = present(await this.log.read(caseFile, caseId));
    const { merging, repositoryId } = state;
    if (!merging) return;
    await this.forges.whileNotPaused();
    // In case news is lost, or the forge was not ready.
    await this.timers.set(MERGE, caseId, nextLookAfter(merging.atMs, this.clock.nowMs()));
    await causedBy({ runId: undefined }, async () => {
      // One at a time, so that none is merged onto a commit that another of Suture's has just replaced.
      const { outcome } = await this.log.inTurn(`merge.${repositoryId}`, () =>
        driveMerge(caseId, merging, this.access.portsFor(state, merging)),
      );
      if (outcome) await this.own.follow(await this.forges.open(repositoryId), merging.requestId);
    });
  }

  @OnCommand(CallOffMerge)
  async callOff({ id: caseId }: CaseIdInput): Promise<null> {
    const { merging } = present(await this.log.read(caseFile, caseId));
    if (merging) await this.log.execute(merge, merging.mergeId, { type: 'CallOff', caseId });
    return null;
  }

  @OnCommand(PlanVerification)
  async plan({ id: caseId }: CaseIdInput, { id, actor }: CommandContext): Promise<RunRequest> {
    const state = present(await this.log.read(caseFile, caseId));
    const objection = objectionToChecking(state);
    if (objection) throw objection;
    const asked = { runId: deriveId('run', id), requester: requesterOf(actor), head: present(state.pullRequest).head };
    return this.access.verification(state, present(state.fixRequestId), asked);
  }

  private async driveCaseOf(runId: string): Promise<void> {
    const { caseId } = present(await this.log.read(run, runId)).request;
    if (caseId) await this.drive(caseId);
  }
}
