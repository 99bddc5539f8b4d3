import type { JsMsg } from '@nats-io/jetstream';
import { Logger } from '@nestjs/common';
import { deriveId, inboxOf, messageOf, Refusal, refuse, type Service } from '#domain';
import { create, MessageParkedSchema, MessageReplayedSchema } from '#events';
import { failSpan } from '#telemetry';
import type { Bus } from './bus.js';
import { causedBy } from './cause.js';
import { NotAnEvent, type RawMessage } from './envelope.js';
import { LeaseLost } from './lease.js';
import type { Log } from './log.js';

/** With the back-off below, about four minutes under the default lease. */
const MAX_FAILURES = 12;
/** A message that has gone unanswered this often may be what kills the process. */
const MAX_DELIVERIES = 30;
const MAX_ERROR_LENGTH = 2000;

/** Settles each message: acknowledged, tried again later, or parked where people can see and replay it. */
export class Inbox {
  private readonly logger = new Logger('inbox');

  constructor(
    private readonly bus: Bus<Service>,
    private readonly log: Log,
    private readonly leaseMs: number,
    private readonly dispatch: (message: RawMessage) => Promise<unknown>,
  ) {}

  async settle(message: JsMsg, stopping: AbortSignal): Promise<void> {
    const { subject, seq: sequence, headers, data } = message;
    const { deliveryCount } = message.info;
    // Waiting for a lease, a queue or a rate limit happens inside the handler, and so is never counted.
    const stillWorking = setInterval(() => message.working(), this.leaseMs / 4);
    try {
      if (deliveryCount > MAX_DELIVERIES) throw refuse('UNANSWERED', 'The service kept stopping while handling this.');
      await this.dispatch({ subject, sequence, headers, data });
      message.ack();
    } catch (error) {
      failSpan(error);
      const hopeless = error instanceof Refusal || error instanceof NotAnEvent || deliveryCount >= MAX_FAILURES;
      if (stopping.aborted || error instanceof LeaseLost) message.nak();
      else if (hopeless && (await this.park(message, messageOf(error)))) message.ack();
      else {
        this.logger.warn(`${subject} failed on delivery ${deliveryCount}: ${messageOf(error)}`);
        message.nak(Math.min((this.leaseMs / 32) * 2 ** deliveryCount, this.leaseMs * 2));
      }
    } finally {
      clearInterval(stillWorking);
    }
  }

  async replay(id: string): Promise<{ sequence: number }> {
    const inbox = inboxOf(this.bus.user);
    const parked = await this.log.read(inbox, id);
    if (!parked) throw refuse('NOT_FOUND', 'No such message is parked.');
    const { stream, sequence } = parked;
    const stored = await this.bus.manager.streams.getMessage(stream, { seq: sequence });
    if (!stored) throw refuse('EXPIRED', 'That message has expired from its stream.');
    try {
      await this.dispatch({ subject: stored.subject, sequence, headers: stored.header, data: stored.data });
    } catch (error) {
      throw refuse('FAILED_AGAIN', messageOf(error));
    }
    return { sequence: (await this.log.execute(inbox, id, create(MessageReplayedSchema))).sequence };
  }

  private async park({ subject, seq: sequence, headers, info: { stream } }: JsMsg, error: string): Promise<boolean> {
    this.logger.error(`${subject} is parked: ${error}`);
    // News of a parked message that itself fails would otherwise make more of the same, without end.
    const runId = subject.endsWith(`.${MessageParkedSchema.name}`) ? undefined : headers?.get('ce-runid');
    const service = this.bus.user;
    const parked = create(MessageParkedSchema, {
      service,
      stream,
      sequence,
      subject,
      error: error.slice(0, MAX_ERROR_LENGTH),
    });
    const id = deriveId('parked', service, stream, sequence);
    return causedBy({ runId }, () => this.log.execute(inboxOf(service), id, parked)).then(
      () => true,
      () => false,
    );
  }
}
