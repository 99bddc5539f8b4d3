import { eventSchemas, isMessage, LeaseTakenSchema, present } from '#events';
import type { StoredEvent } from '#log';
import { RunTable } from '../entities.js';
import type { Projection } from '../projection.js';
import type { Rows } from '../rows.js';
import { AuditEntryTable, AuditSubjectTable } from '../tables/history.js';
import { auditKindOf, fieldOf, listOf, nameIn, summaryOf } from './summary.js';
import { type Values, valuesOf } from './values.js';

/** It speaks for the identity provider, whose word makes and removes members. */
const SIGN_IN = 'service:gateway';

/** Takes every event that somebody caused, of whatever kind. Suture's own cost one look at their actor. */
export const auditProjection: Projection = (stored, { rows }) => {
  const isOwn = stored.actor.startsWith('service:') && stored.actor !== SIGN_IN;
  return isOwn || isMessage(stored.event, LeaseTakenSchema) ? undefined : putEntry(stored, rows);
};

async function putEntry(stored: StoredEvent, rows: Rows): Promise<void> {
  const { sequence, atMs, actor, tokenId = null, runId = null, aggregateId, event } = stored;
  const schema = present(eventSchemas.get(event.$typeName));
  const values = valuesOf(schema, event);
  const subjectId = [values['id'], values['memoryId']].find((id) => typeof id === 'string') ?? aggregateId;
  const before = await rows.get(AuditSubjectTable, subjectId);
  const name = nameIn(values);
  const repositoryIds = await repositoriesOf(stored, values, rows);
  if (name ?? repositoryIds[0]) {
    rows.put(AuditSubjectTable, { id: subjectId, name: name ?? before?.name ?? null, repositoryIds });
  }

  const kind = auditKindOf(schema.name);
  const [actorKind = '', ...actorName] = actor.split(':');
  rows.append(AuditEntryTable, {
    id: sequence,
    at: new Date(atMs),
    actorKind,
    actorName: actorName.join(':'),
    tokenId,
    kind,
    subjectId,
    // A repository that has just left a team or a channel is concerned too.
    repositoryIds: [...new Set([...repositoryIds, ...(before?.repositoryIds ?? [])])],
    runId,
    summary: summaryOf(kind, values, name ?? before?.name ?? undefined),
    values: JSON.stringify(values),
  });
}

async function repositoriesOf(stored: StoredEvent, values: Values, rows: Rows): Promise<string[]> {
  if (stored.aggregate === 'repository') return [stored.aggregateId];
  const named = [values, ...Object.values(values)]
    .flatMap((part) => [fieldOf(part, 'repositoryId'), ...listOf(fieldOf(part, 'repositoryIds'))])
    .filter((id) => typeof id === 'string');
  const run = named.length === 0 && stored.runId ? await rows.get(RunTable, stored.runId) : undefined;
  return run ? [run.repositoryId] : [...new Set(named)];
}
