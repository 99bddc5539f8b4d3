import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import {
  branchBacklog,
  branchIdOf,
  maybeSent,
  objectionToTicket,
  readOrganisation,
  Refusal,
  type TicketWriteDecider,
  ticketWriteIn,
} from '#domain';
import {
  create,
  present,
  TicketCreatedSchema,
  TicketNotedSchema,
  type TicketNoteRequested,
  TicketRefusedSchema,
  type TicketRequested,
  TicketWriteIntendedSchema,
} from '#events';
import { Clock, type Held, Log } from '#log';
import type { Found, Tracker } from './tracker.js';

const FIRST_WAIT_MS = 500;
const MAX_WAIT_MS = 15_000;

/** Makes each write to a tracker once: it is logged first, and looked for before it is sent again. */
@Injectable()
export class TicketDesk {
  constructor(
    private readonly log: Log,
    private readonly clock: Clock,
  ) {}

  async create(request: TicketRequested, open: () => Promise<Tracker>): Promise<void> {
    const { requestId, writeId, repositoryId, branch, tracker: name, text } = request;
    const branchId = branchIdOf(repositoryId, branch);
    await this.log.withLease(ticketWriteIn(name), requestId, async (held) => {
      if (held.state.outcome) return;
      const giveUp = async (error: unknown): Promise<undefined> => {
        if (!(error instanceof Refusal)) throw error;
        await held.execute(create(TicketRefusedSchema, { branchId, code: error.code, message: error.message }));
      };
      const tracker = await open().catch(giveUp);
      if (!tracker) return;
      // A refusal here leaves it unknown whether there is a ticket, so it parks the request and does not end it.
      let found = await this.earlier(tracker, writeId, held);
      if (!found) {
        const objection = objectionToTicket(request, await this.log.read(branchBacklog, branchId));
        if (objection) return giveUp(objection);
        await held.execute(create(TicketWriteIntendedSchema, { atMs: this.clock.nowMs() }));
        found = await tracker.create(writeId, present(text)).catch(giveUp);
      }
      if (found) await held.execute(create(TicketCreatedSchema, { branchId, ticket: { tracker: name, ...found } }));
    });
  }

  /** A refusal parks the request, so that it can be seen, and replayed once the cause is gone. */
  async note(writeId: string, { ticket, text }: TicketNoteRequested, tracker: Tracker): Promise<void> {
    const { tracker: name, key } = present(ticket);
    await this.log.withLease(ticketWriteIn(name), writeId, async (held) => {
      if (held.state.outcome) return;
      if (!(await this.maybeSent(held)) || !(await tracker.hasNote(key, writeId))) {
        await held.execute(create(TicketWriteIntendedSchema, { atMs: this.clock.nowMs() }));
        await tracker.note(key, writeId, present(text));
      }
      await held.execute(create(TicketNotedSchema));
    });
  }

  /** The ticket that an earlier try made. That there is none is believed only once the tracker's lag has passed. */
  private async earlier(tracker: Tracker, writeId: string, held: Held<TicketWriteDecider>): Promise<Found | undefined> {
    const sent = await this.maybeSent(held);
    if (!sent) return undefined;
    for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(waitMs * 2, MAX_WAIT_MS)) {
      const isSure = this.clock.nowMs() >= sent.untilMs + tracker.lagMs;
      const found = await tracker.findCreated(writeId, sent.fromMs);
      if (found || isSure) return found;
      await sleep(waitMs, undefined, { signal: held.signal });
    }
  }

  private async maybeSent({ state }: Held<TicketWriteDecider>): Promise<ReturnType<typeof maybeSent>> {
    return maybeSent(state, await readOrganisation(this.log), this.clock.nowMs());
  }
}
