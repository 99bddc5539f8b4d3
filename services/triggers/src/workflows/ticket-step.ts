import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { CreateTicket, type CreateTicketInput } from '#commands';
import {
  type FindingGroup,
  MINUTE_MS,
  planTickets,
  Refusal,
  stepEnded,
  TICKET_PENDING,
  TURNED_OFF,
  type Undone,
  undoneBy,
} from '#domain';
import { type FiringStepEnded, present, type WorkflowFired } from '#events';
import { Clock, Commands, currentCause, Undecided } from '#log';

const TICKETS_AT_ONCE = 16;
const MAX_KEYS_KEPT = 50;
/** The next steps wait this long for a tracker that is slow or out of reach. */
const PATIENCE_MS = 10 * MINUTE_MS;
const RETRY_MS = 1000;
/** After each of these, the findings may yet get a ticket. */
const NOT_YET = [TICKET_PENDING, 'ALREADY_REQUESTED', 'UNAVAILABLE', 'FAILED'];

@Injectable()
export class TicketStep {
  constructor(
    private readonly commands: Commands,
    private readonly clock: Clock,
  ) {}

  /** Each ticket's key comes from the firing, so taking the step again makes no second one. */
  async take(
    firingId: string,
    { workflow, atMs }: WorkflowFired,
    groups: readonly FindingGroup[],
    isOn: () => Promise<boolean>,
  ): Promise<FiringStepEnded> {
    const { tracker } = present(workflow?.ticket);
    const { planned, undone } = planTickets(groups);
    const results = await pLimit(TICKETS_AT_ONCE).map(planned, (ticket, at) =>
      this.make({ ...ticket, tracker, key: `${firingId}-${at}` }, atMs + PATIENCE_MS, isOn),
    );
    const keys = results.filter((result) => typeof result === 'string');
    const unmade = results.filter((result) => typeof result !== 'string');
    return { ...stepEnded('ticket', keys.length, [...unmade, ...undone]), ticketKeys: keys.slice(0, MAX_KEYS_KEPT) };
  }

  private async make(
    input: CreateTicketInput,
    untilMs: number,
    isOn: () => Promise<boolean>,
  ): Promise<string | Undone> {
    while (await isOn()) {
      currentCause().signal?.throwIfAborted();
      try {
        return (await this.commands.send(CreateTicket, input)).key;
      } catch (error) {
        if (!(error instanceof Refusal || error instanceof Undecided)) throw error;
        if (!NOT_YET.includes(error.code) || this.clock.nowMs() >= untilMs) return undoneBy(error);
      }
      await sleep(RETRY_MS, undefined, { signal: currentCause().signal });
    }
    return TURNED_OFF;
  }
}
