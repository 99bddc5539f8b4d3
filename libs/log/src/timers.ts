import { setTimeout as sleep } from 'node:timers/promises';
import { Logger } from '@nestjs/common';
import { messageOf } from '#domain';
import { type Bus, isConflict } from './bus.js';
import type { Clock } from './clock.js';
import { inOrder } from './in-order.js';
import { BUCKETS } from './layout.js';

const TICK_MS = 500;
const MAX_FIRED_A_TICK = 200;
const RETRY_MS = 30_000;
const TOMBSTONE_TTL = '1m';
const READ_AHEAD = 1000;

interface Timer {
  dueAtMs: number;
  readonly revision: number;
}

/** A service's deadlines. They outlive its process, and fire at least once, on any replica. */
export class Timers {
  private readonly logger = new Logger('timers');
  private readonly dueAtStart = new Set<string>();

  constructor(
    private readonly bus: Bus,
    private readonly clock: Clock,
  ) {}

  async set(name: string, id: string, dueAtMs: number): Promise<void> {
    await (await this.bus.bucket(BUCKETS.timers)).put(this.keyOf(name, id), String(dueAtMs));
  }

  async clear(name: string, id: string): Promise<void> {
    await (await this.bus.bucket(BUCKETS.timers)).purge(this.keyOf(name, id), { ttl: TOMBSTONE_TTL });
  }

  /** Has every timer of that name fire as soon as this process learns of it, as at its start. Call it before `run`. */
  fireAtStart(name: string): void {
    this.dueAtStart.add(name);
  }

  /** Calls `fire` for each timer that falls due, and again later if that fails. It may set the timer anew. */
  async run(fire: (name: string, id: string) => Promise<unknown>, signal: AbortSignal): Promise<void> {
    const bucket = await this.bus.bucket(BUCKETS.timers);
    const timers = new Map<string, Timer>();
    void this.keepCurrent(timers, signal);

    const fireOnce = async (key: string, timer: Timer): Promise<void> => {
      const [, name = '', id = ''] = key.split('.');
      await fire(name, id);
      await bucket.purge(key, { ttl: TOMBSTONE_TTL, previousSeq: timer.revision }).catch((error: unknown) => {
        if (!isConflict(error)) throw error;
        // It was set anew, which will be heard of, or cleared during an outage that outlasted its tombstone.
        timer.dueAtMs = Infinity;
      });
    };
    while (!signal.aborted) {
      const nowMs = this.clock.nowMs();
      const due = timers.entries().filter(([, { dueAtMs }]) => dueAtMs <= nowMs);
      for (const [key, timer] of due.take(MAX_FIRED_A_TICK)) {
        timer.dueAtMs = nowMs + RETRY_MS;
        fireOnce(key, timer).catch((error: unknown) => this.logger.error(`Timer ${key} failed: ${messageOf(error)}`));
      }
      await sleep(TICK_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  private async keepCurrent(timers: Map<string, Timer>, signal: AbortSignal): Promise<void> {
    const prefix = `$KV.${BUCKETS.timers}.`;
    const source = { stream: `KV_${BUCKETS.timers}`, subjects: prefix + this.keyOf('*', '*'), ahead: READ_AHEAD };
    for (let afterSequence = 0; !signal.aborted;) {
      try {
        for await (const { message } of inOrder(this.bus, { ...source, afterSequence }, signal)) {
          const [key, value] = [message.subject.slice(prefix.length), message.string()];
          const isEarly = !timers.has(key) && this.dueAtStart.has(key.split('.')[1] ?? '');
          if (value) timers.set(key, { dueAtMs: isEarly ? 0 : Number(value), revision: message.seq });
          else timers.delete(key);
          afterSequence = message.seq;
        }
      } catch (error) {
        if (!signal.aborted) this.logger.warn(`Cannot follow the timers: ${messageOf(error)}`);
        await sleep(TICK_MS);
      }
    }
  }

  private keyOf(name: string, id: string): string {
    return `${this.bus.user}.${name}.${id}`;
  }
}
