import { Controller } from '@nestjs/common';
import { ReserveBudget, type ReserveBudgetInput, SettleBudget, type SettleBudgetInput } from '#commands';
import {
  budget,
  budgetIdOf,
  CAP_REACHED,
  capIn,
  caseFile,
  dayOf,
  readCasePolicy,
  readOrganisation,
  refuse,
} from '#domain';
import { BudgetRefusedSchema, isMessage, present } from '#events';
import { Clock, Log, OnCommand } from '#log';

@Controller()
export class KeepBudget {
  constructor(
    private readonly log: Log,
    private readonly clock: Clock,
  ) {}

  @OnCommand(ReserveBudget)
  async reserve({ reservationId, usd, spenderId, caseId }: ReserveBudgetInput): Promise<{ day: string }> {
    const day = dayOf(this.clock.nowMs());
    const { dailyBudgetUsd: limitUsd } = await readOrganisation(this.log);
    const share = caseId ? await this.shareOf(caseId, limitUsd) : undefined;
    const command = { type: 'Reserve', reservationId, usd, spenderId, limitUsd, share } as const;
    const [event] = (await this.log.execute(budget, budgetIdOf(day), command)).events;
    if (isMessage(event, BudgetRefusedSchema)) throw refuse(CAP_REACHED, event.reason);
    return { day };
  }

  @OnCommand(SettleBudget)
  async settle({ day, reservationId, usd }: SettleBudgetInput): Promise<void> {
    await this.log.execute(budget, budgetIdOf(day), { type: 'Settle', reservationId, usd });
  }

  private async shareOf(caseId: string, ofUsd: number): Promise<{ repositoryId: string; limitUsd: number }> {
    const [state, policy] = await Promise.all([this.log.read(caseFile, caseId), readCasePolicy(this.log)]);
    const { repositoryId } = present(state);
    return { repositoryId, limitUsd: capIn(policy, repositoryId, ofUsd) };
  }
}
