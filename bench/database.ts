import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openDatabase } from '#read-models';
import { startEmbeddedPostgres } from '#servers';

/** The address of an empty database: on that server, or else embedded. */
export async function emptyDatabase(server: string | undefined, cleanUp: AsyncDisposableStack): Promise<string> {
  if (!server) {
    const dir = cleanUp.adopt(mkdtempSync(join(tmpdir(), 'suture-pg-')), (it) => rmSync(it, { recursive: true }));
    return cleanUp.adopt(await startEmbeddedPostgres(join(dir, 'data'), dir), (it) => it.stop()).url;
  }
  const { em } = cleanUp.adopt(openDatabase(server), (orm) => orm.close());
  const name = `suture_bench_${randomUUID().slice(0, 8)}`;
  await em.execute(`create database ${name}`);
  cleanUp.defer(async () => {
    await em.execute(`drop database ${name} with (force)`);
  });
  return new URL(name, server).href;
}
