import { setTimeout as sleep } from 'node:timers/promises';
import { errors, type Msg, type MsgHdrs, nuid, type QueuedIterator } from '@nats-io/transport-node';
import { Logger } from '@nestjs/common';
import { SpanKind } from '@opentelemetry/api';
import { LRUCache } from 'lru-cache';
import { type Actor, authorise, messageOf, type Permission, Refusal, refuse, type Service } from '#domain';
import type { Bus } from './bus.js';
import { causedBy, currentCause } from './cause.js';
import { type CommandType, validated } from './command-type.js';
import { commandSubject, replyPrefix } from './layout.js';
import { inConsumerSpan, inSendingSpan, tracedHeaders } from './tracing.js';

const REPLY_TIMEOUT_MS = 60_000;
/** An owner that dies with a command in hand never says so, so one that lives says that it is still at work. */
const STILL_WORKING_EVERY_MS = 2000;
const SILENT_FOR_MS = 15_000;
const REPEAT_AFTER_MS = 3000;
/** A command that was overheard cannot be sent again later. This allows for clocks that differ. */
const MAX_COMMAND_AGE_MS = 120_000;
const RETRY_MS = 200;

interface SignedCommand {
  readonly id: string;
  readonly sentAtMs: number;
  readonly actor: Actor;
  readonly input: object;
}

interface SendOptions {
  readonly actor?: Actor;
  readonly waitUntil?: AbortSignal;
  /** For one try, without `waitUntil`. */
  readonly withinMs?: number;
}

type Reply<Result = unknown> = { result: Result } | { refusal: { code: string; message: string }; undecided?: true };

/** The owner was not there, or failed. Unlike a refusal, this is no answer, and the same command may yet succeed. */
export class Undecided extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export interface CommandContext {
  /** Unique to this sending, for ids of the work that follows from it. */
  readonly id: string;
  readonly actor: Actor;
}

/** Sends commands to their owners, signed, by request and reply. */
export class Commands {
  constructor(private readonly bus: Bus<Service>) {}

  /** A refusal is thrown. `waitUntil` repeats a quick, harmless command until it is answered or the signal fires. */
  send<Input extends object, Result>(
    type: CommandType<Input, Result>,
    input: NoInfer<Input>,
    options: SendOptions = {},
  ): Promise<Result> {
    const subject = commandSubject(type.owner, type.name);
    return inSendingSpan(this.bus.user, subject, SpanKind.CLIENT, () => this.request(type, input, options));
  }

  private async request<Input extends object, Result>(
    type: CommandType<Input, Result>,
    input: Input,
    options: SendOptions,
  ): Promise<Result> {
    const sender = this.bus.user;
    const actor = options.actor ?? currentCause().actor ?? { kind: 'service', name: sender };
    const subject = commandSubject(type.owner, type.name);
    const timeout = options.waitUntil ? REPEAT_AFTER_MS : (options.withinMs ?? REPLY_TIMEOUT_MS);
    for (;;) {
      options.waitUntil?.throwIfAborted();
      const payload = JSON.stringify({ id: nuid.next(), sentAtMs: Date.now(), actor, input });
      const headers = tracedHeaders();
      headers.set('Suture-Signature', this.bus.keyring.sign(['command', subject, payload]));
      const reply = await this.replyTo<Result>(subject, payload, headers, timeout);
      if (reply && 'result' in reply) return reply.result;
      if (reply && !reply.undecided) throw refuse(reply.refusal.code, reply.refusal.message);
      if (reply || !options.waitUntil) {
        const { code = 'UNAVAILABLE', message = `The ${type.owner} service did not answer. Try again.` } =
          reply?.refusal ?? {};
        // A person decides whether to try again, and is told as of any refusal.
        throw sender === 'gateway' ? refuse(code, message) : new Undecided(code, message);
      }
      await sleep(RETRY_MS, undefined, { signal: options.waitUntil });
    }
  }

  private async replyTo<Result>(
    subject: string,
    payload: string,
    headers: MsgHdrs,
    maxWait: number,
  ): Promise<Reply<Result> | undefined> {
    const options = { headers, maxWait, strategy: 'timer' } as const;
    const replies = (await this.bus.connection.requestMany(subject, payload, options)) as QueuedIterator<Msg>;
    const silence = setTimeout(() => replies.stop(), SILENT_FOR_MS);
    try {
      for await (const reply of replies) {
        if (reply.data.length > 0) return reply.json();
        silence.refresh();
      }
    } catch (error) {
      if (!(error instanceof errors.RequestError || error instanceof errors.NoRespondersError)) throw error;
    } finally {
      clearTimeout(silence);
    }
    return undefined;
  }
}

/** Has one of the owner's replicas answer each such command. Returns what stops that, and waits for those in hand. */
export function answerCommands<Input extends object>(
  bus: Bus<Service>,
  type: CommandType<Input>,
  handle: (input: Input, context: CommandContext) => Promise<unknown>,
): () => Promise<unknown> {
  const logger = new Logger('commands');
  const subject = commandSubject(bus.user, type.name);
  const reply = async (message: Msg): Promise<Reply> => {
    try {
      const { input, ...context } = admitCommand(bus, type, message);
      return { result: (await causedBy({ actor: context.actor }, () => handle(input as Input, context))) ?? null };
    } catch (error) {
      if (error instanceof Refusal) return { refusal: { code: error.code, message: error.message } };
      logger.error(`${type.name} failed: ${messageOf(error)}`);
      return {
        refusal: { code: error instanceof Undecided ? error.code : 'FAILED', message: messageOf(error) },
        undecided: true,
      };
    }
  };
  const inHand = new Set<Promise<unknown>>();
  const callback = (error: Error | null, message: Msg): void => {
    // A reply address is the sender's to choose, and could name one of this service's own events.
    if (error || !type.senders.some((sender) => message.reply?.startsWith(`${replyPrefix(sender)}.`))) return;
    const stillWorking = setInterval(
      () => !bus.connection.isClosed() && message.respond(),
      STILL_WORKING_EVERY_MS,
    ).unref();
    const answering = inConsumerSpan(bus.user, subject, message, () => reply(message))
      .then((answer) => message.respond(JSON.stringify(answer)))
      .catch((failure: unknown) => logger.warn(`${type.name} got no reply: ${messageOf(failure)}`))
      .finally(() => {
        clearInterval(stillWorking);
        inHand.delete(answering);
      });
    inHand.add(answering);
  };
  const subscription = bus.connection.subscribe(subject, { queue: bus.user, callback });
  return async () => {
    await subscription.drain().catch(() => undefined);
    return Promise.all(inHand);
  };
}

const seenIds = new LRUCache<string, true>({ max: 100_000, ttl: 2 * MAX_COMMAND_AGE_MS });

/** What every command passes before its handler sees it: signature, sender, validation and authority. */
function admitCommand(bus: Bus, type: CommandType, message: Msg): CommandContext & { input: object } {
  const payload = message.string();
  const signature = message.headers?.get('Suture-Signature') ?? '';
  const parts = ['command', message.subject, payload];
  if (!type.senders.some((sender) => bus.keyring.isSignedBy(sender, parts, signature))) {
    throw refuse('FORBIDDEN', `${type.name} was not signed by a service that may send it.`);
  }
  const { id, sentAtMs, actor, input: plain } = JSON.parse(payload) as SignedCommand;
  if (Math.abs(Date.now() - sentAtMs) > MAX_COMMAND_AGE_MS) {
    throw refuse('FORBIDDEN', `${type.name} is too old. Check that the services' clocks agree.`);
  }
  if (seenIds.has(id)) throw refuse('FORBIDDEN', `This ${type.name} has been sent before.`);
  seenIds.set(id, true);
  const authority = type.authority?.orUnattended && actor.kind === 'service' ? null : type.authority;
  // The role comes before the input, so that one which may not is told nothing else.
  if (authority) demand(actor, authority.permission, []);
  const input = validated(type.input, plain);
  if (authority) demand(actor, authority.permission, authority.repositoryOf(input));
  return { id, actor, input };
}

function demand(
  actor: Actor,
  anyOf: Permission | readonly Permission[],
  repositoryIds: string | readonly string[] | null,
): void {
  const refusals = [anyOf].flat().map((each) => authorise(actor, each, repositoryIds));
  const [refusal] = refusals;
  if (refusal && refusals.every(Boolean)) throw refusal;
}
