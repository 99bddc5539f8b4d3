import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from './bus.js';
import { STREAMS } from './layout.js';

const LOOK_EVERY_MS = 25;

/**
 * A follower can deliver an event before the leader, which answers every read, has stored it. A handler that began then
 * would read a state from before its own event, find nothing to do, and never be called again.
 */
export async function untilLeaderHas(bus: Bus, seq: number, signal: AbortSignal): Promise<void> {
  while (bus.isClustered && !(await bus.manager.streams.getMessage(STREAMS.events, { seq }))) {
    await sleep(LOOK_EVERY_MS, undefined, { signal });
  }
}
