import { Controller } from '@nestjs/common';
import { ENTERED_ADVISORIES_ID, enteredAdvisories } from '#domain';
import {
  type AdvisoriesIndexed,
  AdvisoriesIndexedSchema,
  type AdvisoryEntered,
  AdvisoryEnteredSchema,
  type AdvisoryWithdrawn,
  AdvisoryWithdrawnSchema,
  BranchScannedSchema,
  BranchTrackedSchema,
} from '#events';
import { Log, OnEvent, type StoredEvent } from '#log';
import { Candidates, queries } from '#read-models';
import { type AdvisoryChange, InventoryMatcher } from './inventory-matcher.js';

/**
 * A branch whose scan is in the log before a change of advisories is found in the inventory. One whose scan comes after
 * the change catches up by itself. So none falls between the two.
 */
@Controller()
export class FollowAdvisories {
  constructor(
    private readonly log: Log,
    private readonly matcher: InventoryMatcher,
    private readonly candidates: Candidates,
  ) {}

  @OnEvent(AdvisoriesIndexedSchema)
  async afterRefresh({ source, previousBlob, indexBlob }: AdvisoriesIndexed, { sequence }: StoredEvent): Promise<void> {
    const packageIds = await this.matcher.editions.changedBetween(previousBlob, indexBlob);
    await this.spread({ packageIds, source }, sequence);
  }

  @OnEvent(AdvisoryEnteredSchema, AdvisoryWithdrawnSchema)
  async afterEntry({ advisoryId }: AdvisoryEntered | AdvisoryWithdrawn, { sequence }: StoredEvent): Promise<void> {
    const { advisories } = await this.log.read(enteredAdvisories, ENTERED_ADVISORIES_ID);
    await this.spread({ packageIds: new Set(advisories.find(({ id }) => id === advisoryId)?.packages) }, sequence);
  }

  @OnEvent(BranchScannedSchema, BranchTrackedSchema)
  catchUp(_event: unknown, { aggregateId }: StoredEvent): Promise<void> {
    return this.matcher.catchUp(aggregateId);
  }

  private async spread(change: AdvisoryChange, sequence: number): Promise<void> {
    if (change.packageIds.size === 0) return;
    await this.candidates.reach(sequence);
    const lockfiles = await queries.lockfilesWith({ em: this.candidates.em, scope: 'all' }, change.packageIds);
    const byBranch = [...Map.groupBy(lockfiles, ({ branchId }) => branchId)];
    const candidates = byBranch.map(([branchId, rows]) => ({ branchId, files: rows.map(({ file }) => file) }));
    await this.matcher.match(candidates, change);
  }
}
