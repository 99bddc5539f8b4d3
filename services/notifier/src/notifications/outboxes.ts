import { Injectable } from '@nestjs/common';
import { closingTimeOf, type News, outbox, type OutboxCommand, readOrganisation } from '#domain';
import { causedBy, Log, SharedWork, Timers } from '#log';

export const CLOSE_DIGEST = 'close-digest';

/** Each channel's outbox, with a timer set for as long as it holds news. */
@Injectable()
export class Outboxes {
  private readonly appends = new SharedWork<News>((channelId, news) =>
    this.decide(channelId, { type: 'Gather', news }),
  );

  constructor(
    private readonly log: Log,
    private readonly timers: Timers,
  ) {}

  gather(channelId: string, news: News): Promise<void> {
    return this.appends.join(channelId, news);
  }

  async decide(channelId: string, command: OutboxCommand): Promise<void> {
    const { restoredAtMs } = await readOrganisation(this.log);
    // A digest is no part of the run that happened to open it.
    const { state } = await causedBy({ runId: undefined }, () =>
      this.log.execute(outbox, channelId, { ...command, channelId, restoredAtMs }),
    );
    const closingAtMs = closingTimeOf(state);
    if (closingAtMs !== undefined) await this.timers.set(CLOSE_DIGEST, channelId, closingAtMs);
  }
}
