import { eventSchemas, MessageParkedSchema, MessageReplayedSchema, present } from '#events';
import { EventTable, ParkedMessageTable } from '../entities.js';
import { on, type Projection } from '../projection.js';

const everyEvent: Projection = (stored, { rows }) => {
  const { sequence, runId, aggregate, aggregateId, atMs, actor, traceId, typeName, json } = stored;
  const schema = present(eventSchemas.get(typeName));
  rows.append(EventTable, {
    id: sequence,
    runId: runId ?? null,
    aggregate,
    aggregateId,
    type: schema.name,
    at: new Date(atMs),
    actor,
    traceId: traceId ?? null,
    json,
  });
};

export const operationProjections = [
  everyEvent,

  on(MessageParkedSchema, ({ aggregateId: id, runId, atMs, event: { service, subject, error } }, { rows }) => {
    const parkedAt = new Date(atMs);
    rows.put(ParkedMessageTable, { id, service, subject, error, runId: runId ?? null, parkedAt, replayedAt: null });
  }),

  on(MessageReplayedSchema, ({ aggregateId, atMs }, { rows }) =>
    rows.update(ParkedMessageTable, aggregateId, { replayedAt: new Date(atMs) }),
  ),
];
