import { Injectable } from '@nestjs/common';
import { action, awaitsStart, MINUTE_MS, objectionToProposal, refuse, runner, sealPartsOf } from '#domain';
import { type ApprovalOpened, create, present, type Seal, SealSchema } from '#events';
import { Bus, Clock, Log } from '#log';

/** Signs what a runner checks. A seal leaves this service only in the event of a grant. */
@Injectable()
export class Seals {
  constructor(
    private readonly log: Log,
    private readonly bus: Bus,
    private readonly clock: Clock,
  ) {}

  /** The approval is voided a moment after its action changes, and must not be granted in between. */
  async for({ targetId, digest }: ApprovalOpened): Promise<Seal> {
    const state = present(await this.log.read(action, targetId));
    const { proposed } = state;
    const objection = awaitsStart(state)
      ? objectionToProposal(proposed, await this.log.read(runner, proposed.runnerId))
      : `It is ${state.status}. ${state.reason}`;
    if (objection) throw refuse('NOT_WAITING', `This action is no longer waiting. ${objection}`.trim());
    const untilMs = this.clock.nowMs() + proposed.approvalMinutes * MINUTE_MS;
    return create(SealSchema, { untilMs, signature: this.bus.keyring.sign(sealPartsOf(targetId, digest, untilMs)) });
  }
}
