import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Service, SERVICES } from '#domain';
import { type Clock, ensureCredentials } from '#log';
import { type Config, FrontDoor, host, TOOLS_DIR } from '#platform';
import { prepareSandbox } from '#sandbox';
import { type Child, startEmbeddedPostgres } from '#servers';
import { connectionFile } from '../places.js';
import type { Connection } from '../remote/client.js';
import { lockData } from './data-lock.js';
import { startEmbeddedNats } from './embedded-nats.js';
import { loadServices } from './services.js';

export interface LocalStack {
  readonly connection: Connection;
  readonly logFile: string;
  /** Rejects if an embedded server ends. */
  readonly broken: Promise<never>;
}

/** Starts everything, and adds to `cleanUp` what stops each part. Servers that are configured are used as they are. */
export async function startLocalStack(
  config: Config,
  cleanUp: AsyncDisposableStack,
  say: (progress: string) => void,
  clock?: Clock,
  names: readonly Service[] = SERVICES,
): Promise<LocalStack> {
  const data = config.SUTURE_DATA;
  const { socketDir } = cleanUp.use(await lockData(data));
  const door = cleanUp.adopt(await FrontDoor.open(config.SUTURE_HOST, config.SUTURE_PORT), (open) => open.close());
  config.SUTURE_PUBLIC_URL ??= door.url;
  await ensureCredentials(config.credentialsDir);

  const broken = Promise.withResolvers<never>();
  broken.promise.catch(() => undefined);
  const keep = (name: string, server: Child & { url: string }): string => {
    cleanUp.defer(() => server.stop());
    void server.ended.then((output) => broken.reject(new Error(`${name} stopped:\n${output}`)));
    return server.url;
  };
  const nats = async (): Promise<void> => {
    config.SUTURE_NATS_URL ??= keep('NATS', await startEmbeddedNats(config, say));
  };
  const postgres = async (): Promise<void> => {
    config.SUTURE_DATABASE_URL ??= keep('Postgres', await startEmbeddedPostgres(join(data, 'postgres'), socketDir));
  };
  const sandbox = async (): Promise<void> => {
    const obstacle = await prepareSandbox(TOOLS_DIR, say);
    if (obstacle) say(`Fixes that need a package manager to be run will be left. ${obstacle}`);
  };
  const starting = [loadServices(names), postgres(), nats(), sandbox()] as const;
  // One that fails must not leave another starting with nothing to stop it.
  await Promise.allSettled(starting);
  const [services] = await Promise.all(starting);

  config.SUTURE_ADMIN_TOKEN ??= await ownerToken(config.credentialsDir);
  const logFile = join(data, 'suture.log');
  cleanUp.defer(await host(services, { config, door, logFile, clock }));

  const connection = { url: door.url, token: config.SUTURE_ADMIN_TOKEN };
  await writeFile(connectionFile(data), JSON.stringify({ ...connection, natsUrl: config.SUTURE_NATS_URL }), {
    mode: 0o600,
  });
  cleanUp.defer(() => rm(connectionFile(data), { force: true }));
  return { connection, logFile, broken: broken.promise };
}

export function ownerTokenFile(credentialsDir: string): string {
  return join(credentialsDir, 'owner-token');
}

async function ownerToken(credentialsDir: string): Promise<string> {
  const file = ownerTokenFile(credentialsDir);
  if (!existsSync(file)) await writeFile(file, randomBytes(24).toString('hex'), { mode: 0o600, flush: true });
  return (await readFile(file, 'utf8')).trim();
}
