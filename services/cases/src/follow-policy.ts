import { Controller } from '@nestjs/common';
import { CASE_POLICY_ID, DAY_MS, isDueAlone, review } from '#domain';
import {
  AutoRemediationSwitchedSchema,
  BranchTrackedSchema,
  type CaseHeld,
  CaseHeldSchema,
  CasePolicyConfiguredSchema,
  type OrganisationConfigured,
  OrganisationConfiguredSchema,
  RepositoryConfiguredSchema,
  RepositoryNarrowedSchema,
} from '#events';
import { Clock, OnEvent, OnTimer, SharedWork, type StoredEvent, Timers } from '#log';
import { Candidates, queries } from '#read-models';
import { CaseFiles } from './case-files.js';
import { Desk } from './desk.js';
import { Progress } from './progress.js';

const NEW_DAY = 'new-day';

/** Holds the cases that policy now stops, and lets those go on that it no longer does. */
@Controller()
export class FollowPolicy {
  private readonly reviews = new SharedWork<void>(() => this.reviewAll());

  constructor(
    private readonly files: CaseFiles,
    private readonly progress: Progress,
    private readonly desk: Desk,
    private readonly candidates: Candidates,
    private readonly timers: Timers,
    private readonly clock: Clock,
  ) {}

  @OnEvent(CasePolicyConfiguredSchema, RepositoryNarrowedSchema, AutoRemediationSwitchedSchema)
  afterPolicy(): Promise<void> {
    return this.reviews.join(CASE_POLICY_ID);
  }

  @OnEvent(OrganisationConfiguredSchema)
  async afterBudget({ dailyBudgetUsd }: OrganisationConfigured): Promise<void> {
    await (dailyBudgetUsd === undefined ? this.desk.turn() : this.afterPolicy());
  }

  /** The findings of a branch that is tracked again are there already, and a higher cap lets a build start. */
  @OnEvent(BranchTrackedSchema, RepositoryConfiguredSchema)
  afterRepository(): Promise<void> {
    return this.desk.turn();
  }

  @OnEvent(CaseHeldSchema)
  async afterHold({ reason }: CaseHeld, { atMs }: StoredEvent): Promise<void> {
    const day = Math.floor(atMs / DAY_MS) + 1;
    if (reason === 'cap-reached') await this.timers.set(NEW_DAY, String(day), day * DAY_MS);
  }

  @OnTimer(NEW_DAY)
  atMidnight(): Promise<void> {
    return this.afterPolicy();
  }

  /** The log is read only for those whose rows say that something is due. */
  private async reviewAll(): Promise<void> {
    const gateOf = await this.files.gates();
    for await (const page of queries.unsettledCases(await this.candidates.knowing('case'))) {
      const due = page.filter((state) => {
        const [gate, nowMs] = [gateOf(state), this.clock.nowMs()];
        return review(state, gate, nowMs).length > 0 || isDueAlone(state, gate.policy, nowMs);
      });
      for (const { id } of due) await this.progress.advance(id);
    }
    await this.desk.turn();
  }
}
