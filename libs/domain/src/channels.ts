import {
  type ChannelDefined,
  ChannelDefinedSchema,
  type ChannelDeleted,
  ChannelDeletedSchema,
  type ChannelSecretRotated,
  ChannelSecretRotatedSchema,
  create,
  equals,
} from '#events';
import { type Decider, type DecisionContext, type Refusal, refuse } from './decider.js';
import { deriveId } from './ids.js';

export const CHANNELS_ID = deriveId('channels');
export const MAX_CHANNELS = 50;

export const CHANNEL_KINDS = ['webhook', 'slack'] as const;
export type ChannelKind = (typeof CHANNEL_KINDS)[number];

/** In the order in which a digest tells of them. */
export const CHANNEL_EVENTS = [
  'case-failing',
  'case-waiting',
  'fix-waiting',
  'hold-expiring',
  'run-failed',
  'critical-finding',
] as const;
export type ChannelEvent = (typeof CHANNEL_EVENTS)[number];

/** A workflow names the channels that it tells, so no channel chooses its news. */
export const NEWS_EVENTS = [...CHANNEL_EVENTS, 'workflow-finding'] as const;
export type NewsEvent = (typeof NEWS_EVENTS)[number];

export type Channel = ChannelDefined;
type Channels = Readonly<Record<string, Channel>>;
type Choices = Pick<Channel, 'name' | 'origin' | 'events' | 'repositoryIds'>;

export type ChannelCommand = { readonly id: string } & (
  | ({ readonly type: 'Add'; readonly kind: ChannelKind } & Choices)
  | ({ readonly type: 'Edit'; readonly paused?: boolean } & Partial<Choices>)
  /** Its endpoint answered 410. */
  | { readonly type: 'Lose' }
  | { readonly type: 'Rotate' }
  | { readonly type: 'Delete' }
);

type Event = ChannelDefined | ChannelSecretRotated | ChannelDeleted;

export const channels: Decider<Channels, ChannelCommand, Event> = {
  aggregate: 'channels',
  initial: {},

  decide(command, state, context) {
    const { id } = command;
    const channel = state[id];
    if (command.type === 'Add') {
      if (Object.keys(state).length >= MAX_CHANNELS) {
        return refuse('TOO_MANY', `There are ${MAX_CHANNELS} channels already. Delete one first.`);
      }
      const blank = create(ChannelDefinedSchema, { id, kind: command.kind, sinceMs: context.nowMs });
      return define(state, chosen(blank, command));
    }
    if (command.type === 'Lose') {
      return channel && !channel.pause ? [{ ...channel, pause: 'Its endpoint answered 410 Gone.' }] : [];
    }
    if (!channel) return unknownChannel();
    switch (command.type) {
      case 'Edit': {
        const edited = switched(chosen(channel, command), command.paused, context);
        // Another path at the same origin changes nothing that is recorded, and the audit trail must still show it.
        return !command.origin && equals(ChannelDefinedSchema, channel, edited) ? [] : define(state, edited);
      }
      case 'Rotate':
        return channel.kind === 'webhook'
          ? [create(ChannelSecretRotatedSchema, { id })]
          : refuse('NOT_A_WEBHOOK', "A Slack channel's only secret is its URL. Edit the channel to replace it.");
      case 'Delete':
        return [create(ChannelDeletedSchema, { id })];
    }
  },

  evolve(state, event) {
    if (event.$typeName === 'suture.channels.v1.ChannelDefined') return { ...state, [event.id]: event };
    if (event.$typeName === 'suture.channels.v1.ChannelSecretRotated') return state;
    return Object.fromEntries(Object.entries(state).filter(([id]) => id !== event.id));
  },
};

/** The time keeps the past from a channel, however late the log is read or read again. */
export function listenersTo(state: Channels, event: ChannelEvent, atMs: number): Channel[] {
  return Object.values(state).filter(
    ({ pause, sinceMs, events }) => !pause && atMs >= sinceMs && events.includes(event),
  );
}

export function coversRepository({ repositoryIds }: Channel, repositoryId: string): boolean {
  return repositoryIds.length === 0 || repositoryIds.includes(repositoryId);
}

export function unknownChannel(): Refusal {
  return refuse('NOT_FOUND', 'There is no such channel. `suture notifications list` shows them.');
}

function chosen(channel: Channel, { name, origin, events, repositoryIds }: Partial<Choices>): Channel {
  return {
    ...channel,
    name: name ?? channel.name,
    origin: origin ?? channel.origin,
    events: CHANNEL_EVENTS.filter((event) => (events ?? channel.events).includes(event)),
    repositoryIds: [...new Set(repositoryIds ?? channel.repositoryIds)].sort(),
  };
}

function switched(channel: Channel, paused: boolean | undefined, { actor, nowMs }: DecisionContext): Channel {
  if (paused === undefined || paused === Boolean(channel.pause)) return channel;
  return paused ? { ...channel, pause: `Paused by ${actor.name}.` } : { ...channel, pause: '', sinceMs: nowMs };
}

function define(state: Channels, channel: Channel): Channel[] | Refusal {
  const name = channel.name.toLowerCase();
  return Object.values(state).some((other) => other.id !== channel.id && other.name.toLowerCase() === name)
    ? refuse('NAME_TAKEN', `There is a channel named ${channel.name} already.`)
    : [channel];
}
