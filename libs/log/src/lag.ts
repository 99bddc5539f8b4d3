import { JetStreamApiCodes, JetStreamApiError } from '@nats-io/jetstream';
import { type Service, SERVICES } from '#domain';
import type { Bus } from './bus.js';
import { STREAMS } from './layout.js';

export interface Lag {
  readonly service: Service;
  readonly reads: 'events' | 'deliveries';
  readonly waiting: number;
  readonly inProgress: number;
}

/** The durable consumers that there can be. A service makes its own when it first starts, if it has a handler. */
export const CONSUMERS: readonly Pick<Lag, 'service' | 'reads'>[] = [
  { service: 'forges', reads: 'deliveries' },
  ...SERVICES.map((service) => ({ service, reads: 'events' as const })),
];

export async function consumerLag(bus: Bus): Promise<Lag[]> {
  const found = CONSUMERS.map(async ({ service, reads }) => {
    try {
      const info = await bus.manager.consumers.info(STREAMS[reads], service);
      return [{ service, reads, waiting: info.num_pending, inProgress: info.num_ack_pending }];
    } catch (error) {
      if (error instanceof JetStreamApiError && error.code === JetStreamApiCodes.ConsumerNotFound) return [];
      throw error;
    }
  });
  return (await Promise.all(found)).flat();
}
