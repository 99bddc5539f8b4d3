import { setTimeout as sleep } from 'node:timers/promises';
import type { EntityManager, MikroORM } from '@mikro-orm/postgresql';
import { deriveId } from '#domain';
import { CheckpointTable } from './entities.js';
import { MIGRATIONS } from './migrations/list.js';
import type { Checkpoint } from './project.js';

/** It exists only while a rebuild is under way. */
const ASIDE = 'suture_rebuild';
const LAYOUT = deriveId('layout', ...MIGRATIONS.map(({ name }) => name));
/** Below Postgres's second, so that in a deadlock with a reader it is never the reader that fails. */
const SWAP_WITHIN_MS = 200;
const LOCK_NOT_AVAILABLE = '55P03';
const NO_SUCH_TABLE = '42P01';

/** Makes a second, empty set of tables beside those that are read, unless a rebuild is under way. */
export function beginRebuild(orm: MikroORM, logId: string): Promise<void> {
  return inTurn(orm, async (em) => {
    if ((await layoutAside(em)) === `${LAYOUT} ${logId}`) return;
    await em.execute(`drop schema if exists ${ASIDE} cascade; create schema ${ASIDE}`);
    await em.execute(`comment on schema ${ASIDE} is ?; set local search_path to ${ASIDE}`, [`${LAYOUT} ${logId}`]);
    for (const { class: Migration } of MIGRATIONS) {
      const migration = new Migration(orm.driver, orm.config);
      migration.up();
      for (const sql of migration.getQueries()) await em.execute(sql);
    }
    await em.insert(CheckpointTable, { id: logId, sequence: 0 });
  });
}

/** Where the rebuild that is under way goes on from. One of another release or another log begins again. */
export async function resumeRebuild(orm: MikroORM, logId: string): Promise<Checkpoint | undefined> {
  if ((await layoutAside(orm.em)) === undefined) return undefined;
  await beginRebuild(orm, logId);
  const sequence = await rebuiltSequence(orm);
  return sequence === undefined ? undefined : { id: logId, sequence, schema: ASIDE };
}

/** Undefined unless a rebuild is under way. */
export async function rebuiltSequence({ em }: { readonly em: EntityManager }): Promise<number | undefined> {
  if ((await layoutAside(em)) === undefined) return undefined;
  try {
    return (await em.findAll(CheckpointTable, { schema: ASIDE }))[0]?.sequence;
  } catch (error) {
    if (codeOf(error) === NO_SUCH_TABLE) return undefined;
    throw error;
  }
}

/** Puts the rebuilt tables in the place of the others, all at once. False if they are behind those, and nothing changed. */
export async function finishRebuild(orm: MikroORM, signal: AbortSignal): Promise<boolean> {
  for (; ; await sleep(SWAP_WITHIN_MS, undefined, { signal })) {
    try {
      return await inTurn(orm, swap);
    } catch (error) {
      if (codeOf(error) !== LOCK_NOT_AVAILABLE) throw error;
    }
  }
}

async function swap(em: EntityManager): Promise<boolean> {
  const tables = await em.execute<{ name: string; live: string }[]>(
    `select quote_ident(tablename) as name, quote_ident(current_schema()) as live from pg_tables where schemaname = ?`,
    [ASIDE],
  );
  if (tables.length === 0) return true;
  // The checkpoints are the first that a projector writes, so holding them keeps every replica out.
  await em.execute(`set local lock_timeout = ${SWAP_WITHIN_MS}`);
  await em.execute(`lock checkpoint, ${ASIDE}.checkpoint in exclusive mode`);
  const behind = `select from checkpoint live, ${ASIDE}.checkpoint aside where aside.sequence < live.sequence`;
  if ((await em.execute<unknown[]>(behind)).length > 0) return false;
  await em.execute(`drop table if exists ${tables.map(({ name }) => name).join()}`);
  await em.execute(tables.map(({ name, live }) => `alter table ${ASIDE}.${name} set schema ${live}`).join(';'));
  await em.execute(`drop schema ${ASIDE}`);
  return true;
}

function inTurn<T>(orm: MikroORM, work: (em: EntityManager) => Promise<T>): Promise<T> {
  return orm.em.fork().transactional(async (em) => {
    await em.execute('select pg_advisory_xact_lock(hashtext(?))', [ASIDE]);
    return work(em);
  });
}

async function layoutAside(em: EntityManager): Promise<string | null | undefined> {
  const [schema] = await em.execute<{ layout: string | null }[]>(
    `select obj_description(oid, 'pg_namespace') as layout from pg_namespace where nspname = ?`,
    [ASIDE],
  );
  return schema?.layout;
}

function codeOf(error: unknown): unknown {
  return (error as { code?: unknown }).code;
}
