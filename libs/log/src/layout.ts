import { deriveId, type Service } from '#domain';

/** The NATS account that holds the streams. The server stores them under its name. */
export const ACCOUNT = 'SUTURE';

/** Where things are in NATS. Set-up, permissions and clients all read it from here. */
export const STREAMS = {
  events: 'SUTURE_EVENTS',
  deliveries: 'SUTURE_DELIVERIES',
  blobs: 'SUTURE_BLOBS',
} as const;

export const BUCKETS = {
  cursors: 'suture-cursors',
  leases: 'suture-leases',
  secrets: 'suture-secrets',
  snapshots: 'suture-snapshots',
  timers: 'suture-timers',
} as const;

export const PREFIXES = {
  events: 'suture.events',
  deliveries: 'suture.deliveries',
  deliveryBodies: 'suture.delivery-bodies',
  blobs: 'suture.blobs',
  commands: 'suture.commands',
} as const;

/** In the bucket of cursors: where the gateway tries a write. */
export const TRIAL_KEY = 'gateway.trial';

/** The key, in a stream's metadata, of an id that it was given when it was created. */
export const LOG_ID = 'suture.log';

/** In the log's metadata until a restore has finished. */
export const RESTORING = 'suture.restoring';

export function eventSubject(aggregate: string, id: string, type: string): string {
  return `${PREFIXES.events}.${aggregate}.${id}.${type}`;
}

export function commandSubject(owner: Service, name: string): string {
  return `${PREFIXES.commands}.${owner}.${name}`;
}

/** A key that only this service may write. The name is hashed, so it may hold any character. */
export function ownKey(service: string, name: string): string {
  return `${service}.${deriveId('key', name)}`;
}

/** Each service hears only the replies meant for it. */
export function replyPrefix(service: string): string {
  return `_INBOX.${service}`;
}
