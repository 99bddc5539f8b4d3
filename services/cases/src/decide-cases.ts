import { Controller } from '@nestjs/common';
import {
  ApproveCase,
  type ApproveCaseInput,
  CallOffMerge,
  type CaseIdInput,
  type Changed,
  FollowPullRequests,
  GrantApproval,
  PlanVerification,
  RejectCase,
  type RejectCaseInput,
  VerifyCase,
} from '#commands';
import {
  approvalFor,
  AUTO_LIMIT,
  branchMoved,
  type Case,
  DAY_MS,
  objectionToChanging,
  objectionToMerging,
  objectionToRepository,
  readCasePolicy,
  readSettings,
  reasonRequired,
  Refusal,
} from '#domain';
import {
  ApprovalDiscardedSchema,
  type ApprovalGranted,
  ApprovalGrantedSchema,
  ApprovalExpiredSchema,
  ApprovalKind,
  MergeCompletedSchema,
  type MergeMissed,
  MergeMissedSchema,
  type MergeRefused,
  MergeRefusedSchema,
} from '#events';
import { type CommandContext, Commands, Log, OnCommand, OnEvent, OnTimer, type StoredEvent, Timers } from '#log';
import { CaseFiles } from './case-files.js';
import { Progress } from './progress.js';

const NEW_PLACES = 'new-places';
const CASES = { kind: 'service', name: 'cases' } as const;

/** The three decisions on a case's fix, and what comes of them. */
@Controller()
export class DecideCases {
  constructor(
    private readonly log: Log,
    private readonly files: CaseFiles,
    private readonly progress: Progress,
    private readonly commands: Commands,
    private readonly timers: Timers,
  ) {}

  @OnCommand(ApproveCase)
  async approve({ id, digest }: ApproveCaseInput, { actor }: CommandContext): Promise<Changed> {
    const state = await this.caughtUp(await this.files.require(id, actor, 'approve'));
    const approvalId = objectionToMerging(state, await readCasePolicy(this.log)) ?? approvalFor(state, digest);
    if (approvalId instanceof Refusal) throw approvalId;
    await this.commands.send(GrantApproval, {
      repositoryId: state.repositoryId,
      approvalId,
      digest: digest ?? '',
      caseId: id,
    });
    const { state: after, sequence } = await this.progress.advance(id);
    if (after.lastMergeId !== approvalId && !after.merging) throw branchMoved();
    return { id, sequence };
  }

  @OnCommand(VerifyCase)
  async verify({ id }: CaseIdInput, { actor }: CommandContext): Promise<Changed> {
    const { repositoryId } = await this.caughtUp(await this.files.require(id, actor, 'start-fixes'));
    const request = await this.commands.send(PlanVerification, { id });
    const objection = objectionToRepository((await readSettings(this.log, repositoryId)).settings, false);
    if (objection) throw objection;
    return { id, sequence: (await this.files.decide(id, { type: 'Verify', request })).sequence };
  }

  @OnCommand(RejectCase)
  async reject({ id, reason }: RejectCaseInput, { actor }: CommandContext): Promise<Changed> {
    const state = await this.files.require(id, actor, 'approve');
    if (!reason?.trim()) throw reasonRequired();
    if (state.merging) {
      await this.commands.send(CallOffMerge, { id });
      await this.progress.advance(id);
    }
    await this.files.decide(id, { type: 'Reject', reason });
    return { id, sequence: (await this.progress.advance(id)).sequence };
  }

  @OnEvent(ApprovalGrantedSchema, ApprovalDiscardedSchema, ApprovalExpiredSchema)
  async afterApproval({ kind, targetId }: Pick<ApprovalGranted, 'kind' | 'targetId'>): Promise<void> {
    if (kind === ApprovalKind.MERGE) await this.progress.advance(targetId);
  }

  @OnEvent(MergeCompletedSchema, MergeRefusedSchema)
  async afterMerge({ caseId }: Pick<MergeRefused, 'caseId'>): Promise<void> {
    await this.progress.advance(caseId);
  }

  @OnEvent(MergeMissedSchema)
  async afterMiss({ code, atMs }: MergeMissed, { aggregateId }: StoredEvent): Promise<void> {
    if (code === AUTO_LIMIT) await this.timers.set(NEW_PLACES, aggregateId, (Math.floor(atMs / DAY_MS) + 1) * DAY_MS);
  }

  @OnTimer(NEW_PLACES)
  async atMidnight(id: string): Promise<void> {
    await this.progress.advance(id);
  }

  /** A push whose webhook is still on its way must count. */
  private async caughtUp({ id, repositoryId, pullRequest, fixRequestId }: Case): Promise<Case> {
    if (pullRequest && fixRequestId)
      await this.commands.send(FollowPullRequests, { repositoryId, requestIds: [fixRequestId] }, { actor: CASES });
    const { state } = await this.progress.advance(id);
    const objection = objectionToChanging(state);
    if (objection) throw objection;
    return state;
  }
}
