import type { MikroORM } from '@mikro-orm/postgresql';
import { Logger } from '@nestjs/common';
import { messageOf } from '#domain';
import { keepUp } from '#read-models';

const QUIET_MS = 1000;
const LOOK_EVERY_MS = 5000;
const DUE_BYTES = 32 * 2 ** 20;
const OVERDUE_BYTES = 4 * DUE_BYTES;

/** The embedded Postgres answers nobody while it is vacuumed, so that waits for a pause in the log if it can. */
export class Upkeep implements AsyncDisposable {
  private readonly quiet = setTimeout(() => this.begin(DUE_BYTES), QUIET_MS);
  private lookAtMs = 0;
  private working: Promise<void> = Promise.resolve();

  constructor(private readonly orm: MikroORM) {}

  async afterBatch(): Promise<void> {
    if (Date.now() >= this.lookAtMs) {
      this.begin(OVERDUE_BYTES);
      await this.working;
      this.lookAtMs = Date.now() + LOOK_EVERY_MS;
    }
    this.quiet.refresh();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    clearTimeout(this.quiet);
    await this.working;
  }

  private begin(afterBytes: number): void {
    this.working = this.working
      .then(() => keepUp(this.orm, afterBytes))
      .catch((error: unknown) => new Logger('projector').warn(`The database was not vacuumed: ${messageOf(error)}`));
  }
}
