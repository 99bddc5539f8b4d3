import type { EntityManager, Kysely } from '@mikro-orm/postgresql';
import { present } from '#events';

/** How JSON writes a NUL or half a surrogate pair. */
const MAY_BE_UNSTORABLE = /\\u(?:0000|d[89a-f])/;

/** Runs a statement whose parameters are these lists of rows, as JSON. MikroORM would escape them and copy them into its text. */
export async function executeWith(
  transaction: EntityManager,
  sql: string,
  ...lists: (readonly object[])[]
): Promise<void> {
  await present(transaction.getTransactionContext<Kysely<unknown>>()).executeQuery({
    sql,
    parameters: lists.map(storableJson),
    query: { kind: 'RawNode', sqlFragments: [sql], parameters: [] },
    queryId: { queryId: sql },
  });
}

function storableJson(rows: readonly object[]): string {
  const json = JSON.stringify(rows);
  return MAY_BE_UNSTORABLE.test(json) ? JSON.stringify(storable(rows)) : json;
}

/** Postgres refuses a NUL or half a surrogate pair, and one such name must not stop the projector. */
export function storable(value: unknown): unknown {
  if (typeof value === 'string') return value.replaceAll('\0', '\uFFFD').toWellFormed();
  if (Array.isArray(value)) return value.map(storable);
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, storable(inner)]));
}
