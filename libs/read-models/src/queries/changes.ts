import { CheckpointTable, type EventRow, EventTable } from '../entities.js';
import type { Reader } from '../queries.js';

// These read past every scope. Whoever passes on what they give must apply the subscriber's.

export async function sequenceReached({ em }: Reader): Promise<number> {
  return (await em.findAll(CheckpointTable))[0]?.sequence ?? 0;
}

/** An event's row is written with all that it changed, so whatever this gives can already be read. */
export function eventsAfter({ em }: Reader, sequence: number, limit: number): Promise<EventRow[]> {
  return em.find(EventTable, { id: { $gt: sequence } }, { orderBy: { id: 'asc' }, limit });
}

/** A row, and the repositories that one must have in scope to see it. */
export interface Placed {
  readonly id: string | null;
  readonly repositoryIds: readonly string[];
}

const inItsRepository = (table: string): string =>
  `select id, array_remove(array[repository_id], null) as "repositoryIds" from "${table}" where id in (?)`;

const PLACES = {
  action: inItsRepository('action'),
  run: inItsRepository('run'),
  approval: inItsRepository('approval'),
  window: inItsRepository('recovery_window'),
  lesson: inItsRepository('lesson'),
  recurrence: inItsRepository('recurrence'),
  case: inItsRepository('case_file'),
  memory: inItsRepository('memory'),
  'fix-request': inItsRepository('fix_request'),
  'audit-entry': `select id::text, array[]::text[] as "repositoryIds" from audit_entry where id in (?)`,
  batch: 'select id, repository_ids as "repositoryIds" from batch where id in (?)',
  'batch-of-fix-request': `select id, repository_ids as "repositoryIds" from batch
    where id in (select batch_id from fix_request where id in (?))`,
};

export type Placeable = keyof typeof PLACES;

export function placesOf({ em }: Reader, what: Placeable, ids: readonly string[]): Promise<Placed[]> {
  return ids.length === 0 ? Promise.resolve([]) : em.execute<Placed[]>(PLACES[what], [ids]);
}

export interface EventSelection {
  /** With none, the newest are given. */
  readonly after?: number | null;
  readonly first: number;
  readonly aggregate?: string | null;
  readonly type?: string | null;
}

/** Oldest first, with the sequence up to which none was missed. */
export async function loggedEvents(
  reader: Reader,
  { after, first, aggregate, type }: EventSelection,
): Promise<{ nodes: EventRow[]; sequence: number }> {
  const reached = await sequenceReached(reader);
  const where = { id: { $gt: after ?? 0, $lte: reached }, ...(aggregate && { aggregate }), ...(type && { type }) };
  const isOnward = typeof after === 'number';
  const rows = await reader.em.find(EventTable, where, { orderBy: { id: isOnward ? 'asc' : 'desc' }, limit: first });
  if (!isOnward) return { nodes: rows.toReversed(), sequence: reached };
  return { nodes: rows, sequence: rows[first - 1]?.id ?? Math.max(after, reached) };
}
