import { addSubscriber, readSubscribers, removeSubscriber } from '#log';
import type { StackOptions } from './services.js';
import { operatorConfig, writeNatsAccounts } from './setup.js';

export interface SubscriberOptions extends StackOptions {
  readonly aggregate?: readonly string[];
  readonly fromNow?: boolean;
}

export async function add(name: string, options: SubscriberOptions): Promise<void> {
  const folder = operatorConfig(options).credentialsDir;
  const since = options.fromNow ? new Date().toISOString() : undefined;
  const file = await addSubscriber(folder, { name, aggregates: options.aggregate ?? [], since });
  process.stdout.write(
    `Its credentials are in ${file}.\nThey work once you restart \`suture up\` with SUTURE_NATS_PORT set.\n` +
      `With your own NATS, have it reload ${await writeNatsAccounts(folder)}, and run \`suture setup\`.\n`,
  );
}

export async function remove(name: string, options: StackOptions): Promise<void> {
  const folder = operatorConfig(options).credentialsDir;
  await removeSubscriber(folder, name);
  process.stdout.write(
    `${name} can still read until you restart \`suture up\`, or have your own NATS reload ${await writeNatsAccounts(folder)}.\n`,
  );
}

export async function list(options: StackOptions): Promise<void> {
  const lines = (await readSubscribers(operatorConfig(options).credentialsDir)).map(
    ({ name, aggregates }) => `${name}: ${aggregates.join(', ') || 'every event'}`,
  );
  process.stdout.write(`${lines.join('\n') || 'There are no subscribers.'}\n`);
}
