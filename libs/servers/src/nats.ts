import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Child, startChild } from './child.js';

export interface NatsOptions {
  readonly program: string;
  readonly dir: string;
  readonly accounts: object;
  /** By default, any free one. */
  readonly port?: number;
}

/** A NATS server on loopback that syncs every write before it acknowledges it. */
export async function startNats({ program, dir, accounts, port = -1 }: NatsOptions): Promise<Child & { url: string }> {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const file = join(dir, 'server.conf');
  const jetstream = { store_dir: dir, sync_interval: 'always' };
  // A busy process that starts every service can take longer to sign in than the two seconds that NATS allows.
  const config = { host: '127.0.0.1', port, jetstream, authorization: { timeout: 30 }, accounts };
  await writeFile(file, JSON.stringify(config, null, 2), { mode: 0o600 });
  const child = await startChild(
    'nats-server',
    [program, '--config', file],
    /Listening for client connections on (\S+)/,
  );
  return { ...child, url: `nats://${child.match[1]}` };
}
