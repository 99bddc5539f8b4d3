import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { glob, mkdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { AckPolicy, type ConsumerConfig, DeliverPolicy } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { ownerOf } from '#domain';
import { fileOf, read, write } from './credentials.js';
import { ACCOUNT, eventSubject, STREAMS } from './layout.js';

const NAME = /^[a-z][a-z0-9-]{0,39}$/;
const API_PREFIX = 'suture.api';
const ACK_WAIT_MS = 30_000;

/** The content of a subscriber's file: all that a NATS client needs but the server's address. */
export interface Subscriber {
  readonly name: string;
  readonly user: string;
  readonly password: string;
  readonly apiPrefix: string;
  readonly stream: string;
  readonly consumer: string;
  /** Empty for all. */
  readonly aggregates: readonly string[];
  /** Absent where it begins at the start of the log. */
  readonly since?: string;
}

export async function readSubscribers(credentialsDir: string): Promise<Subscriber[]> {
  const folder = folderIn(credentialsDir);
  const files = await Array.fromAsync(glob('*.json', { cwd: folder }));
  return Promise.all(files.toSorted().map((file) => read<Subscriber>(folder, basename(file, '.json'))));
}

/** Returns the path of its file. */
export async function addSubscriber(
  credentialsDir: string,
  wanted: Pick<Subscriber, 'name' | 'aggregates' | 'since'>,
): Promise<string> {
  const file = fileFor(credentialsDir, wanted.name);
  if (existsSync(file)) throw new Error(`There is a subscriber named ${wanted.name}. Remove it first.`);
  const unknown = wanted.aggregates.find((aggregate) => !ownerOf(aggregate));
  if (unknown !== undefined) throw new Error(`"${unknown}" is not an aggregate. docs/events.md lists them.`);
  const user = `subscriber-${wanted.name}`;
  await mkdir(folderIn(credentialsDir), { recursive: true, mode: 0o700 });
  await write(folderIn(credentialsDir), wanted.name, {
    ...wanted,
    aggregates: [...new Set(wanted.aggregates)],
    user,
    password: randomBytes(24).toString('hex'),
    apiPrefix: API_PREFIX,
    stream: STREAMS.events,
    consumer: user,
  } satisfies Subscriber);
  return file;
}

export async function removeSubscriber(credentialsDir: string, name: string): Promise<void> {
  const file = fileFor(credentialsDir, name);
  if (!existsSync(file)) throw new Error(`There is no subscriber named ${name}.`);
  await rm(file);
}

/** One message at a time, so that a crash cannot put a redelivered event after a later one. */
export function consumerOf({ consumer, aggregates, since }: Subscriber): Partial<ConsumerConfig> {
  return {
    durable_name: consumer,
    filter_subjects: (aggregates.length > 0 ? aggregates : ['*']).map((name) => eventSubject(name, '*', '*')),
    ack_policy: AckPolicy.Explicit,
    ack_wait: nanos(ACK_WAIT_MS),
    max_ack_pending: 1,
    ...(since ? { deliver_policy: DeliverPolicy.StartTime, opt_start_time: since } : {}),
  };
}

/**
 * NATS applies no permissions to reply subjects. In Suture's account a subscriber could have a reply stored in the log,
 * so each has an account of its own, which sees only these three subjects.
 */
export function accountOf(subscriber: Subscriber): object {
  return {
    users: [{ user: subscriber.user, password: subscriber.password }],
    imports: subjectsOf(subscriber).map((subject) => ({
      service: { account: ACCOUNT, subject },
      to: subject.replace('$JS.API', API_PREFIX),
    })),
  };
}

export function exportsTo(subscriber: Subscriber): object[] {
  return subjectsOf(subscriber).map((service) => ({ service, response_type: 'stream', accounts: [subscriber.user] }));
}

function subjectsOf({ stream, consumer }: Subscriber): string[] {
  const own = `${stream}.${consumer}`;
  return [`$JS.API.CONSUMER.INFO.${own}`, `$JS.API.CONSUMER.MSG.NEXT.${own}`, `$JS.ACK.${own}.>`];
}

function fileFor(credentialsDir: string, name: string): string {
  if (!NAME.test(name))
    throw new Error('A name is a letter and up to 39 more letters, digits or hyphens, in lower case.');
  return fileOf(folderIn(credentialsDir), name);
}

function folderIn(credentialsDir: string): string {
  return join(credentialsDir, 'subscribers');
}
