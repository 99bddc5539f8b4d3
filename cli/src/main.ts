import { readFileSync } from 'node:fs';
import { styleText } from 'node:util';
import { Command, CommanderError } from 'commander';
import { messageOf } from '#domain';
import { asRunner } from '../../services/runner/src/command.js';
import { addCompletionCommands } from './completion/commands.js';
import { addDeployCommands } from './deploy/commands.js';
import { addGithubCommands } from './github/commands.js';
import { addLocalCommands } from './local/commands.js';
import { INSTALL_DIR, localConnection } from './places.js';
import { addRemoteCommands } from './remote/commands.js';
import { addStackCommands } from './stack/commands.js';

const program = new Command('suture')
  .description('Turns a vulnerability into a verified fix.')
  .version((JSON.parse(readFileSync(`${INSTALL_DIR}/package.json`, 'utf8')) as { version: string }).version)
  .showHelpAfterError('(add --help to see the options)')
  .exitOverride();
addLocalCommands(program.commandsGroup('In a folder:'));
addStackCommands(program.commandsGroup('Run Suture:'));
asRunner(program.command('runner'), () => localConnection()?.url);
addDeployCommands(program);
addGithubCommands(program);
addRemoteCommands(program.commandsGroup('With a running install:'));
addCompletionCommands(program.commandsGroup('In a shell:'));

// As with `suture scan | head`: the reader has all that it wants.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    process.stderr.write(`${styleText('red', 'suture:', { stream: process.stderr })} ${messageOf(error)}\n`);
    process.exitCode = 2;
  }
}
