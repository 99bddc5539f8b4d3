import { Command } from 'commander';
import { messageOf } from '#domain';
import { asRunner } from './command.js';

try {
  await asRunner(new Command('suture-runner')).parseAsync();
} catch (error) {
  process.stderr.write(`suture-runner: ${messageOf(error)}\n`);
  process.exitCode = 2;
}
