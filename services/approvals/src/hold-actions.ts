import { Controller } from '@nestjs/common';
import { action, actionDigestOf, approval, awaitsStart, commandLineOf } from '#domain';
import { ActionDroppedSchema, type ActionProposed, ActionProposedSchema, ApprovalKind, present } from '#events';
import { Log, OnEvent, type StoredEvent } from '#log';
import { Approvals } from './approvals.js';

@Controller()
export class HoldActions {
  constructor(
    private readonly log: Log,
    private readonly approvals: Approvals,
  ) {}

  @OnEvent(ActionProposedSchema)
  open(proposed: ActionProposed, { aggregateId: id }: StoredEvent): Promise<void> {
    const { caseId, repositoryId, runnerName, argv, requester } = proposed;
    const what = { digest: actionDigestOf(proposed), summary: `On ${runnerName}: ${commandLineOf(argv)}` };
    return this.approvals.open(
      id,
      { kind: ApprovalKind.ACTION, targetId: id, caseId, repositoryId, requesterId: present(requester).id, ...what },
      async () => !awaitsStart(present(await this.log.read(action, id))),
    );
  }

  @OnEvent(ActionDroppedSchema)
  async close(_dropped: unknown, { aggregateId: id }: StoredEvent): Promise<void> {
    await this.approvals.voidIfAny(id);
    // One that has let its action start was used, even if the program then proved to be missing.
    const [{ started }, decision] = [present(await this.log.read(action, id)), await this.log.read(approval, id)];
    if (decision && !started) await this.approvals.decide(id, { type: 'Revoke' });
  }
}
