import { Argument, type Command, InvalidArgumentError } from 'commander';
import { type Service, SERVICES } from '#domain';
import type { StackOptions } from './services.js';
import type { SubscriberOptions } from './subscribers.js';

const CREDENTIALS_OPTION = [
  '--data <dir>',
  'the credentials are in its `credentials` folder, unless SUTURE_CREDENTIALS is set',
] as const;

export function addStackCommands(program: Command): void {
  stackCommand(program, 'up')
    .summary('run the whole of Suture on this machine')
    .description(
      'Start NATS, Postgres and every service, fix each repository given onto a branch named suture/…, and keep ' +
        'serving until Ctrl-C. With no repository, the first start fixes a small example.',
    )
    .argument('[repository...]', 'a path or git URL')
    .action(async (repositories: string[], options: StackOptions) =>
      (await import('./up.js')).up(repositories, options),
    );

  stackCommand(program, 'serve')
    .summary('run some services against your own NATS and Postgres')
    .description('Run those services in one process, against SUTURE_NATS_URL and SUTURE_DATABASE_URL.')
    .addArgument(new Argument('<service...>', 'the services to run').choices([...SERVICES, 'all']))
    .action(async (names: (Service | 'all')[], options: StackOptions) =>
      (await import('./serve.js')).serveNamed(names, options),
    );

  program
    .command('setup')
    .summary('make credentials, NATS permissions and streams for `serve`')
    .description(
      "Write each service's credentials and the NATS permissions that go with them. With SUTURE_NATS_URL, also " +
        'create the streams. Safe to repeat.',
    )
    .option(...CREDENTIALS_OPTION)
    .action(async (options: StackOptions) => (await import('./setup.js')).setup(options));

  addDataCommands(program);
  addSubscriberCommands(program.command('subscribers').description('let other systems read the log from NATS'));
}

function addDataCommands(program: Command): void {
  program
    .command('backup')
    .summary('copy the log, blobs and buckets to a file')
    .description('Copy the log, blobs and buckets of an install, which may be running, to one file. It holds no key.')
    .argument('<file>')
    .option(...CREDENTIALS_OPTION)
    .action(async (file: string, options: StackOptions) => (await import('./backup.js')).backup(file, options));
  program
    .command('restore')
    .summary('fill an empty install from a backup')
    .description('Fill an empty NATS server or data folder from a backup. The install then starts paused.')
    .argument('<file>')
    .option(...CREDENTIALS_OPTION)
    .action(async (file: string, options: StackOptions) => (await import('./backup.js')).restore(file, options));

  const keys = program.command('keys').description('rotate the keys that encrypt stored secrets');
  keys
    .command('add')
    .description('give each service a new key, for what it stores from now on')
    .option(...CREDENTIALS_OPTION)
    .action(async (options: StackOptions) => (await import('./keys.js')).add(options));
  keys
    .command('apply')
    .description('encrypt every stored secret anew, with the newest keys')
    .option(...CREDENTIALS_OPTION)
    .action(async (options: StackOptions) => (await import('./keys.js')).apply(options));
}

function addSubscriberCommands(group: Command): void {
  const subscribers = (): Promise<typeof import('./subscribers.js')> => import('./subscribers.js');
  group
    .command('add')
    .description('make credentials that can read the log and nothing else')
    .argument('<name>', 'lower-case letters, digits and hyphens')
    .option('--aggregate <name...>', 'only the events of these, such as `run case`')
    .option('--from-now', 'begin with new events, not at the start of the log')
    .option(...CREDENTIALS_OPTION)
    .action(async (name: string, options: SubscriberOptions) => (await subscribers()).add(name, options));
  group
    .command('list')
    .description('list the subscribers')
    .option(...CREDENTIALS_OPTION)
    .action(async (options: StackOptions) => (await subscribers()).list(options));
  group
    .command('remove')
    .description("delete a subscriber's credentials; its place in the log is kept")
    .argument('<name>')
    .option(...CREDENTIALS_OPTION)
    .action(async (name: string, options: StackOptions) => (await subscribers()).remove(name, options));
}

function stackCommand(program: Command, name: string): Command {
  return program
    .command(name)
    .option('--data <dir>', "where Suture keeps its data (default: `data` in SUTURE_HOME, or in a clone's .suture)")
    .option('--port <n>', 'the HTTP port, or 0 for any free one (default: 7420)', parsePort);
}

function parsePort(value: string): string {
  if (/^\d+$/.test(value) && Number(value) <= 65_535) return value;
  throw new InvalidArgumentError('Give a number from 0 to 65535.');
}
