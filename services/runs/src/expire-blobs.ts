import { Controller, Logger, type OnModuleInit } from '@nestjs/common';
import { DAY_MS, deriveId } from '#domain';
import { Bus, Clock, Cursors, Log, OnTimer, SWEEP_GRACE_MS, sweepBlobs, Timers } from '#log';
import { Config } from '#platform';

const SWEEP = 'sweep';
const SWEEP_ID = deriveId(SWEEP);
const EVERY_MS = 7 * DAY_MS;

@Controller()
export class ExpireBlobs implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly log: Log,
    private readonly timers: Timers,
    private readonly cursors: Cursors,
    private readonly clock: Clock,
    private readonly config: Config,
  ) {}

  /** The time of the last one is kept, or a process that restarts every week would never get to it. */
  async onModuleInit(): Promise<void> {
    const lastMs = await this.cursors.get(SWEEP);
    if (lastMs === undefined) await this.cursors.set(SWEEP, this.clock.nowMs());
    await this.timers.set(SWEEP, SWEEP_ID, (lastMs ?? this.clock.nowMs()) + EVERY_MS);
  }

  @OnTimer(SWEEP)
  async sweep(): Promise<void> {
    const nowMs = this.clock.nowMs();
    await this.timers.set(SWEEP, SWEEP_ID, nowMs + EVERY_MS);
    await this.log.inTurn(SWEEP, async () => {
      if (nowMs - ((await this.cursors.get(SWEEP)) ?? 0) < DAY_MS) return;
      const terms = { nowMs, days: this.config.SUTURE_RETENTION_DAYS, putBeforeMs: Date.now() - SWEEP_GRACE_MS };
      new Logger('runs').log(`Blobs that have expired and were deleted: ${await sweepBlobs(this.bus, terms)}`);
      await this.cursors.set(SWEEP, nowMs);
    });
  }
}
