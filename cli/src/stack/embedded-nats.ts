import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { COMMANDS } from '#commands';
import { natsAccounts } from '#log';
import { type Config, TOOLS_DIR } from '#platform';
import { type Child, natsProgram, startNats } from '#servers';
import { connectionFile } from '../places.js';
import { isInUse, lockData } from './data-lock.js';

export async function startEmbeddedNats(
  config: Config,
  say: (progress: string) => void,
): Promise<Child & { url: string }> {
  const program = await natsProgram(TOOLS_DIR, say);
  const accounts = await natsAccounts(config.credentialsDir, COMMANDS);
  return startNats({ program, dir: join(config.SUTURE_DATA, 'nats'), accounts, port: config.SUTURE_NATS_PORT });
}

/** With the configured server, or that of the `suture up` on the data folder, or else one started for the purpose. */
export async function withNats<Result>(config: Config, work: () => Promise<Result>): Promise<Result> {
  await using cleanUp = new AsyncDisposableStack();
  const data = config.SUTURE_DATA;
  if (!config.SUTURE_NATS_URL && (await isInUse(data))) {
    config.SUTURE_NATS_URL = (JSON.parse(await readFile(connectionFile(data), 'utf8')) as { natsUrl: string }).natsUrl;
  }
  if (!config.SUTURE_NATS_URL) {
    cleanUp.use(await lockData(data));
    const server = await startEmbeddedNats(config, (progress) => process.stderr.write(`${progress}\n`));
    config.SUTURE_NATS_URL = cleanUp.adopt(server, (started) => started.stop()).url;
  }
  return await work();
}
