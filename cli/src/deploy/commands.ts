import type { Command } from 'commander';
import type { StackOptions } from '../stack/services.js';

export function addDeployCommands(program: Command): void {
  program
    .command('secrets')
    .summary("make a deployment's passwords, keys and certificates")
    .description(
      "Make each service's credentials, the certificates of NATS and Postgres, the database's password and the " +
        "owner's token, and write them out as Kubernetes Secrets. Safe to repeat: it keeps what is there, and " +
        'renews a certificate that ends within 180 days.',
    )
    .argument('<dir>', 'where to keep them')
    .action(async (dir: string) => (await import('./secrets.js')).secrets(dir));

  program
    .command('migrate')
    .summary('bring the streams and tables up to this release')
    .description(
      'Create or update the streams at SUTURE_NATS_URL and the tables at SUTURE_DATABASE_URL. Safe to repeat.',
    )
    .option('--data <dir>', 'the credentials are in its `credentials` folder, unless SUTURE_CREDENTIALS is set')
    .action(async (options: StackOptions) => (await import('./migrate.js')).migrate(options));
}
