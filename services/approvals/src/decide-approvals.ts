import { Controller } from '@nestjs/common';
import {
  type Changed,
  DiscardApproval,
  type DiscardApprovalInput,
  GrantApproval,
  type GrantApprovalInput,
} from '#commands';
import { caseFile, objectionToRepository, readOrganisation, readSettings } from '#domain';
import { ApprovalKind, type ApprovalOpened } from '#events';
import { causedBy, Log, OnCommand, OnTimer } from '#log';
import { Approvals, TICK } from './approvals.js';
import { Seals } from './seals.js';

@Controller()
export class DecideApprovals {
  constructor(
    private readonly log: Log,
    private readonly approvals: Approvals,
    private readonly seals: Seals,
  ) {}

  @OnCommand(GrantApproval)
  async grant({ approvalId, repositoryId, digest, caseId }: GrantApprovalInput): Promise<Changed> {
    if (caseId) await causedBy({ actor: undefined }, () => this.approvals.openOfferOf(caseId));
    const subject = await this.approvals.subjectOf(approvalId);
    if (subject.kind !== ApprovalKind.ACTION) {
      // Or the approval would be spent on a fix that cannot be published.
      const objection = objectionToRepository((await readSettings(this.log, subject.repositoryId)).settings, true);
      if (objection) throw objection;
    }
    const { selfApproval } = await readOrganisation(this.log);
    const seal = subject.kind === ApprovalKind.ACTION ? await this.seals.for(subject) : undefined;
    const address = { repositoryId, caseRepositoryId: await this.repositoryOfCase(subject) };
    return this.approvals.decide(approvalId, { type: 'Grant', ...address, digest, selfApproval, seal });
  }

  @OnCommand(DiscardApproval)
  async discard({ approvalId, repositoryId, reason }: DiscardApprovalInput): Promise<Changed> {
    const caseRepositoryId = await this.repositoryOfCase(await this.approvals.subjectOf(approvalId));
    return this.approvals.decide(approvalId, { type: 'Discard', repositoryId, caseRepositoryId, reason });
  }

  @OnTimer(TICK)
  async tick(id: string): Promise<void> {
    await this.approvals.decide(id, { type: 'Tick' });
  }

  private async repositoryOfCase({ caseId }: ApprovalOpened): Promise<string | undefined> {
    return caseId ? (await this.log.read(caseFile, caseId))?.repositoryId : undefined;
  }
}
