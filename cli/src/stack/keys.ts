import { addEncryptionKeys, reencryptSecrets } from '#log';
import { withInstall } from './embedded-nats.js';
import type { StackOptions } from './services.js';
import { operatorConfig } from './setup.js';

export async function add(options: StackOptions): Promise<void> {
  const { credentialsDir } = operatorConfig(options);
  await addEncryptionKeys(credentialsDir);
  process.stdout.write(
    `Each service has a new key in ${credentialsDir}.\n` +
      'Update every copy of that folder, the one kept for backups too. Then run `suture keys apply`.\n',
  );
}

export async function apply(options: StackOptions): Promise<void> {
  const config = operatorConfig(options);
  await withInstall(config, async (server) => {
    const count = await reencryptSecrets(config.busAddress);
    process.stdout.write(`Every secret stored in ${server} is under its newest key. Encrypted anew: ${count}.\n`);
  });
}
