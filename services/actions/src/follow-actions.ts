import { Controller } from '@nestjs/common';
import { OpenWindow } from '#commands';
import { action, actionDigestOf, Refusal, runner } from '#domain';
import {
  ActionApprovedSchema,
  ActionDroppedSchema,
  ActionFinishedSchema,
  ActionLostSchema,
  ActionProposedSchema,
  ActionSettledSchema,
  ActionStartedSchema,
  ApprovalDiscardedSchema,
  ApprovalExpiredSchema,
  ApprovalGrantedSchema,
  ApprovalKind,
  ApprovalVoidedSchema,
  CatalogEntryDefinedSchema,
  CatalogEntryDeletedSchema,
  present,
  RunnerInvitedSchema,
  RunnerRevokedSchema,
} from '#events';
import { Commands, Log, OnEvent, OnTimer, type StoredEvent } from '#log';
import { Actions, DUE } from './actions.js';

@Controller()
export class FollowActions {
  constructor(
    private readonly log: Log,
    private readonly commands: Commands,
    private readonly actions: Actions,
  ) {}

  @OnEvent(ActionProposedSchema, ActionApprovedSchema, ActionStartedSchema, ActionDroppedSchema, ActionLostSchema)
  afterStep(_event: unknown, { aggregateId }: StoredEvent): Promise<void> {
    return this.actions.follow(aggregateId);
  }

  @OnEvent(ApprovalGrantedSchema, ApprovalDiscardedSchema, ApprovalExpiredSchema)
  async afterDecision({ kind, targetId }: { kind: ApprovalKind; targetId: string }): Promise<void> {
    if (kind === ApprovalKind.ACTION) await this.actions.follow(targetId);
  }

  /** An action's approval has the action's id. */
  @OnEvent(ApprovalVoidedSchema)
  async afterVoiding(_event: unknown, { aggregateId }: StoredEvent): Promise<void> {
    if (await this.log.read(action, aggregateId)) await this.actions.follow(aggregateId);
  }

  @OnEvent(CatalogEntryDefinedSchema, CatalogEntryDeletedSchema, RunnerInvitedSchema, RunnerRevokedSchema)
  async afterRunner(_event: unknown, { aggregateId }: StoredEvent): Promise<void> {
    for (const { actionId } of present(await this.log.read(runner, aggregateId)).jobs)
      await this.actions.follow(actionId);
  }

  @OnTimer(DUE)
  whenDue(id: string): Promise<void> {
    return this.actions.follow(id);
  }

  @OnEvent(ActionFinishedSchema, ActionSettledSchema)
  async afterResult(_event: unknown, { aggregateId: actionId }: StoredEvent): Promise<void> {
    await this.actions.follow(actionId);
    const { status, proposed, watched } = await this.actions.require(actionId);
    const { caseId, windowHours: hours } = proposed;
    if (status !== 'succeeded' || hours === 0 || watched) return;
    const outcome = await this.commands
      .send(OpenWindow, { caseId, actionId, hours, digest: actionDigestOf(proposed) })
      .then(
        ({ id }) => ({ windowId: id }),
        (error: unknown) => {
          if (error instanceof Refusal) return { refusal: error.message };
          throw error;
        },
      );
    await this.log.execute(action, actionId, { type: 'Watch', ...outcome });
  }
}
