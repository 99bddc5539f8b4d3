import { fromJson, type JsonValue, toJsonString } from '@bufbuild/protobuf';
import type { MsgHdrs } from '@nats-io/transport-node';
import { deriveId, ownerOf } from '#domain';
import { eventSchemas, type Message, present } from '#events';
import type { Outgoing } from './bus.js';
import type { Keyring } from './keyring.js';
import { eventSubject } from './layout.js';
import { tracedHeaders } from './tracing.js';

/** What the log knows about an event besides its content. */
export interface Envelope {
  readonly aggregate: string;
  readonly aggregateId: string;
  /** The event's place in its aggregate, from 1. */
  readonly version: number;
  readonly atMs: number;
  readonly actor: string;
  /** The API token or session that a member came with. */
  readonly tokenId?: string;
  readonly runId: string | undefined;
}

export interface StoredEvent<Event extends Message = Message> extends Envelope {
  readonly sequence: number;
  readonly traceId: string | undefined;
  readonly traceparent?: string;
  readonly event: Event;
  /** The event's `$typeName`. */
  readonly typeName: string;
  /** The event as it is stored. */
  readonly json: string;
}

export interface RawMessage {
  readonly subject: string;
  readonly sequence: number;
  readonly headers: MsgHdrs | undefined;
  readonly data: Uint8Array;
}

/** What a message says of itself, before its signature is checked. */
export interface Claim extends Pick<StoredEvent, 'sequence' | 'aggregate' | 'aggregateId'> {
  readonly owner: string;
  readonly signature: string;
  /** What the signature covers. The last is the body. */
  readonly parts: readonly string[];
  readonly traceparent: string;
}

/** The message is in the stream, but the aggregate's owner did not put it there. */
export class NotAnEvent extends Error {}

/** A newer Suture wrote it. Whoever reads it must wait for an upgrade, as going on without it would lose it. */
export class UnknownEvent extends Error {
  constructor(subject: string) {
    super(`${subject} is not an event that this version of Suture can handle.`);
  }
}

const decoder = new TextDecoder();
const SIGNED_HEADERS = ['ce-type', 'ce-time', 'ce-aggregateversion', 'ce-actor', 'ce-tokenid', 'ce-runid'];

/** Protobuf JSON with CloudEvents headers in binary mode, which any NATS client can read. */
export function seal(event: Message, envelope: Envelope, keyring: Keyring): Outgoing {
  const { aggregate, aggregateId, version } = envelope;
  const schema = present(eventSchemas.get(event.$typeName));
  const subject = eventSubject(aggregate, aggregateId, schema.name);
  const payload = toJsonString(schema, event);
  const headers = tracedHeaders();
  const attributes = {
    specversion: '1.0',
    // After a restore a version comes round again, and subscribers drop an id that they have seen.
    id: deriveId('event', aggregate, aggregateId, version, envelope.atMs),
    source: `/suture/${ownerOf(aggregate)}`,
    type: schema.typeName,
    subject: `${aggregate}/${aggregateId}`,
    time: new Date(envelope.atMs).toISOString(),
    datacontenttype: 'application/json',
    aggregateversion: String(version),
    actor: envelope.actor,
    tokenid: envelope.tokenId,
    runid: envelope.runId,
  };
  for (const [name, value] of Object.entries(attributes)) if (value) headers.set(`ce-${name}`, encodeURI(value));
  // NATS's permissions do not cover reply subjects, so they alone cannot say who wrote an event.
  headers.set('ce-signature', keyring.sign(signedParts(subject, (name) => headers.get(name), payload)));
  return { subject, payload, headers };
}

export function unseal(message: RawMessage, keyring: Keyring): StoredEvent {
  const claim = claimOf(message);
  if (isGenuine(claim, keyring)) return new GenuineEvent(claim);
  const by = claim.signature ? ` by the ${claim.owner} service` : '';
  throw new NotAnEvent(`${message.subject} was not signed${by}.`);
}

export function claimOf({ subject, sequence, headers, data }: RawMessage, header = readerOf(headers)): Claim {
  const [, , aggregate = '', aggregateId = ''] = subject.split('.');
  const parts = signedParts(subject, header, decoder.decode(data));
  const [owner, signature, traceparent] = [ownerOf(aggregate) ?? '', header('ce-signature'), header('traceparent')];
  return { sequence, aggregate, aggregateId, owner, signature, parts, traceparent };
}

export function isGenuine({ owner, parts, signature }: Claim, keyring: Keyring): boolean {
  if (!signature) return false;
  if (!keyring.knows(owner)) throw new UnknownEvent(present(parts[1]));
  return keyring.isSignedBy(owner, parts, signature);
}

/** For a claim that is known to be genuine. Its body is decoded when it is first asked for, as most of a rebuild's never are. */
export class GenuineEvent implements StoredEvent {
  readonly sequence: number;
  readonly aggregate: string;
  readonly aggregateId: string;
  readonly atMs: number;
  readonly version: number;
  readonly actor: string;
  readonly tokenId: string | undefined;
  readonly runId: string | undefined;
  readonly traceId: string | undefined;
  readonly traceparent: string;
  readonly typeName: string;
  readonly json: string;
  #event: Message | undefined;

  constructor({ sequence, aggregate, aggregateId, parts, traceparent }: Claim) {
    const [, subject = '', type = '', time = '', version, actor = '', tokenId, runId, json = ''] = parts;
    const schema = eventSchemas.get(type);
    if (!schema) throw new UnknownEvent(subject);
    this.sequence = sequence;
    this.aggregate = aggregate;
    this.aggregateId = aggregateId;
    this.atMs = Date.parse(time);
    this.version = Number(version);
    this.actor = actor.includes('%') ? decodeURI(actor) : actor;
    this.tokenId = tokenId || undefined;
    this.runId = runId || undefined;
    this.traceId = traceparent.split('-', 2)[1];
    this.traceparent = traceparent;
    this.typeName = schema.typeName;
    this.json = json;
  }

  get event(): Message {
    const schema = present(eventSchemas.get(this.typeName));
    // `fromJsonString` would also search it for repeated keys, which doubles the cost.
    return (this.#event ??= fromJson(schema, JSON.parse(this.json) as JsonValue, { ignoreUnknownFields: true }));
  }
}

/** Undefined for a message that is no event, which a reader of the log passes over. */
export function unsealIfEvent(message: RawMessage, keyring: Keyring): StoredEvent | undefined {
  try {
    return unseal(message, keyring);
  } catch (error) {
    if (error instanceof NotAnEvent) return undefined;
    throw error;
  }
}

/** Only `unseal` tells whether it is true. */
export function claimedVersion(headers: MsgHdrs): number {
  return Number(headers.get('ce-aggregateversion'));
}

/** The client's own `get` searches all of the names each time. */
function readerOf(headers: MsgHdrs | undefined): (name: string) => string {
  const values = new Map(headers);
  return (name) => values.get(name)?.[0] ?? '';
}

function signedParts(subject: string, header: (name: string) => string, payload: string): string[] {
  return ['event', subject, ...SIGNED_HEADERS.map(header), payload];
}
