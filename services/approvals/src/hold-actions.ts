import { Controller } from '@nestjs/common';
import { action, actionDigestOf, awaitsStart, commandLineOf } from '#domain';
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
  close(_dropped: unknown, { aggregateId }: StoredEvent): Promise<void> {
    return this.approvals.voidIfAny(aggregateId);
  }
}
