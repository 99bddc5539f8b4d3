import { join } from 'node:path';
import { COMMANDS } from '#commands';
import { Bus, type BusAddress, ensureCredentials, natsAccounts } from '#log';
import { provisionBus, readConfig, TOOLS_DIR } from '#platform';
import { natsProgram, startNats } from '#servers';

export interface Nats extends BusAddress {
  readonly env: NodeJS.ProcessEnv;
  connect<User extends Bus['user']>(user: User): Promise<Bus<User>>;
}

/** The NATS of a data folder, as `suture up` starts it, but with no service. */
export async function startNatsOf(data: string, cleanUp: AsyncDisposableStack): Promise<Nats> {
  const { credentialsDir } = readConfig({ SUTURE_DATA: data });
  await ensureCredentials(credentialsDir);
  const program = await natsProgram(TOOLS_DIR, (progress) => void process.stderr.write(`${progress}\n`));
  const options = { program, dir: join(data, 'nats'), accounts: await natsAccounts(credentialsDir, COMMANDS) };
  const { url: natsUrl } = cleanUp.adopt(await startNats(options), (server) => server.stop());
  const env = { SUTURE_DATA: data, SUTURE_NATS_URL: natsUrl, SUTURE_PORT: '0' };
  await provisionBus(readConfig(env));
  const address = { natsUrl, credentialsDir };
  return {
    ...address,
    env,
    connect: async (user) => cleanUp.adopt(await Bus.connect(user, address), (it) => it.close()),
  };
}
