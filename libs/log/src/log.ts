import { setTimeout as sleep } from 'node:timers/promises';
import { SpanKind } from '@opentelemetry/api';
import { type Actor, type Aggregate, type Decider, describeActor, Refusal, type Service } from '#domain';
import { create, type DescMessage, LeaseTakenSchema, type Message, present } from '#events';
import { type Bus, isConflict, type Outgoing } from './bus.js';
import { currentCause } from './cause.js';
import type { Clock } from './clock.js';
import { seal } from './envelope.js';
import { guard } from './history.js';
import { eventSubject, STREAMS } from './layout.js';
import { holdingLease, LeaseLost } from './lease.js';
import { advance, type Loaded, Loader } from './loader.js';
import { inSendingSpan, linkToEvent } from './tracing.js';

const MAX_CONFLICTS = 200;

export interface Executed<State, Event> {
  readonly state: State;
  readonly events: readonly Event[];
  /** A read model that has reached this sequence shows the result. */
  readonly sequence: number;
}

interface Change {
  readonly id: string;
  readonly loaded: Loaded<unknown>;
  readonly events: Message[];
}

/** One aggregate, held for long work. */
interface HeldAggregate<State, Command, Event> {
  /** As it was when the lease was taken. */
  readonly state: State;
  readonly signal: AbortSignal;
  /** Throws `LeaseLost` once another worker has the aggregate. */
  execute(command: Command): Promise<Executed<State, Event>>;
}

export type Held<D> =
  D extends Decider<infer State, infer Command, infer Event> ? HeldAggregate<State, Command, Event> : never;

/** The source of truth, as one service sees it. */
export class Log {
  private readonly loader: Loader;

  constructor(
    private readonly bus: Bus<Service>,
    private readonly clock: Clock,
    private readonly leaseMs: number,
  ) {
    this.loader = new Loader(bus);
  }

  async read<State, Event extends Message>(decider: Decider<State, never, Event>, id: string): Promise<State> {
    return (await this.loader.load(decider, id)).state;
  }

  /** The aggregates that have had such an event, in the order of their ids. */
  async idsWith({ name }: DescMessage): Promise<string[]> {
    const matching = { subjects_filter: eventSubject('*', '*', name) };
    const { subjects = {} } = (await this.bus.manager.streams.info(STREAMS.events, matching)).state;
    return [...new Set(Object.keys(subjects).map((subject) => present(subject.split('.').at(-2))))].sort();
  }

  /** For a service that is stopping, and will need all of these again when it starts. */
  snapshotAll({ aggregate }: { readonly aggregate: string }): Promise<void> {
    return this.loader.snapshotAll(aggregate);
  }

  /** That of the latest event of any such aggregate, or of one type. 0 if there is none. */
  async lastSequenceOf(aggregate: Aggregate, type?: DescMessage): Promise<number> {
    const last = { last_by_subj: eventSubject(aggregate, '*', type?.name ?? '*') };
    return (await this.bus.manager.streams.getMessage(STREAMS.events, last))?.seq ?? 0;
  }

  /** Loads, decides and appends; on a conflict, again. A refusal is thrown. */
  execute<State, Command, Event extends Message>(
    decider: Decider<State, Command, Event>,
    id: string,
    command: NoInfer<Command>,
  ): Promise<Executed<State, Event>> {
    return this.append(decider, id, ({ state }) => this.decide(decider, command, state));
  }

  /** The same for several aggregates, each named once: all of their events are appended, or none. */
  executeTogether<State, Command, Event extends Message>(
    decider: Decider<State, Command, Event>,
    commands: readonly (readonly [id: string, command: NoInfer<Command>])[],
  ): Promise<Executed<State, Event>[]> {
    return this.appendAll(
      decider,
      commands.map(([id, command]) => ({ id, decide: ({ state }) => this.decide(decider, command, state) })),
    );
  }

  /** The lease keeps other workers waiting; the event that records it keeps out one that stalled and woke. */
  withLease<State, Command, Event extends Message, T>(
    decider: Decider<State, Command, Event>,
    id: string,
    work: (held: HeldAggregate<State, Command, Event>) => Promise<T>,
  ): Promise<T> {
    const options = { key: `${decider.aggregate}.${id}`, leaseMs: this.leaseMs, signal: currentCause().signal };
    return holdingLease(this.bus, options, async ({ holder, signal }) => {
      const { state } = await this.append(decider, id, () => [create(LeaseTakenSchema, { holder })]);
      const execute = (command: Command): Promise<Executed<State, Event>> =>
        this.append(decider, id, (loaded) => {
          if (loaded.leaseHolder !== holder) throw new LeaseLost();
          return this.decide(decider, command, loaded.state);
        });
      return work({ state, signal, execute });
    });
  }

  /** Keeps this service's other workers that name the same key waiting. The log has no record of it. */
  inTurn<T>(key: string, work: () => Promise<T>): Promise<T> {
    return holdingLease(this.bus, { key, leaseMs: this.leaseMs, signal: currentCause().signal }, work);
  }

  private get actor(): Actor {
    return currentCause().actor ?? { kind: 'service', name: this.bus.user };
  }

  private decide<State, Command, Event extends Message>(
    decider: Decider<State, Command, Event>,
    command: Command,
    state: State,
  ): Event[] {
    const decision = decider.decide(command, state, { actor: this.actor, nowMs: this.clock.nowMs() });
    if (decision instanceof Refusal) throw decision;
    return decision;
  }

  private async append<State, Event extends Message, Appended extends Message>(
    decider: Decider<State, never, Event>,
    id: string,
    decide: (loaded: Loaded<State>) => Appended[],
  ): Promise<Executed<State, Appended>> {
    return present((await this.appendAll(decider, [{ id, decide }]))[0]);
  }

  private async appendAll<State, Event extends Message, Appended extends Message>(
    decider: Decider<State, never, Event>,
    parts: readonly { readonly id: string; readonly decide: (loaded: Loaded<State>) => Appended[] }[],
  ): Promise<Executed<State, Appended>[]> {
    for (let conflicts = 0; ; conflicts++) {
      const loading = parts.map(async ({ id, decide }) => {
        const guess = conflicts === 0 ? decidedOn(this.loader.lastKnown(decider, id), decide) : undefined;
        return { id, decide, guess, loaded: guess?.loaded ?? (await this.loader.load(decider, id)) };
      });
      const decided = (await Promise.all(loading)).map(({ id, decide, guess, loaded }) => ({
        id,
        loaded,
        events: guess?.events ?? decide(loaded),
      }));
      const changed = decided.filter(({ events }) => events.length > 0);
      try {
        let sequence = changed.length === 0 ? 0 : await this.store(decider.aggregate, changed);
        const remembering = decided.map(async ({ id, loaded, events }) => {
          sequence += events.length;
          const after = events.length === 0 ? loaded : advance(decider, loaded, events, sequence);
          await this.loader.remember(decider, id, loaded, after);
          return { state: after.state, events, sequence: after.sequence };
        });
        return await Promise.all(remembering);
      } catch (error) {
        if (!isConflict(error) || conflicts === MAX_CONFLICTS) throw error;
        await sleep(Math.random() * conflicts * 2);
      }
    }
  }

  /** Returns the sequence before that of the first event. */
  private store(aggregate: string, changes: readonly Change[]): Promise<number> {
    return inSendingSpan(this.bus.user, eventSubject(aggregate, '*', '*'), SpanKind.PRODUCER, async () => {
      const messages = changes.flatMap(({ id, loaded, events }) => this.sealed(aggregate, id, loaded, events));
      await Promise.all(changes.map(({ loaded }) => linkToEvent(this.bus, loaded.sequence)));
      return (await this.bus.storeAll(messages)) - messages.length;
    });
  }

  private sealed(aggregate: string, aggregateId: string, loaded: Loaded<unknown>, events: Message[]): Outgoing[] {
    const envelope = {
      aggregate,
      aggregateId,
      atMs: this.clock.nowMs(),
      actor: describeActor(this.actor),
      tokenId: this.actor.kind === 'member' ? this.actor.credential?.id : undefined,
      runId: currentCause().runId,
    };
    const messages = events.map((event, index) =>
      seal(event, { ...envelope, version: loaded.version + index + 1 }, this.bus.keyring),
    );
    if (messages[0]) guard(messages[0].headers, eventSubject(aggregate, aggregateId, '*'), loaded.sequence);
    return messages;
  }
}

/**
 * Saves asking the log first: the guard of an append catches a state that is out of date. Nothing guards a refusal or a
 * decision to do nothing, so those do not count.
 */
function decidedOn<State, Appended>(
  loaded: Loaded<State> | undefined,
  decide: (loaded: Loaded<State>) => Appended[],
): { readonly loaded: Loaded<State>; readonly events: Appended[] } | undefined {
  try {
    const events = loaded ? decide(loaded) : [];
    return loaded && events.length > 0 ? { loaded, events } : undefined;
  } catch {
    return undefined;
  }
}
