import { approval, isUnspent, organisation, ORGANISATION_ID, type Service } from '#domain';
import { ApprovalGrantedSchema } from '#events';
import { Bus, Clock, ensureCredentials, Log, restoreBackup, takeBackup } from '#log';
import type { Config } from '#platform';
import { withNats } from './embedded-nats.js';
import type { StackOptions } from './services.js';
import { operatorConfig } from './setup.js';

export async function backup(file: string, options: StackOptions): Promise<void> {
  const config = operatorConfig(options);
  const { sequence } = await withNats(config, () => takeBackup(config.busAddress, file));
  process.stdout.write(
    `${file} holds the log up to event ${sequence}, with its blobs and buckets.\n` +
      `It holds no key, and cannot be restored without ${config.credentialsDir}. Keep a copy of that somewhere else.\n`,
  );
}

export async function restore(file: string, options: StackOptions): Promise<void> {
  const config = operatorConfig(options);
  await ensureCredentials(config.credentialsDir);
  let voided = 0;
  const restored = await withNats(config, () =>
    restoreBackup(config.busAddress, file, config.busLayout, async ({ sequence, takenAt }) => {
      const command = { type: 'Restore', sequence, backedUpAtMs: Date.parse(takenAt) } as const;
      await actingAs('settings', config, (log) => log.execute(organisation, ORGANISATION_ID, command));
      voided = await actingAs('approvals', config, voidUnspent);
    }),
  );
  process.stdout.write(
    `Restored the log up to event ${restored.sequence}, as of ${restored.takenAt}. Unspent approvals voided: ${voided}.\n` +
      'The install starts paused and reads its forges. Start it, and then run `suture resume`.\n' +
      'Tokens, members and runners that were removed since the backup are back. Remove them again.\n',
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
