import type { Reader } from '#read-models';

/** Makes of a query what `Session.batched` takes: the row of each key, in the keys' order. */
export function byKey<Row>(
  find: (reader: Reader, keys: readonly string[]) => Promise<readonly Row[]>,
  keyOf: (row: Row) => string,
): (reader: Reader, keys: readonly string[]) => Promise<(Row | undefined)[]> {
  return async (reader, keys) => {
    const rows = new Map((await find(reader, keys)).map((row) => [keyOf(row), row]));
    return keys.map((key) => rows.get(key));
  };
}

/** The same, where a key has any number of rows. */
export function allByKey<Row>(
  find: (reader: Reader, keys: readonly string[]) => Promise<readonly Row[]>,
  keyOf: (row: Row) => string,
): (reader: Reader, keys: readonly string[]) => Promise<Row[][]> {
  return async (reader, keys) => {
    const rows = Map.groupBy(await find(reader, keys), keyOf);
    return keys.map((key) => rows.get(key) ?? []);
  };
}
