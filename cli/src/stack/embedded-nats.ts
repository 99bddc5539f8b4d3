import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { COMMANDS } from '#commands';
import { messageOf } from '#domain';
import { natsAccounts, requireInstall } from '#log';
import { type Config, TOOLS_DIR } from '#platform';
import { type Child, natsProgram, startNats } from '#servers';
import { isSecretsFolder } from '../deploy/secrets-folder.js';
import { connectionFile } from '../places.js';
import { isInUse, lockData } from './data-lock.js';

export async function startEmbeddedNats(
  config: Config,
  say: (progress: string) => void,
): Promise<Child & { url: string }> {
  refuseInDeployment(config);
  const program = await natsProgram(TOOLS_DIR, say);
  const accounts = await natsAccounts(config.credentialsDir, COMMANDS);
  return startNats({ program, dir: storeOf(config), accounts, port: config.SUTURE_NATS_PORT });
}

/** An embedded server beside a deployment's secrets would pass for the deployment's own. */
function refuseInDeployment(config: Config): void {
  const folder = [config.SUTURE_DATA, dirname(config.credentialsDir)].find(isSecretsFolder);
  if (config.SUTURE_NATS_URL || !folder) return;
  throw new Error(
    `SUTURE_NATS_URL is not set, and ${folder} holds the secrets of a deployment, which has a NATS server of its own. ` +
      `Set SUTURE_NATS_URL to that server, and SUTURE_NATS_CA to ${join(folder, 'tls/ca.crt')}.`,
  );
}

/**
 * With the configured server, or that of the `suture up` on the data folder, or else one started for the purpose.
 * `work` is given words for that server.
 */
export async function withNats<Result>(config: Config, work: (server: string) => Promise<Result>): Promise<Result> {
  await using cleanUp = new AsyncDisposableStack();
  const data = config.SUTURE_DATA;
  let server = `the embedded NATS in ${storeOf(config)}`;
  if (config.SUTURE_NATS_URL) {
    server = `NATS at ${hostsIn(config.SUTURE_NATS_URL)}`;
  } else if (await isInUse(data)) {
    config.SUTURE_NATS_URL = (JSON.parse(await readFile(connectionFile(data), 'utf8')) as { natsUrl: string }).natsUrl;
    server = `NATS at ${hostsIn(config.SUTURE_NATS_URL)}, which \`suture up\` on ${data} uses`;
  } else {
    cleanUp.use(await lockData(data));
    const embedded = await startEmbeddedNats(config, (progress) => process.stderr.write(`${progress}\n`));
    config.SUTURE_NATS_URL = cleanUp.adopt(embedded, (started) => started.stop()).url;
  }
  return await work(server).catch((error: unknown) => {
    throw new Error(`${messageOf(error)}\nThe server is ${server}.`, { cause: error });
  });
}

/** The same, for work on an install that exists. */
export function withInstall<Result>(config: Config, work: (server: string) => Promise<Result>): Promise<Result> {
  refuseInDeployment(config);
  const data = config.SUTURE_DATA;
  if (!config.SUTURE_NATS_URL && ![storeOf(config), connectionFile(data)].some(existsSync)) {
    throw new Error(
      `SUTURE_NATS_URL is not set, and ${data} holds no install. Set it, or name the install's folder with --data.`,
    );
  }
  return withNats(config, async (server) => {
    await requireInstall(config.busAddress);
    return work(server);
  });
}

function storeOf({ SUTURE_DATA }: Config): string {
  return join(SUTURE_DATA, 'nats');
}

/** Without their passwords. */
function hostsIn(natsUrl: string): string {
  return natsUrl
    .split(',')
    .map((url) => new URL(url).host)
    .join(', ');
}
