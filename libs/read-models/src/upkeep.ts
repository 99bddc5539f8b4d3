import type { MikroORM } from '@mikro-orm/postgresql';

/** A server has processes that vacuum it and recycle its write-ahead log. The embedded Postgres has none. */
export async function needsUpkeep({ em }: MikroORM): Promise<boolean> {
  return (await em.execute<unknown[]>("select where version() ~* 'emscripten|wasm'")).length > 0;
}

/** Frees the space of old row versions and of the write-ahead log for reuse, once enough has been written. */
export async function keepUp({ em }: MikroORM, afterBytes: number): Promise<void> {
  const due = await em.execute<{ name: string }[]>(
    `select oid::regclass::text as name from pg_class where relkind = 'r' and relnamespace = current_schema()::regnamespace
    and (select pg_current_wal_insert_lsn() - redo_lsn from pg_control_checkpoint()) > ?`,
    [afterBytes],
  );
  // One by one, as nobody else is answered meanwhile.
  for (const { name } of due) await em.execute(`vacuum ${name}`);
  if (due.length > 0) await em.execute('checkpoint');
}
