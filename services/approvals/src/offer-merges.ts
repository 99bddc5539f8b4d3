import { Controller } from '@nestjs/common';
import { MergeOfferedSchema, type OfferEnded, OfferEndedSchema } from '#events';
import { OnEvent, type StoredEvent } from '#log';
import { Approvals } from './approvals.js';

@Controller()
export class OfferMerges {
  constructor(private readonly approvals: Approvals) {}

  @OnEvent(MergeOfferedSchema)
  open(_offered: unknown, { aggregateId: caseId }: StoredEvent): Promise<void> {
    return this.approvals.openOfferOf(caseId);
  }

  @OnEvent(OfferEndedSchema)
  close({ approvalId }: OfferEnded): Promise<void> {
    return this.approvals.voidIfAny(approvalId);
  }
}
