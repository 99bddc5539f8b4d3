import { HOUR_MS } from '#domain';
import type { Batch } from '#log';
import { inSpanOfEach } from '#telemetry';

const ATTRIBUTES = { 'suture.service': 'projector', 'db.system.name': 'postgresql' };

/** A rebuild adds nothing to traces that ended long ago. */
export function inTracesOf<T>({ events }: Batch, write: () => Promise<T>): Promise<T> {
  const sinceMs = Date.now() - HOUR_MS;
  const traceparents = events.flatMap(({ atMs, traceparent }) => (atMs > sinceMs ? [traceparent] : []));
  return inSpanOfEach(traceparents, 'write read models', ATTRIBUTES, write);
}
