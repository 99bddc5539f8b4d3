import { aggregatesOf, type Service, SERVICES } from '#domain';
import type { CommandType } from './command-type.js';
import { BUS_USERS, type BusUser, readCredentials } from './credentials.js';
import { CONSUMERS } from './lag.js';
import { ACCOUNT, BUCKETS, commandSubject, PREFIXES, replyPrefix, STREAMS, TRIAL_KEY } from './layout.js';
import { pingOf } from './ping.js';
import { replayMessageOf } from './replay-command.js';
import { accountOf, exportsTo, readSubscribers } from './subscribers.js';

interface Permissions {
  readonly publish: readonly string[];
  readonly subscribe: readonly string[];
}

const BLOB_WRITERS: readonly Service[] = [
  'scanner',
  'fixer',
  'verifier',
  'runs',
  'forges',
  'triggers',
  'approvals',
  'actions',
  'backlog',
  'cases',
  'memories',
  'notifier',
];

/** A restore writes to all of these, though it can sign no event. */
const RESTORED = [PREFIXES.events, PREFIXES.deliveries, PREFIXES.deliveryBodies, PREFIXES.blobs, '$KV'].map(
  (prefix) => `${prefix}.>`,
);

const SWEEPS = [
  ...follows(STREAMS.events),
  ...follows(STREAMS.blobs),
  ...['INFO', 'MSG.DELETE'].map((verb) => `$JS.API.STREAM.${verb}.${STREAMS.blobs}`),
];

/** The `accounts` block of a NATS server's configuration. Suture's has one user for each service, kept to its own subjects. */
export async function natsAccounts(credentialsDir: string, commands: readonly CommandType[]): Promise<object> {
  const allCommands = [...commands, ...SERVICES.map(replayMessageOf), ...SERVICES.map(pingOf)];
  const subscribers = await readSubscribers(credentialsDir);
  const users = BUS_USERS.map(async (user) => ({
    user,
    password: (await readCredentials(credentialsDir, user)).natsPassword,
    permissions: permissionsOf(user, allCommands),
  }));
  return {
    [ACCOUNT]: { jetstream: 'enabled', users: await Promise.all(users), exports: subscribers.flatMap(exportsTo) },
    ...Object.fromEntries(subscribers.map((subscriber) => [subscriber.user, accountOf(subscriber)])),
  };
}

function permissionsOf(user: BusUser, commands: readonly CommandType[]): Permissions {
  const replies = `${replyPrefix(user)}.>`;
  if (user === 'setup') return { publish: ['$JS.API.>', ...RESTORED], subscribe: [replies] };
  const sent = commands.filter(({ senders }) => senders.includes(user));
  const askers = commands.flatMap(({ owner, senders }) => (owner === user ? senders : []));
  return {
    publish: [
      ...sent.map(({ owner, name }) => commandSubject(owner, name)),
      ...new Set(askers.map((sender) => `${replyPrefix(sender)}.>`)),
      ...storagePermissions(user),
    ],
    subscribe: [replies, commandSubject(user, '*')],
  };
}

function storagePermissions(service: Service): string[] {
  switch (service) {
    case 'gateway':
      return [
        reads(STREAMS.blobs),
        reads(STREAMS.events),
        reads(`KV_${BUCKETS.snapshots}`),
        `$KV.${BUCKETS.cursors}.${TRIAL_KEY}`,
        ...Object.values(STREAMS).map((stream) => `$JS.API.STREAM.INFO.${stream}`),
        ...CONSUMERS.map((consumer) => `$JS.API.CONSUMER.INFO.${STREAMS[consumer.reads]}.${consumer.service}`),
      ];
    case 'ingest':
      return [`${PREFIXES.deliveries}.>`, `${PREFIXES.deliveryBodies}.>`];
    case 'projector':
      return [
        reads(STREAMS.blobs),
        `$JS.API.STREAM.INFO.${STREAMS.events}`,
        ...follows(STREAMS.events),
        `$KV.${BUCKETS.cursors}.${service}.>`,
        reads(`KV_${BUCKETS.cursors}`),
      ];
    default:
      return [
        ...aggregatesOf(service).map((aggregate) => `${PREFIXES.events}.${aggregate}.>`),
        ...consumes(STREAMS.events, service),
        `$JS.API.STREAM.INFO.${STREAMS.events}`,
        ...(service === 'forges' ? [...consumes(STREAMS.deliveries, service), `${PREFIXES.deliveries}.>`] : []),
        ...(service === 'runs' ? SWEEPS : []),
        reads(STREAMS.blobs),
        ...(BLOB_WRITERS.includes(service) ? [`${PREFIXES.blobs}.>`] : []),
        ...Object.values(BUCKETS).flatMap((bucket) => [`$KV.${bucket}.${service}.>`, reads(`KV_${bucket}`)]),
        `$JS.API.STREAM.INFO.KV_${BUCKETS.timers}`,
        ...follows(`KV_${BUCKETS.timers}`),
      ];
  }
}

function reads(stream: string): string {
  return `$JS.API.STREAM.MSG.GET.${stream}`;
}

function consumes(stream: string, name: string): string[] {
  const verbs = ['CREATE', 'INFO', 'MSG.NEXT'];
  return [
    reads(stream),
    `$JS.ACK.${stream}.${name}.>`,
    ...verbs.map((verb) => `$JS.API.CONSUMER.${verb}.${stream}.${name}`),
  ];
}

/** An ordered consumer has a name of the client's choosing. */
function follows(stream: string): string[] {
  const verbs = ['CREATE', 'INFO', 'MSG.NEXT', 'DELETE'];
  return verbs.map((verb) => `$JS.API.CONSUMER.${verb}.${stream}.>`);
}
