import { Controller } from '@nestjs/common';
import { type Changed, type NotificationIdInput, RedeliverNotification, TestNotificationChannel } from '#commands';
import {
  type Channel,
  type ChannelKind,
  channels,
  CHANNELS_ID,
  deriveId,
  type EndpointAnswer,
  notification,
  outbox,
  putJson,
  readOrganisation,
  refuse,
  unknownChannel,
  unknownNotification,
} from '#domain';
import { type DigestClosed, DigestClosedSchema, type NewsDigest, present } from '#events';
import {
  BlobStore,
  Clock,
  type CommandContext,
  Log,
  OnCommand,
  OnEvent,
  OnTimer,
  type StoredEvent,
  Timers,
} from '#log';
import { Config } from '#platform';
import { type Dialect, summaryOf } from './dialect.js';
import { Endpoints } from './endpoints.js';
import { Outboxes } from './outboxes.js';
import { post } from './post.js';
import { slack } from './slack.js';
import { webhook } from './webhook.js';

const ATTEMPT = 'attempt-delivery';
const DIALECTS: Readonly<Record<ChannelKind, Dialect>> = { webhook, slack };

/** Each message has a timer of its own, and timers wait for nothing, so a dead endpoint delays no other. */
@Controller()
export class Deliver {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly timers: Timers,
    private readonly clock: Clock,
    private readonly config: Config,
    private readonly endpoints: Endpoints,
    private readonly outboxes: Outboxes,
  ) {}

  @OnEvent(DigestClosedSchema)
  async queueDigest({ notificationId, digest, atMs }: DigestClosed, { aggregateId }: StoredEvent): Promise<void> {
    const channel = await this.channel(aggregateId);
    if (!channel) return;
    await this.queue(notificationId, channel, digest, atMs);
    await this.schedule(notificationId);
  }

  @OnTimer(ATTEMPT)
  async attempt(id: string): Promise<void> {
    if (!(await this.isDue(id))) return this.schedule(id);
    await this.log.withLease(notification, id, async (held) => {
      // Every replica fires the timer, and another may have had the lease first.
      if (!(await this.isDue(id))) return;
      const { channelId, bodyBlob, atMs } = present(held.state).message;
      const channel = await this.channel(channelId);
      // The install that was backed up has probably sent it. A member can still redeliver it.
      const isFromBackup = atMs < (await readOrganisation(this.log)).restoredAtMs;
      if (!channel || channel.pause || isFromBackup) await held.execute({ type: 'Cancel' });
      else await held.execute({ type: 'Record', answer: await this.send(id, channel, bodyBlob), manual: false });
    });
    await this.schedule(id);
  }

  @OnCommand(TestNotificationChannel)
  async test({ id: channelId }: NotificationIdInput, context: CommandContext): Promise<Changed> {
    const channel = await this.channel(channelId);
    if (!channel) throw unknownChannel();
    const id = deriveId('notification', context.id);
    await this.queue(id, channel, undefined, this.clock.nowMs());
    return this.redeliver({ id });
  }

  @OnCommand(RedeliverNotification)
  async redeliver({ id }: NotificationIdInput): Promise<Changed> {
    const message = (await this.log.read(notification, id))?.message;
    if (!message) throw unknownNotification();
    const channel = await this.channel(message.channelId);
    if (!channel) throw refuse('CHANNEL_DELETED', 'Its channel was deleted, so there is nowhere to send it.');
    return this.log.withLease(notification, id, async (held) => {
      const answer = await this.send(id, channel, message.bodyBlob);
      return { id, sequence: (await held.execute({ type: 'Record', answer, manual: true })).sequence };
    });
  }

  private async queue(id: string, channel: Channel, digest: NewsDigest | undefined, atMs: number): Promise<void> {
    const body = dialectOf(channel).bodyOf({ digest, atMs, publicUrl: this.config.SUTURE_PUBLIC_URL });
    const bodyBlob = await putJson(this.blobs, body);
    const message = { channelId: channel.id, channelName: channel.name, summary: summaryOf(digest), bodyBlob, atMs };
    await this.log.execute(notification, id, { type: 'Queue', message, isTest: !digest });
  }

  /** What an answer means for the whole channel is recorded first, so that a crash cannot lose it. */
  private async send(id: string, channel: Channel, bodyBlob: string): Promise<EndpointAnswer> {
    const endpoint = await this.endpoints.get(channel.id);
    if (!endpoint) return { failure: 'The channel has no address. Edit it to give it one.' };
    const body = new TextDecoder().decode(await this.blobs.get(bodyBlob));
    const answer = await post(dialectOf(channel), endpoint, { id, body });
    // An address that was replaced meanwhile no longer speaks for the channel.
    if (answer.failure && (await this.endpoints.get(channel.id))?.url === endpoint.url) {
      if (answer.httpStatus === 410) await this.log.execute(channels, CHANNELS_ID, { type: 'Lose', id: channel.id });
      else if (answer.retryAfterMs) {
        await this.outboxes.decide(channel.id, { type: 'Hold', untilMs: this.clock.nowMs() + answer.retryAfterMs });
      }
    }
    return answer;
  }

  /** Undefined once no attempt is to come. */
  private async nextAttemptOf(id: string): Promise<number | undefined> {
    const { dueAtMs, message } = present(await this.log.read(notification, id));
    return dueAtMs && Math.max(dueAtMs, (await this.log.read(outbox, message.channelId)).heldUntilMs);
  }

  private async isDue(id: string): Promise<boolean> {
    return ((await this.nextAttemptOf(id)) ?? Infinity) <= this.clock.nowMs();
  }

  private async schedule(id: string): Promise<void> {
    const dueAtMs = await this.nextAttemptOf(id);
    if (dueAtMs !== undefined) await this.timers.set(ATTEMPT, id, dueAtMs);
  }

  private async channel(id: string): Promise<Channel | undefined> {
    return (await this.log.read(channels, CHANNELS_ID))[id];
  }
}

function dialectOf({ kind }: Channel): Dialect {
  return DIALECTS[kind as ChannelKind];
}
