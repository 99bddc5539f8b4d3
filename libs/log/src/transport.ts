import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { JsMsg } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import { type CustomTransportStrategy, Server } from '@nestjs/microservices';
import { SpanKind } from '@opentelemetry/api';
import { lastValueFrom } from 'rxjs';
import { messageOf, type Service } from '#domain';
import { present } from '#events';
import { failSpan, inSpan } from '#telemetry';
import type { Bus } from './bus.js';
import { causedBy } from './cause.js';
import type { CommandType } from './command-type.js';
import { answerCommands, type CommandContext } from './commands.js';
import { consume, durableConsumer } from './consumer.js';
import { type Deliveries, DELIVERY_PATTERN } from './deliveries.js';
import { type RawMessage, UnknownEvent, unseal } from './envelope.js';
import { eventPattern, TIMER_PREFIX } from './handlers.js';
import { Inbox } from './inbox.js';
import { PREFIXES, STREAMS } from './layout.js';
import { untilLeaderHas } from './leader.js';
import type { Log } from './log.js';
import { type Packed, unpack } from './parcel.js';
import { Places } from './places.js';
import { replayMessageOf } from './replay-command.js';
import type { Timers } from './timers.js';
import { inConsumerSpan } from './tracing.js';

const CLOSE_WITHIN_MS = 5000;

export interface TransportParts {
  readonly bus: Bus<Service>;
  readonly log: Log;
  readonly deliveries: Deliveries;
  readonly timers: Timers;
  readonly leaseMs: number;
  /** How many events are handled at once, and how many deliveries. */
  readonly concurrency: number;
}

/** Brings events, deliveries, commands and timers to a Nest service's handlers. */
export class JetStreamTransport extends Server implements CustomTransportStrategy {
  override readonly propagatesEventHandlerErrors = true;
  private readonly stopping = new AbortController();
  private readonly inbox: Inbox;
  private readonly places: Readonly<Record<'events' | 'deliveries', Places>>;
  private readonly loops: Promise<void>[] = [];
  private readonly answering: (() => Promise<unknown>)[] = [];

  constructor(private readonly parts: TransportParts) {
    super();
    setMaxListeners(0, this.stopping.signal);
    this.places = { events: new Places(parts.concurrency), deliveries: new Places(parts.concurrency) };
    this.inbox = new Inbox(parts.bus, parts.log, parts.leaseMs, (message) => this.dispatch(message));
  }

  listen(started: (error?: unknown) => void): void {
    this.start().then(
      () => started(),
      (error: unknown) => {
        // Loops that have begun would keep a process alive that serves nothing.
        this.stopping.abort();
        started(error);
      },
    );
  }

  async close(): Promise<void> {
    const answered = this.answering.map((stop) => stop());
    this.stopping.abort();
    // What is still waiting, as for a forge's rate limit, is redelivered once its lease runs out.
    await Promise.race([
      Promise.allSettled([...this.loops, ...answered]),
      sleep(CLOSE_WITHIN_MS, undefined, { ref: false }),
    ]);
  }

  on(): never {
    throw new Error('This transport emits no events of its own.');
  }

  unwrap<T = NatsConnection>(): T {
    return this.parts.bus.connection as T;
  }

  private async start(): Promise<void> {
    const { bus, timers, leaseMs } = this.parts;
    const { signal } = this.stopping;
    const patterns = [...this.messageHandlers.keys()];

    for (const kind of ['events', 'deliveries'] as const) {
      const subjects = patterns.filter((pattern) => pattern.startsWith(`${PREFIXES[kind]}.`));
      if (subjects.length === 0) continue;
      const consumer = await durableConsumer(bus, STREAMS[kind], subjects, leaseMs);
      this.loops.push(consume(consumer, { places: this.places[kind], signal }, (message) => this.settle(message)));
    }
    if (patterns.some((pattern) => pattern.startsWith(TIMER_PREFIX))) {
      this.loops.push(timers.run((name, id) => this.fire(name, id), signal));
    }
    for (const [pattern, { extras }] of this.messageHandlers) {
      const type = extras?.['type'] as CommandType | undefined;
      if (type) this.answer(type, (input, context) => this.call(pattern, input, context));
    }
    this.answer(replayMessageOf(bus.user), ({ id }) => this.inbox.replay(id));
    await bus.connection.flush();
  }

  private settle(message: JsMsg): Promise<void> {
    const settle = (): Promise<void> =>
      inConsumerSpan(this.parts.bus.user, patternOf(message), message, () =>
        this.inbox.settle(message, this.stopping.signal),
      );
    return isParcel(message) ? settle() : this.places.events.run(settle);
  }

  private fire(name: string, id: string): Promise<unknown> {
    return inSpan(`timer ${name}`, SpanKind.INTERNAL, { 'suture.service': this.parts.bus.user }, () =>
      this.call(`${TIMER_PREFIX}${name}`, id, undefined),
    );
  }

  private async dispatch(message: RawMessage): Promise<unknown> {
    if (isParcel(message)) return this.dispatchParcel(message);
    const stored = unseal(message, this.parts.bus.keyring);
    await untilLeaderHas(this.parts.bus, stored.sequence, this.stopping.signal);
    return causedBy({ runId: stored.runId }, () => this.call(patternOf(message), stored.event, stored));
  }

  private async dispatchParcel({ subject, data }: RawMessage): Promise<unknown> {
    const parcel = unpack(data);
    if (parcel.length === 1) return this.deliver(present(parcel[0]));
    const handled = await Promise.allSettled(parcel.map((packed) => this.deliverAmongOthers(subject, packed)));
    const failure = handled.find((result) => result.status === 'rejected');
    if (failure) throw failure.reason;
  }

  /** One that fails is stored again by itself, so that trying it again neither waits for the others nor repeats them. */
  private deliverAmongOthers(subject: string, packed: Packed): Promise<unknown> {
    const { bus, deliveries } = this.parts;
    const headers = new Map(Object.entries(packed.label.trace));
    return inConsumerSpan(bus.user, DELIVERY_PATTERN, { subject, headers }, () =>
      this.deliver(packed).catch((error: unknown) => {
        if (this.stopping.signal.aborted) throw error;
        failSpan(error);
        this.logger.warn(`Delivery ${packed.label.id} failed, and will be tried again: ${messageOf(error)}`);
        return deliveries.publish([packed]);
      }),
    );
  }

  private deliver(packed: Packed): Promise<unknown> {
    return this.places.deliveries.run(async () =>
      this.call(DELIVERY_PATTERN, await this.parts.deliveries.open(packed), undefined),
    );
  }

  private answer<Input extends object>(
    type: CommandType<Input>,
    handle: (input: Input, context: CommandContext) => Promise<unknown>,
  ): void {
    this.answering.push(answerCommands(this.parts.bus, type, handle));
  }

  /** Nest's own `handleEvent` does not wait for an Observable, and nothing may be acknowledged early. */
  private call(pattern: string, data: unknown, context: unknown): Promise<unknown> {
    const handler = this.getHandlerByPattern(pattern);
    if (!handler) return Promise.reject(new UnknownEvent(pattern));
    return causedBy({ signal: this.stopping.signal }, async () =>
      lastValueFrom<unknown, undefined>(this.transformToObservable<unknown>(await handler(data, context)), {
        defaultValue: undefined,
      }),
    );
  }
}

function isParcel({ subject }: { readonly subject: string }): boolean {
  return subject.startsWith(PREFIXES.deliveries);
}

function patternOf(message: { readonly subject: string }): string {
  return isParcel(message) ? DELIVERY_PATTERN : eventPattern(message.subject.split('.').at(-1) ?? '');
}
