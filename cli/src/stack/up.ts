import { aborted, styleText } from 'node:util';
import { messageOf } from '#domain';
import { readConfig, stopSignal } from '#platform';
import { printable } from '#reports';
import { advisoryProgress } from '../../../services/scanner/src/advisory-progress.js';
import { progressBar } from '../local/progress-bar.js';
import { Client } from '../remote/client.js';
import { untilCaughtUp } from './catch-up.js';
import { signInLink } from '../remote/sign-in-link.js';
import { ownerTokenFile, startLocalStack } from './local-stack.js';
import { exampleIfFirstStart, remediate, type Target, targetOf } from './remediate.js';
import { type StackOptions, variablesFor } from './services.js';

export async function up(repositories: readonly string[], options: StackOptions): Promise<never> {
  const stopping = stopSignal();
  const config = readConfig(variablesFor(options));
  const targets = await Promise.all(repositories.map((given) => targetOf(given, config.SUTURE_DATA)));
  const token = config.SUTURE_ADMIN_TOKEN ? 'SUTURE_ADMIN_TOKEN' : ownerTokenFile(config.credentialsDir);

  const cleanUp = new AsyncDisposableStack();
  try {
    note('Starting NATS, Postgres and the services');
    const { connection, logFile, broken } = await startLocalStack(config, cleanUp, note);
    const work = async (): Promise<void> => {
      await untilCaughtUp(config, note, stopping);
      const client = new Client(connection, stopping);
      await remediateAll(
        client,
        targets.length > 0 ? targets : await exampleIfFirstStart(client, config.SUTURE_DATA),
        stopping,
      );
      const { url: link } = await signInLink(client);
      process.stdout.write(`\n${styleText(['bold', 'green'], `Suture is ready at ${connection.url}`)}\n`);
      const suture = `${options.data ? `SUTURE_DATA=${config.SUTURE_DATA} ` : ''}${process.env['SUTURE_HOME'] ? '' : 'bin/'}suture`;
      process.stdout.write(`  Console  ${link}\n`);
      note(`           It signs you in once, within an hour. \`${suture} console\` prints another.`);
      note(`  GraphQL  ${connection.url}/graphql\n  Token    ${token}\n  Log      ${logFile}`);
      note(`  Next     in another terminal, \`${suture} runs list\` or \`repo add <path or URL>\`\n  Stop     Ctrl-C`);
      await aborted(stopping, process);
    };
    await Promise.race([aborted(stopping, process), broken, work()]);
    note('\nStopping. A run that has not ended goes on at the next start.');
  } finally {
    await cleanUp.disposeAsync();
  }
  // Work that was cut short has been handed back, and need not be waited for.
  process.exit(0);
}

/** One repository's trouble stops neither the others nor the stack. */
async function remediateAll(client: Client, targets: readonly Target[], stopping: AbortSignal): Promise<void> {
  const bar = progressBar();
  advisoryProgress.on('progress', bar.update);
  for (const target of targets) {
    process.stdout.write(`\n${styleText('bold', `Remediating ${printable(target.label)}`)}\n\n`);
    const account = await remediate(client, target).catch((error: unknown) => {
      stopping.throwIfAborted();
      return `${styleText('red', printable(messageOf(error)))}\n`;
    });
    bar.clear();
    process.stdout.write(account);
  }
}

function note(text: string): void {
  process.stdout.write(`${styleText('dim', text)}\n`);
}
