import { Controller } from '@nestjs/common';
import {
  caseFile,
  conclusionOfProbe,
  deployedSinceOf,
  failureOfProbe,
  MINUTE_MS,
  movesWithCase,
  nextReadingOf,
  NOT_WATCHING,
  probeHour,
  probeHourIdsOf,
  probes,
  PROBES_ID,
  probesOf,
  type RecoveryWindow,
  recoveryWindow,
  Refusal,
  type Watch,
} from '#domain';
import { present, WindowDeployedSchema, WindowOpenedSchema } from '#events';
import { Clock, Log, OnEvent, OnTimer, Secrets, type StoredEvent, Timers } from '#log';
import { readProbe } from './probes/read-probe.js';

const TICK = 'window';
/** A probe that is added or changed is noticed within this time. */
const LOOK_EVERY_MS = MINUTE_MS;

/** One timer for each window reads its probes, and in the end closes it. */
@Controller()
export class WatchWindows {
  constructor(
    private readonly log: Log,
    private readonly timers: Timers,
    private readonly secrets: Secrets,
    private readonly clock: Clock,
  ) {}

  @OnEvent(WindowOpenedSchema, WindowDeployedSchema)
  wake(_event: unknown, { aggregateId }: StoredEvent): Promise<void> {
    return this.tick(aggregateId);
  }

  /** Every replica's timer fires. The second to get its turn finds nothing due. */
  @OnTimer(TICK)
  tick(windowId: string): Promise<void> {
    return this.log.inTurn(`tick.${windowId}`, async () => {
      const window = await this.log.read(recoveryWindow, windowId);
      if (window?.state !== 'watching') return;
      const nowMs = this.clock.nowMs();
      const watches = await this.watchesOf(windowId, window, nowMs);
      if (nowMs >= window.subject.closesAtMs) return this.close(windowId, window, watches);
      const dueTimes = await Promise.all(watches.map((watch) => this.readIfDue(watch, nowMs)));
      await this.timers.set(TICK, windowId, Math.min(...dueTimes, nowMs + LOOK_EVERY_MS, window.subject.closesAtMs));
    });
  }

  private async watchesOf(windowId: string, window: RecoveryWindow, nowMs: number): Promise<Watch[]> {
    const { subject } = window;
    const { repositoryId } = movesWithCase(subject) ? present(await this.log.read(caseFile, subject.caseId)) : subject;
    const matching = probesOf(await this.log.read(probes, PROBES_ID), { ...subject, repositoryId });
    return Promise.all(
      matching.map(async (probe) => {
        for (const id of probeHourIdsOf({ windowId, window, probe }, nowMs)) {
          const latest = await this.log.read(probeHour, id);
          if (latest) return { windowId, window, probe, latest };
        }
        return { windowId, window, probe, latest: undefined };
      }),
    );
  }

  /** Says when it is next due. */
  private async readIfDue(watch: Watch, readAtMs: number): Promise<number> {
    if (nextReadingOf(watch) > readAtMs) return nextReadingOf(watch);
    const take = { watch, reading: await readProbe(watch.probe, this.secrets), readAtMs };
    // The failure comes first, so that no crash leaves a reading that failed in a window that can pass.
    const check = failureOfProbe(take);
    if (check) await this.log.execute(recoveryWindow, watch.windowId, { type: 'Record', check }).catch(unlessOver);
    const [hourId] = probeHourIdsOf(watch, readAtMs);
    return nextReadingOf({ ...watch, latest: (await this.log.execute(probeHour, present(hourId), take)).state });
  }

  private async close(windowId: string, window: RecoveryWindow, watches: readonly Watch[]): Promise<void> {
    const conclusions = { probes: watches.map(conclusionOfProbe), deployedSinceMs: deployedSinceOf(window) };
    const { state } = await this.log.execute(recoveryWindow, windowId, { type: 'Close', ...conclusions });
    if (state?.state === 'watching') await this.timers.set(TICK, windowId, window.subject.closesAtMs);
  }
}

/** For what Suture records by itself: a window that has ended takes no more, and that is no fault. */
export function unlessOver(error: unknown): undefined {
  if (error instanceof Refusal && error.code === NOT_WATCHING) return undefined;
  throw error;
}
