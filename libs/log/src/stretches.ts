import { createHash, type Hash } from 'node:crypto';
import type { JsMsg } from '@nats-io/jetstream';
import { Logger } from '@nestjs/common';
import { messageOf } from '#domain';
import type { Bus } from './bus.js';
import { type Claim, claimOf, GenuineEvent, isGenuine, type StoredEvent } from './envelope.js';
import { BUCKETS, ownKey } from './layout.js';
import { guessedHeaders } from './quick-headers.js';

/** In sequences. Each stretch ends at a multiple of it. */
export const STRETCH = 1000;

/**
 * Checking a signature costs more than all else that a rebuild does with an event. So a reader that has found every
 * signature of a stretch good signs a hash of all that they cover, and checks only that when it reads them again.
 */
export class Stretches {
  /** Of the stretch so far, unless it was not read from its start or holds a message that is no event. */
  private running: { readonly hash: Hash; next: number } | undefined;
  private stored: Promise<string | undefined> | undefined;

  constructor(private readonly bus: Bus) {}

  /** The events among messages that follow those of the call before. */
  async eventsIn(messages: readonly JsMsg[]): Promise<StoredEvent[]> {
    const checked = await this.checkedBefore(messages);
    if (checked) return checked.map((claim) => new GenuineEvent(claim));
    const events: StoredEvent[] = [];
    for (const { subject, seq: sequence, headers, data } of messages) {
      const claim = claimOf({ subject, sequence, headers, data });
      if (!isGenuine(claim, this.bus.keyring)) continue;
      events.push(new GenuineEvent(claim));
      await this.take(claim);
    }
    return events;
  }

  /** Asks early for what `eventsIn` will need, if the stretch that begins here arrives whole. */
  expect(sequence: number): void {
    this.stored = this.bus
      .bucket(BUCKETS.cursors)
      .then((bucket) => bucket.get(this.nameOf(sequence + STRETCH - 1)))
      .then((entry) => entry?.string())
      .catch(() => undefined);
  }

  private async checkedBefore(messages: readonly JsMsg[]): Promise<Claim[] | undefined> {
    const stored = messages.length === STRETCH && (await this.stored);
    if (!stored) return undefined;
    const claims = messages.map((it) =>
      claimOf({ subject: it.subject, sequence: it.seq, headers: undefined, data: it.data }, guessedHeaders(it)),
    );
    const hash = createHash('sha256').update(claims.map((claim) => this.textOf(claim)).join(''));
    return this.bus.keyring.isSignedBy(this.bus.user, partsOf(hash), stored) ? claims : undefined;
  }

  private async take(claim: Claim): Promise<void> {
    const { sequence } = claim;
    if (sequence % STRETCH === 1) this.running = { hash: createHash('sha256'), next: sequence };
    if (this.running?.next !== sequence) return;
    this.running.hash.update(this.textOf(claim));
    this.running.next++;
    if (sequence % STRETCH !== 0) return;
    const signature = this.bus.keyring.sign(partsOf(this.running.hash));
    const bucket = await this.bus.bucket(BUCKETS.cursors);
    await bucket.put(this.nameOf(sequence), signature).catch((error: unknown) => {
      new Logger('log').warn(`A rebuild will check the signatures up to ${sequence} again: ${messageOf(error)}`);
    });
    this.running = undefined;
  }

  /** Only the body can hold a line break, and its length is given. */
  private textOf({ sequence, owner, signature, parts }: Claim): string {
    const key = this.bus.keyring.idOf(owner);
    return `${sequence}\n${key}\n${signature}\n${parts.at(-1)?.length}\n${parts.join('\n')}`;
  }

  private nameOf(lastSequence: number): string {
    return ownKey(this.bus.user, `stretch ${lastSequence}`);
  }
}

function partsOf(hash: Hash): string[] {
  return ['stretch', hash.digest('hex')];
}
