import { Injectable } from '@nestjs/common';
import { Clock, Cursors } from '#log';

/** When each runner last called. That changes too often to be in the log. */
@Injectable()
export class Contacts {
  constructor(
    private readonly cursors: Cursors,
    private readonly clock: Clock,
  ) {}

  note(runnerId: string): Promise<void> {
    return this.cursors.set(`contact ${runnerId}`, this.clock.nowMs());
  }

  async lastMs(runnerId: string): Promise<number> {
    return (await this.cursors.get(`contact ${runnerId}`)) ?? 0;
  }
}
