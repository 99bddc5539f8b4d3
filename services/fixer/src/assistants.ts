import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger } from '@nestjs/common';
import { agentFor, modelChoiceFrom } from '#agents';
import { ReserveBudget, SettleBudget } from '#commands';
import { BUDGET_BUSY, costOf, deriveId, messageOf, meter, type MeterCommand, mostCostOf, Refusal } from '#domain';
import { present, type RunRequest } from '#events';
import type { Assistant } from '#fixers';
import { Commands, Log } from '#log';
import { startAtZero } from '#telemetry';

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 2000;
const SETTLE_WITHIN_MS = 30_000;

type Settle = (usd: number) => Promise<void>;

/** Every call of a model passes here: it is metered, and if nobody asked for it or it is a case's, paid from the daily budget. */
@Injectable()
export class Assistants {
  private readonly logger = new Logger('fixer');

  constructor(
    private readonly log: Log,
    private readonly commands: Commands,
  ) {
    const model = modelChoiceFrom(process.env)?.name;
    if (model) startAtZero('suture.model.spend_usd', { model });
  }

  /** For one step, whose turns come one after another. */
  for({ runId, model, unattended, caseId }: RunRequest, signal: AbortSignal): Assistant {
    let settle: Settle | undefined;
    const metered = async (command: MeterCommand): Promise<void> => {
      if (command.type === 'End') {
        await Promise.all([settle?.(costOf(command.model, command.tokens)), this.log.execute(meter, runId, command)]);
        return;
      }
      const mostUsd = unattended || caseId ? mostCostOf(command.model, command.most) : 0;
      settle =
        mostUsd > 0
          ? await this.reserve({ spenderId: runId, caseId: caseId || undefined }, mostUsd, signal)
          : undefined;
      await this.log.execute(meter, runId, command).catch(async (error: unknown) => {
        await settle?.(0);
        throw error;
      });
    };
    return { ...agentFor(present(model), process.env), meter: metered };
  }

  /** Waits while other calls hold what is left. */
  private async reserve(
    spender: { spenderId: string; caseId?: string },
    usd: number,
    signal: AbortSignal,
  ): Promise<Settle> {
    const reservationId = deriveId('reservation', randomUUID());
    for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(waitMs * 2, LONGEST_WAIT_MS)) {
      try {
        const { day } = await this.commands.send(
          ReserveBudget,
          { ...spender, reservationId, usd },
          { waitUntil: signal },
        );
        return (costUsd) => this.settle(day, reservationId, costUsd);
      } catch (error) {
        if (!(error instanceof Refusal && error.code === BUDGET_BUSY)) throw error;
      }
      await sleep(waitMs, undefined, { signal });
    }
  }

  /** Also for a run that was cancelled. If it fails, all that was reserved counts as spent. */
  private async settle(day: string, reservationId: string, usd: number): Promise<void> {
    await this.commands
      .send(SettleBudget, { day, reservationId, usd }, { waitUntil: AbortSignal.timeout(SETTLE_WITHIN_MS) })
      .catch((error: unknown) => this.logger.warn(`A call's reservation was not settled: ${messageOf(error)}`));
  }
}
