import type { Blobs } from '#domain';
import { type DescMessage, isMessage, type MessageShape } from '#events';
import type { StoredEvent } from '#log';
import type { FindingWrites } from './finding-writes.js';
import type { Rows } from './rows.js';
import type { SpanWrites } from './span-writes.js';

export interface ProjectionContext {
  readonly rows: Rows;
  readonly findings: FindingWrites;
  readonly spans: SpanWrites;
  readonly blobs: Blobs;
}

/** Reads only the log and its blobs, never a clock, so that a rebuild gives the same rows. */
export interface Projection {
  (stored: StoredEvent, context: ProjectionContext): void | Promise<void>;
  /** Set where it takes only one type of event. */
  readonly typeName?: string;
}

export function on<Schema extends DescMessage>(
  schema: Schema,
  project: (stored: StoredEvent<MessageShape<Schema>>, context: ProjectionContext) => void | Promise<void>,
): Projection {
  const projection: Projection = (stored, context) =>
    isMessage(stored.event, schema) ? project({ ...stored, event: stored.event }, context) : undefined;
  return Object.assign(projection, { typeName: schema.typeName });
}
