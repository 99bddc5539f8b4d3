import {
  type BudgetRefused,
  BudgetRefusedSchema,
  type BudgetReserved,
  BudgetReservedSchema,
  type BudgetSettled,
  BudgetSettledSchema,
  create,
} from '#events';
import { type Decider, refuse } from './decider.js';
import { deriveId } from './ids.js';
import { MINUTE_MS } from './limits.js';

export const MAX_DAILY_BUDGET_USD = 100_000;
/** Calls under way hold what is left. Ask again, as they seldom cost all that they reserved. */
export const BUDGET_BUSY = 'BUDGET_BUSY';

/** Longer than a call of a model takes. */
const RESERVED_FOR_MS = 15 * MINUTE_MS;
const REMEMBERED_SPENDERS = 100;

export interface Budget {
  /** By the calls that have ended. */
  readonly settledUsd: number;
  /** What of that the cases of each repository spent. */
  readonly settledIn: Readonly<Record<string, number>>;
  readonly reservations: readonly BudgetReserved[];
  readonly refusedCount: number;
  /** The latest of those that were refused, oldest first. */
  readonly stoppedIds: readonly string[];
}

/** The part of the limit that one repository's cases may spend. */
interface Share {
  readonly repositoryId: string;
  readonly limitUsd: number;
}

export type BudgetCommand = { readonly reservationId: string; readonly usd: number } & (
  | { readonly type: 'Reserve'; readonly spenderId: string; readonly limitUsd: number; readonly share?: Share }
  | { readonly type: 'Settle' }
);

/** One for each day. A call reserves the most that it can cost, so the limit holds however many are made at once. */
export const budget: Decider<Budget, BudgetCommand, BudgetReserved | BudgetSettled | BudgetRefused> = {
  aggregate: 'budget',
  initial: { settledUsd: 0, settledIn: {}, reservations: [], refusedCount: 0, stoppedIds: [] },

  decide(command, state, { nowMs }) {
    const { reservationId, usd } = command;
    const isOpen = state.reservations.some((it) => it.reservationId === reservationId);
    if (command.type === 'Settle') return isOpen ? [create(BudgetSettledSchema, { reservationId, usd })] : [];
    if (isOpen) return [];

    const { limitUsd, spenderId, share } = command;
    const whole = { limitUsd, ...standingOfBudget(state, nowMs) };
    const bounds = share ? [whole, { ...share, ...standingOfBudget(state, nowMs, share.repositoryId) }] : [whole];
    const short = bounds.find((it) => it.spentUsd + usd > it.limitUsd);
    if (short) {
      const reason = short === whole ? whyRefused(whole, usd, share !== undefined) : whyNotInShare(short, usd);
      return [create(BudgetRefusedSchema, { spenderId, reason })];
    }
    if (bounds.some((it) => it.spentUsd + it.reservedUsd + usd > it.limitUsd)) {
      return refuse(BUDGET_BUSY, 'Calls under way hold what is left.');
    }
    const untilMs = nowMs + RESERVED_FOR_MS;
    return [create(BudgetReservedSchema, { reservationId, usd, untilMs, repositoryId: share?.repositoryId })];
  },

  evolve(state, event) {
    switch (event.$typeName) {
      case 'suture.budget.v1.BudgetReserved':
        return { ...state, reservations: [...state.reservations, event] };
      case 'suture.budget.v1.BudgetSettled': {
        const reservations = state.reservations.filter((it) => it.reservationId !== event.reservationId);
        const id = state.reservations.find((it) => it.reservationId === event.reservationId)?.repositoryId;
        const settledIn = id ? { ...state.settledIn, [id]: (state.settledIn[id] ?? 0) + event.usd } : state.settledIn;
        return { ...state, reservations, settledIn, settledUsd: state.settledUsd + event.usd };
      }
      case 'suture.budget.v1.BudgetRefused': {
        const stoppedIds = [...state.stoppedIds.filter((id) => id !== event.spenderId), event.spenderId];
        return { ...state, refusedCount: state.refusedCount + 1, stoppedIds: stoppedIds.slice(-REMEMBERED_SPENDERS) };
      }
    }
  },
};

/** A call whose worker died may have been charged for, so it counts in full. */
export function standingOfBudget(
  state: Budget,
  nowMs: number,
  repositoryId?: string,
): { spentUsd: number; reservedUsd: number } {
  const reservations = state.reservations.filter((it) => !repositoryId || it.repositoryId === repositoryId);
  const settledUsd = repositoryId ? (state.settledIn[repositoryId] ?? 0) : state.settledUsd;
  const sum = (isLost: boolean): number =>
    reservations.reduce((total, { usd, untilMs }) => total + (untilMs <= nowMs === isLost ? usd : 0), 0);
  return { spentUsd: settledUsd + sum(true), reservedUsd: sum(false) };
}

/** As `2027-01-31`, by UTC. */
export function dayOf(atMs: number): string {
  return new Date(atMs).toISOString().slice(0, 10);
}

export function budgetIdOf(day: string): string {
  return deriveId('budget', day);
}

interface Bound {
  readonly limitUsd: number;
  readonly spentUsd: number;
}

function whyNotInShare({ limitUsd, spentUsd }: Bound, usd: number): string {
  return `This repository's cases have spent $${spentUsd.toFixed(2)} of their $${limitUsd.toFixed(2)} for the day, and the next call could cost $${usd.toFixed(2)}. \`suture cases narrow\` changes their share.`;
}

function whyRefused({ limitUsd, spentUsd }: Bound, usd: number, isForCase: boolean): string {
  const remedy = `${isForCase ? 'Raise' : 'A person can ask for this, or raise'} the budget with \`suture budget set\`.`;
  if (limitUsd === 0) return `The daily budget for unattended use of a model is $0. ${remedy}`;
  const [limit, left, most] = [limitUsd, Math.max(0, limitUsd - spentUsd), usd].map((it) => `$${it.toFixed(2)}`);
  return `The daily budget of ${limit} for unattended use of a model has ${left} left until 00:00 UTC, and the next call could cost ${most}. ${remedy}`;
}
