import { once } from 'node:events';
import { mkdir, mkdtemp, readlink, rm, symlink } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface DataLock extends AsyncDisposable {
  /** A private folder whose path is short enough for sockets. */
  readonly socketDir: string;
}

/** The lock is a listening socket, so it ends with its process, however that ends. */
export async function lockData(dataDir: string): Promise<DataLock> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const socketDir = await mkdtemp(join(tmpdir(), 'suture-'));
  const socket = join(socketDir, 'lock');
  const server = createServer((connection) => connection.destroy());
  await once(server.listen(socket), 'listening');
  const link = join(dataDir, 'lock');
  const release = async (): Promise<void> => {
    server.close();
    await rm(socketDir, { recursive: true, force: true });
  };

  try {
    const holder = await readlink(link).catch(() => undefined);
    if (holder && !(await answers(holder))) await rm(link, { force: true });
    await symlink(socket, link);
  } catch (error) {
    await release();
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    throw new Error(`Another Suture is already running on ${dataDir}. Stop it, or choose another folder with --data.`);
  }
  return { socketDir, [Symbol.asyncDispose]: () => rm(link, { force: true }).then(release) };
}

export async function isInUse(dataDir: string): Promise<boolean> {
  const holder = await readlink(join(dataDir, 'lock')).catch(() => undefined);
  return holder !== undefined && answers(holder);
}

async function answers(socket: string): Promise<boolean> {
  const connection = connect(socket);
  const connected = await once(connection, 'connect').then(
    () => true,
    () => false,
  );
  connection.destroy();
  return connected;
}
