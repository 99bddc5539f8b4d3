import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { COMMANDS } from '#commands';
import { ensureCredentials, hasCredentials, natsAccounts } from '#log';
import { type Config, provisionBus, readConfig } from '#platform';
import { type StackOptions, variablesFor } from './services.js';

export async function setup(options: StackOptions): Promise<void> {
  const config = readConfig(variablesFor(options));
  const { credentialsDir } = config;
  await ensureCredentials(credentialsDir);
  const file = await writeNatsAccounts(credentialsDir);
  process.stdout.write(`Credentials are in ${credentialsDir}.\nInclude ${file} in the NATS server's configuration.\n`);
  if (!config.SUTURE_NATS_URL) {
    process.stdout.write('Then run this again with SUTURE_NATS_URL set, to create the streams.\n');
    return;
  }
  await provisionBus(config);
  process.stdout.write('The streams are ready.\n');
}

/** Returns the file's path. */
export async function writeNatsAccounts(credentialsDir: string): Promise<string> {
  const file = join(credentialsDir, 'nats-accounts.conf');
  const accounts = await natsAccounts(credentialsDir, COMMANDS);
  await writeFile(file, `accounts: ${JSON.stringify(accounts, null, 2)}\n`, { mode: 0o600 });
  return file;
}

/** For a command that needs the whole of the credentials folder. */
export function operatorConfig(options: StackOptions): Config {
  const config = readConfig(variablesFor(options));
  if (hasCredentials(config.credentialsDir, 'setup')) return config;
  throw new Error(
    `${join(config.credentialsDir, 'setup.json')} is missing. With --data, name the folder that ` +
      '`suture up`, `setup` or `secrets` wrote, or put the file back from your copy of the credentials folder.',
  );
}
