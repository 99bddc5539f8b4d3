import {
  create,
  type DigestClosed,
  DigestClosedSchema,
  type NewsDigest,
  NewsDigestSchema,
  type NewsGathered,
  NewsGatheredSchema,
  type NewsItem,
  type OutboxHeld,
  OutboxHeldSchema,
  present,
} from '#events';
import type { NewsEvent } from './channels.js';
import type { Decider } from './decider.js';
import { deriveId } from './ids.js';
import { MINUTE_MS } from './limits.js';

/** For each event apart, so that a flood of findings crowds out no fix that waits. */
export const MAX_ITEMS_AN_EVENT = 25;

/** A digest closes after this much quiet for each piece of news in it: the more has come, the more may follow. */
const QUIET_MS = 3000;
const MAX_QUIET_MS = 30_000;
const MAX_OPEN_MS = 5 * MINUTE_MS;
/** News that trickles in too slowly to keep a digest open is held to this rate. */
const RATE = { digests: 5, withinMs: 5 * MINUTE_MS };
const REMEMBERED_KEYS = 10_000;

/** What one cause has to tell. */
export interface News {
  readonly key: string;
  readonly atMs: number;
  readonly event: NewsEvent;
  readonly count: number;
  /** The first of them. */
  readonly items: readonly NewsItem[];
}

interface OpenDigest {
  readonly digest: NewsDigest;
  /** Of the news in it. */
  readonly pieces: number;
  readonly firstAtMs: number;
  readonly lastAtMs: number;
}

export interface Outbox {
  readonly open?: OpenDigest;
  readonly keys: readonly string[];
  readonly closedCount: number;
  /** When the latest digests closed, oldest first. */
  readonly closedAtMs: readonly number[];
  readonly heldUntilMs: number;
}

export type OutboxCommand =
  | { readonly type: 'Gather'; readonly news: readonly News[] }
  | { readonly type: 'Tick' }
  | { readonly type: 'Hold'; readonly untilMs: number }
  | { readonly type: 'Release' };

interface Setting {
  readonly channelId: string;
  /** News from before this may have been told by the install that was backed up, so none is mixed with later news. */
  readonly restoredAtMs: number;
}

export const outbox: Decider<Outbox, OutboxCommand & Setting, NewsGathered | DigestClosed | OutboxHeld> = {
  aggregate: 'outbox',
  initial: { keys: [], closedCount: 0, closedAtMs: [], heldUntilMs: 0 },

  decide(command, state, { nowMs }) {
    switch (command.type) {
      case 'Gather': {
        const { old = [], fresh = [] } = Object.groupBy(command.news, ({ atMs }) => ageOf(atMs, command));
        const first = gatherApart(old, state, command.restoredAtMs - 1, command, nowMs);
        return [...first, ...gatherApart(fresh, first.reduce(outbox.evolve, state), nowMs, command, nowMs)];
      }
      case 'Tick':
        return nowMs < (closingTimeOf(state) ?? Infinity) ? [] : [closed(state, command, nowMs)];
      case 'Hold':
        return command.untilMs > state.heldUntilMs ? [create(OutboxHeldSchema, { untilMs: command.untilMs })] : [];
      case 'Release':
        return state.heldUntilMs > nowMs ? [create(OutboxHeldSchema)] : [];
    }
  },

  evolve(state, event) {
    switch (event.$typeName) {
      case 'suture.outbox.v1.NewsGathered': {
        const { digest, pieces = 0, firstAtMs = event.atMs } = state.open ?? {};
        return {
          ...state,
          keys: [...state.keys, ...event.keys].slice(-REMEMBERED_KEYS),
          open: {
            digest: joined(digest, present(event.added)),
            pieces: pieces + event.keys.length,
            firstAtMs,
            lastAtMs: event.atMs,
          },
        };
      }
      case 'suture.outbox.v1.DigestClosed': {
        const closedAtMs = [...state.closedAtMs, event.atMs].slice(-RATE.digests);
        return { ...state, open: undefined, closedCount: state.closedCount + 1, closedAtMs };
      }
      case 'suture.outbox.v1.OutboxHeld':
        return { ...state, heldUntilMs: event.untilMs };
    }
  },
};

/** Undefined while there is no news. */
export function closingTimeOf({ open, closedAtMs, heldUntilMs }: Outbox): number | undefined {
  if (!open) return undefined;
  const quietAtMs = open.lastAtMs + Math.min(open.pieces * QUIET_MS, MAX_QUIET_MS);
  const allowedAtMs = (closedAtMs.at(-RATE.digests) ?? -Infinity) + RATE.withinMs;
  return Math.max(Math.min(quietAtMs, open.firstAtMs + MAX_OPEN_MS), allowedAtMs, heldUntilMs);
}

function ageOf(atMs: number, { restoredAtMs }: Setting): 'old' | 'fresh' {
  return atMs < restoredAtMs ? 'old' : 'fresh';
}

/** A digest of old news is dated before the restore, which has its message cancelled and not sent. */
function closed({ open, closedCount }: Outbox, setting: Setting, nowMs: number): DigestClosed {
  const { digest, firstAtMs, lastAtMs } = present(open);
  // The count alone would come round again after a restore, and receivers drop an id that they have seen.
  const notificationId = deriveId('notification', setting.channelId, closedCount, firstAtMs);
  const atMs = ageOf(lastAtMs, setting) === 'old' ? lastAtMs : nowMs;
  return create(DigestClosedSchema, { notificationId, digest, atMs });
}

function gatherApart(
  news: readonly News[],
  state: Outbox,
  atMs: number,
  setting: Setting,
  nowMs: number,
): (NewsGathered | DigestClosed)[] {
  if (ageOf(state.open?.lastAtMs ?? atMs, setting) === ageOf(atMs, setting)) return gather(news, state, atMs);
  const gathered = gather(news, { ...state, open: undefined }, atMs);
  return gathered.length === 0 ? [] : [closed(state, setting, nowMs), ...gathered];
}

function gather(news: readonly News[], state: Outbox, atMs: number): NewsGathered[] {
  const told = new Set(state.keys);
  const keys: string[] = [];
  const added = create(NewsDigestSchema);
  for (const { key, event, count, items } of news) {
    if (told.has(key)) continue;
    told.add(key);
    keys.push(key);
    const before = (state.open?.digest.counts[event] ?? 0) + (added.counts[event] ?? 0);
    added.items.push(...items.slice(0, Math.max(0, MAX_ITEMS_AN_EVENT - before)));
    added.counts[event] = (added.counts[event] ?? 0) + count;
  }
  return keys.length === 0 ? [] : [create(NewsGatheredSchema, { keys, added, atMs })];
}

function joined(digest: NewsDigest | undefined, added: NewsDigest): NewsDigest {
  const counts = { ...digest?.counts };
  for (const [event, count] of Object.entries(added.counts)) counts[event] = (counts[event] ?? 0) + count;
  return create(NewsDigestSchema, { counts, items: [...(digest?.items ?? []), ...added.items] });
}
