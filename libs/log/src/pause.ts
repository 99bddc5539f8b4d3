import { setTimeout as sleep } from 'node:timers/promises';
import { type OrganisationSettings, readOrganisation } from '#domain';
import { currentCause } from './cause.js';
import type { Log } from './log.js';

const LOOK_EVERY_MS = 500;

/** Holds handlers back for as long as something is true of the organisation, which may be for days. */
export class Pause {
  private nextLook: Promise<boolean> | undefined;

  constructor(
    private readonly log: Log,
    private readonly lastsWhile: (organisation: OrganisationSettings) => boolean,
  ) {}

  async untilOver(): Promise<void> {
    for (let isOn = await this.isOn(); isOn; isOn = await this.nextLook) {
      const { signal, standAside } = currentCause();
      signal?.throwIfAborted();
      standAside?.();
      // All that wait share one look.
      this.nextLook ??= sleep(LOOK_EVERY_MS)
        .then(() => this.isOn())
        // Not reaching the log during a long pause must not count against the message.
        .catch(() => true)
        .finally(() => (this.nextLook = undefined));
    }
  }

  private async isOn(): Promise<boolean> {
    return this.lastsWhile(await readOrganisation(this.log));
  }
}
