import { Injectable } from '@nestjs/common';
import type { Changed } from '#commands';
import { approval, type ApprovalCommand, type ApprovalSubject, caseFile, nextTickOf, unknownApproval } from '#domain';
import { ApprovalKind, type ApprovalOpened, present } from '#events';
import { causedBy, Log, Timers } from '#log';

export const TICK = 'tick';

/** Decides on an approval of any kind, and keeps its timer in step. */
@Injectable()
export class Approvals {
  constructor(
    private readonly log: Log,
    private readonly timers: Timers,
  ) {}

  /** `isMoot` is asked afterwards, since the news that its target has ended may have come first. */
  async open(id: string, subject: ApprovalSubject, isMoot: () => Promise<boolean>): Promise<void> {
    await this.decideOn(subject, id, { type: 'Open', subject });
    if (await isMoot()) await this.decideOn(subject, id, { type: 'Void' });
  }

  async openOfferOf(caseId: string): Promise<void> {
    const { offer, repositoryId, branch, title, pullRequest, build } = present(await this.log.read(caseFile, caseId));
    if (!offer || !pullRequest) return;
    const { approvalId, digest } = offer;
    const summary = `Merge ${pullRequest.url || pullRequest.branch} into ${branch}: ${title}`;
    const requesterId = build?.requested.requester?.id;
    await this.open(
      approvalId,
      { kind: ApprovalKind.MERGE, targetId: caseId, caseId, repositoryId, digest, branch, summary, requesterId },
      async () => (await this.log.read(caseFile, caseId))?.offer?.approvalId !== approvalId,
    );
  }

  async voidIfAny(id: string): Promise<void> {
    const state = await this.log.read(approval, id);
    if (state) await this.decideOn(state.subject, id, { type: 'Void' });
  }

  async decide(id: string, command: ApprovalCommand): Promise<Changed> {
    return this.decideOn(await this.subjectOf(id), id, command);
  }

  async subjectOf(id: string): Promise<ApprovalOpened> {
    const state = await this.log.read(approval, id);
    if (!state) throw unknownApproval();
    return state.subject;
  }

  private async decideOn({ kind, targetId }: ApprovalSubject, id: string, command: ApprovalCommand): Promise<Changed> {
    // Only a hold is a step of a run.
    const runId = kind === ApprovalKind.HOLD ? targetId : undefined;
    const { state, sequence } = await causedBy({ runId }, () => this.log.execute(approval, id, command));
    await (state?.status === 'waiting' ? this.timers.set(TICK, id, nextTickOf(state)) : this.timers.clear(TICK, id));
    return { id, sequence };
  }
}
