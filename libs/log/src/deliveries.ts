import { BlobStore, CHUNK_BYTES } from './blob-store.js';
import { type Bus, MAX_BATCH_MESSAGES, type Outgoing } from './bus.js';
import type { RawMessage } from './envelope.js';
import { PREFIXES, STREAMS } from './layout.js';
import { tracedHeaders } from './tracing.js';

/** A webhook whose signature was good, as it arrived. */
export interface Delivery {
  readonly forge: string;
  readonly event: string;
  readonly id: string;
  readonly body: Uint8Array;
}

const MAX_BATCH_BYTES = 8 * 1024 * 1024;

interface Waiting {
  readonly message: Outgoing;
  readonly stored: PromiseWithResolvers<void>;
}

/** Raw deliveries, in a stream of their own that expires. Those that arrive together share one sync to disk. */
export class Deliveries {
  private readonly bodies: BlobStore;
  private readonly waiting: Waiting[] = [];
  private isFlushing = false;

  constructor(private readonly bus: Bus) {
    this.bodies = new BlobStore(bus, STREAMS.deliveries, PREFIXES.deliveryBodies);
  }

  /** Resolves once the delivery is on disk. */
  async store({ forge, event, id, body }: Delivery): Promise<void> {
    if (!this.bus.connected) throw new Error('NATS is unreachable.');
    const headers = tracedHeaders();
    headers.set('Suture-Event', event);
    headers.set('Suture-Delivery', id);
    const inline = body.length <= CHUNK_BYTES;
    if (!inline) headers.set('Suture-Body', await this.bodies.put(body));
    const stored = Promise.withResolvers<void>();
    this.waiting.push({ message: { subject: deliverySubject(forge), payload: inline ? body : '', headers }, stored });
    if (!this.isFlushing) void this.flush();
    return stored.promise;
  }

  async read({ subject, headers, data }: RawMessage): Promise<Delivery> {
    const bodyHash = headers?.get('Suture-Body');
    return {
      forge: subject.slice(PREFIXES.deliveries.length + 1),
      event: headers?.get('Suture-Event') ?? '',
      id: headers?.get('Suture-Delivery') ?? '',
      body: bodyHash ? await this.bodies.get(bodyHash) : data,
    };
  }

  /** One batch at a time: each costs NATS several syncs, so a few large ones are quicker than many that overlap. */
  private async flush(): Promise<void> {
    this.isFlushing = true;
    while (this.waiting.length > 0) {
      const batch = this.takeBatch();
      try {
        await this.bus.storeAll(batch.map(({ message }) => message));
        for (const { stored } of batch) stored.resolve();
      } catch (error) {
        // Those behind would wait out the same time-out, past the moment the forge gives up.
        for (const { stored } of [...batch, ...this.waiting.splice(0)]) stored.reject(error);
      }
    }
    this.isFlushing = false;
  }

  private takeBatch(): Waiting[] {
    let bytes = 0;
    const overflow = this.waiting.findIndex(
      ({ message }, index) => (bytes += message.payload.length) > MAX_BATCH_BYTES || index === MAX_BATCH_MESSAGES,
    );
    return this.waiting.splice(0, overflow === -1 ? this.waiting.length : overflow);
  }
}

export function deliverySubject(forge: string): string {
  return `${PREFIXES.deliveries}.${forge}`;
}
