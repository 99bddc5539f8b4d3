import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { approval, isUnspent, organisation, ORGANISATION_ID, type Service } from '#domain';
import { ApprovalGrantedSchema } from '#events';
import { Bus, Clock, ensureCredentials, Log, restoreBackup, takeBackup } from '#log';
import type { Config } from '#platform';
import { DEPLOYMENT_FILES, isSecretsFolder } from '../deploy/secrets-folder.js';
import { withInstall, withNats } from './embedded-nats.js';
import type { StackOptions } from './services.js';
import { operatorConfig } from './setup.js';
import { shellWord } from './shell-word.js';
import { VARIABLE_FILES } from './stored-variables.js';

export async function backup(file: string, options: StackOptions): Promise<void> {
  const config = operatorConfig(options);
  await withInstall(config, async (server) => {
    const { sequence } = await takeBackup(config.busAddress, file);
    process.stdout.write(
      `${file} holds the log up to event ${sequence}, with its blobs and buckets, from ${server}.\n` +
        'It holds no key, and cannot be restored without the credentials. Keep a copy of these somewhere else:\n' +
        notInBackup(config)
          .map((path) => `  ${path}\n`)
          .join(''),
    );
  });
}

export async function restore(file: string, options: StackOptions): Promise<void> {
  const config = operatorConfig(options);
  const nextSteps = nextStepsFor(config);
  await ensureCredentials(config.credentialsDir);
  await withNats(config, async (server) => {
    let voided = 0;
    const restored = await restoreBackup(config.busAddress, file, config.busLayout, async ({ sequence, takenAt }) => {
      const command = { type: 'Restore', sequence, backedUpAtMs: Date.parse(takenAt) } as const;
      await actingAs('settings', config, (log) => log.execute(organisation, ORGANISATION_ID, command));
      voided = await actingAs('approvals', config, voidUnspent);
    });
    process.stdout.write(
      `Restored the log up to event ${restored.sequence}, as of ${restored.takenAt}, into ${server}.\n` +
        `Unspent approvals voided: ${voided}.\n` +
        'Tokens, members and runners that were removed since the backup are back. Remove them again.\n' +
        `The install starts paused and reads its forges. ${nextSteps}\n`,
    );
  });
}

/** What neither a backup holds nor Suture can make again. */
function notInBackup({ SUTURE_DATA: data, credentialsDir }: Config): string[] {
  const beside = [...VARIABLE_FILES, 'repositories', ...DEPLOYMENT_FILES];
  const folders = new Set([data, ...[dirname(credentialsDir)].filter(isSecretsFolder)]);
  return [credentialsDir, ...[...folders].flatMap((dir) => beside.map((name) => join(dir, name))).filter(existsSync)];
}

function nextStepsFor({ SUTURE_NATS_URL, SUTURE_DATA }: Config): string {
  if (SUTURE_NATS_URL) {
    return 'Start its services, and then run `suture resume` with SUTURE_URL and SUTURE_TOKEN set to its address and token.';
  }
  const data = shellWord(SUTURE_DATA);
  return (
    'Stop the original if it still runs, and then:\n' +
    `  suture up --data ${data}\n` +
    `  SUTURE_DATA=${data} suture resume    # in another terminal`
  );
}

async function voidUnspent(log: Log): Promise<number> {
  let count = 0;
  for (const id of await log.idsWith(ApprovalGrantedSchema)) {
    if (await isUnspent(log, id)) count += (await log.execute(approval, id, { type: 'Revoke' })).events.length;
  }
  return count;
}

/** Before any service starts, so that none can act on the log as it was. */
async function actingAs<Result>(
  service: Service,
  config: Config,
  work: (log: Log) => Promise<Result>,
): Promise<Result> {
  const bus = await Bus.connect(service, config.busAddress);
  return work(new Log(bus, new Clock(), config.SUTURE_LEASE_MS)).finally(() => bus.close());
}
