import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { PGLiteSocketServer } from '@electric-sql/pglite-socket';

const [dir = '', socketDir = ''] = process.argv.slice(2);
const stopped = once(process, 'SIGTERM');

// PGlite does not sync, so its files are trusted only after a clean stop. The log rebuilds them.
const cleanStop = `${dir}.clean`;
await rm(existsSync(cleanStop) ? cleanStop : dir, { recursive: true, force: true });

// For the same reason, it need write nothing that only a recovery would read.
const NO_RECOVERY = ['full_page_writes=off', 'synchronous_commit=off', 'wal_level=minimal', 'max_wal_senders=0'];
const startParams = [...PGlite.defaultStartParams, ...NO_RECOVERY.flatMap((setting) => ['-c', setting])];

const db = await PGlite.create(dir, { startParams });
const server = new PGLiteSocketServer({ db, path: join(socketDir, '.s.PGSQL.5432'), maxConnections: 50 });
await server.start();
process.stdout.write('ready\n');

await stopped;
await server.stop();
await db.close();
await writeFile(cleanStop, '');
process.exit(0);
