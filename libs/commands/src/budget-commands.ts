import { IsOptional, Matches, Min } from 'class-validator';
import type { CommandType } from '#log';
import { IsId } from './is-id.js';

class Reservation {
  /** The sender's choice, so that either command can be sent again. */
  @IsId()
  reservationId!: string;

  @Min(0)
  usd!: number;
}

export class ReserveBudgetInput extends Reservation {
  /** The run that the call is for. */
  @IsId()
  spenderId!: string;

  /** Set when it is for a case, whose repository may have only a share. */
  @IsOptional()
  @IsId()
  caseId?: string;
}

export class SettleBudgetInput extends Reservation {
  /** That of the reservation, as a call may end after midnight. */
  @Matches(/^\d{4}-\d\d-\d\d$/)
  day!: string;
}

const FROM_THE_FIXER = { owner: 'triggers', senders: ['fixer'], authority: null } as const;

/** Refused with `BUDGET_BUSY` for now, or with `CAP_REACHED` for the day. */
export const ReserveBudget: CommandType<ReserveBudgetInput, { day: string }> = {
  ...FROM_THE_FIXER,
  name: 'ReserveBudget',
  input: ReserveBudgetInput,
};

export const SettleBudget: CommandType<SettleBudgetInput, null> = {
  ...FROM_THE_FIXER,
  name: 'SettleBudget',
  input: SettleBudgetInput,
};
