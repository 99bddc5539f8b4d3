import { traceOut } from '#telemetry';
import { BlobStore, CHUNK_BYTES } from './blob-store.js';
import type { Bus } from './bus.js';
import { PREFIXES, STREAMS } from './layout.js';
import { pack, type Packed, unpack } from './parcel.js';
import { messagesOf } from './stream-messages.js';
import { tracedHeaders } from './tracing.js';

/** A webhook whose signature was good, as it arrived. */
export interface Delivery {
  readonly forge: string;
  readonly event: string;
  readonly id: string;
  readonly body: Uint8Array;
}

export const DELIVERY_PATTERN = `${PREFIXES.deliveries}.*`;
const PARCEL_SUBJECT = `${PREFIXES.deliveries}.parcel`;
/** Their labels fit in what `CHUNK_BYTES` leaves of a message. */
const MAX_IN_PARCEL = 100;
const NO_BODY = new Uint8Array();

interface Waiting extends Packed {
  readonly stored: PromiseWithResolvers<void>;
}

/** Raw deliveries, in a stream of their own that expires. Those that arrive together share a message, and so one sync. */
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
    const bodyHash = body.length > CHUNK_BYTES ? await this.bodies.put(body) : undefined;
    const label = { forge, event, id, trace: traceOut(), bodyHash };
    const stored = Promise.withResolvers<void>();
    this.waiting.push({ label, body: bodyHash ? NO_BODY : body, stored });
    if (!this.isFlushing) void this.flush();
    return stored.promise;
  }

  /** A parcel of one is in that delivery's trace. */
  async publish(parcel: readonly Packed[]): Promise<void> {
    const trace = (parcel.length === 1 && parcel[0]?.label.trace) || {};
    await this.bus.store(PARCEL_SUBJECT, pack(parcel), { headers: tracedHeaders(trace) });
  }

  async open({ label: { forge, event, id, bodyHash }, body }: Packed): Promise<Delivery> {
    return { forge, event, id, body: bodyHash ? await this.bodies.get(bodyHash) : body };
  }

  /** All that have not expired, oldest first. */
  async *all(): AsyncGenerator<Delivery> {
    for await (const { subject, data } of messagesOf(this.bus, STREAMS.deliveries)) {
      if (subject === PARCEL_SUBJECT) for (const packed of unpack(data)) yield this.open(packed);
    }
  }

  /** One parcel at a time, so that the next grows while this one is synced. */
  private async flush(): Promise<void> {
    this.isFlushing = true;
    while (this.waiting.length > 0) {
      const parcel = this.takeParcel();
      try {
        await this.publish(parcel);
        for (const { stored } of parcel) stored.resolve();
      } catch (error) {
        // Those behind would wait out the same time-out, past the moment the forge gives up.
        for (const { stored } of [...parcel, ...this.waiting.splice(0)]) stored.reject(error);
      }
    }
    this.isFlushing = false;
  }

  private takeParcel(): Waiting[] {
    let bytes = 0;
    const overflow = this.waiting.findIndex(
      ({ body }, index) => (bytes += body.length) > CHUNK_BYTES || index === MAX_IN_PARCEL,
    );
    return this.waiting.splice(0, overflow === -1 ? this.waiting.length : overflow);
  }
}
