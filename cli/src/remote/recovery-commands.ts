import { type Command, InvalidArgumentError, Option } from 'commander';
import { PROBE_KINDS, WINDOW_CHECK_STATUSES, WINDOW_STATES } from '#domain';
import { count } from './backlog-commands.js';
import { group, leaf } from './command-tree.js';

export function addRecoveryCommands(program: Command): void {
  addWindowCommands(group(program, 'windows', 'watch a fix after its merge, and record what happens to it'));
  addProbeCommands(group(program, 'probes', 'have Suture check recovery windows by itself'));
}

function addWindowCommands(parent: Command): void {
  const windows = (): Promise<typeof import('./windows.js')> => import('./windows.js');
  leaf(parent, 'list', 'list recovery windows, newest first', windows, 'list')
    .option('--repo <id-or-name>', "only that repository's")
    .option('--case <id>', "only that case's")
    .addOption(new Option('--state <state>', 'only those').choices(WINDOW_STATES))
    .option('--limit <n>', 'how many', count, 100);
  leaf(parent, 'show <id>', "show a window, its record and its probes' timelines", windows, 'show');
  leaf(parent, 'readings <id>', "list the readings of a window's probes, newest first", windows, 'readings').option(
    '--limit <n>',
    'how many',
    count,
    100,
  );
  leaf(parent, 'open', 'open a window for a deployment made elsewhere, or watch a case again', windows, 'open')
    .requiredOption('--case <id>', 'the case that it is for')
    .option('--digest <digest>', "what was deployed; by default, that of the case's last window")
    .option('--hours <n>', 'from 1 to 336', count)
    .option('--pointer <link>', 'where the deployment can be seen');
  leaf(parent, 'check <id> <name>', 'record a check of your own', windows, 'check')
    .addOption(new Option('--status <status>', 'what it found').choices(WINDOW_CHECK_STATUSES).makeOptionMandatory())
    .option('--pointer <link>', 'where the evidence is; a pass needs one')
    .option('--summary <text>', 'what you saw');
  leaf(parent, 'deployed', 'record that a commit was deployed, as from a pipeline', windows, 'deployed')
    .requiredOption('--repo <id-or-name>', 'whose commit it is')
    .requiredOption('--commit <id>', 'its whole id')
    .option('--environment <name>', 'by default, production')
    .option('--service <name>', 'by default, all that the repository holds')
    .option('--pointer <link>', 'where the deployment can be seen');
  leaf(parent, 'confirm <id>', "vouch that a window's fix is deployed", windows, 'confirm').option(
    '--pointer <link>',
    'where the deployment can be seen',
  );
  leaf(parent, 'rollback <id>', 'record a rollback that was made; nothing is pushed', windows, 'rollback')
    .requiredOption('--digest <digest>', 'what is in the environment now')
    .requiredOption('--reason <text>', 'why')
    .option('--pointer <link>', 'where the revert is');
  leaf(parent, 'receipt <id>', "print the signed receipt of a window's rollback", windows, 'receipt', ['json']);
}

function addProbeCommands(parent: Command): void {
  const probes = (): Promise<typeof import('./probes.js')> => import('./probes.js');
  leaf(parent, 'list', 'list the probes', probes, 'list');
  choosing(leaf(parent, 'add <name>', 'add a probe', probes, 'add'))
    .addOption(new Option('--kind <kind>', 'what it asks').choices(PROBE_KINDS).makeOptionMandatory())
    .requiredOption('--url <url>', 'what to get, or where Prometheus is');
  choosing(leaf(parent, 'edit <probe>', "change a probe, and keep the rest; '' clears a value", probes, 'edit'))
    .option('--name <name>', 'rename it')
    .option('--url <url>', 'what to get, or where Prometheus is')
    .option('--no-authorization', 'send none from now on')
    .addOption(new Option('--all-repos', 'of every repository').conflicts('repo'));
  leaf(parent, 'test <probe>', 'read a probe now; exits 1 unless it passes', probes, 'test');
  leaf(parent, 'delete <probe>', 'delete a probe and its credential', probes, 'remove');
}

function choosing(command: Command): Command {
  return command
    .option('--authorization', 'send an Authorization header, read from SUTURE_PROBE_AUTHORIZATION or standard input')
    .option('--expected-status <code>', 'HTTP: by default, any from 200 to 299', numberOrNone)
    .option('--expected-text <text>', 'HTTP: what the answer has to contain')
    .option('--query <promql>', 'Prometheus: an instant query')
    .option('--at-least <number>', 'Prometheus: a series below this fails', numberOrNone)
    .option('--at-most <number>', 'Prometheus: a series above this fails', numberOrNone)
    .option('--interval-seconds <n>', 'between readings; by default, 60', numberOrNone)
    .option('--settle-seconds <n>', 'from a deployment until readings count; by default, 0', numberOrNone)
    .option('--repo <id-or-name...>', 'only for the cases of those repositories')
    .option('--environment <name>', 'only for the cases of that environment')
    .option('--service <name>', 'only for the cases of that service');
}

function numberOrNone(text: string): number | '' {
  if (text.trim() === '') return '';
  if (!Number.isFinite(Number(text))) throw new InvalidArgumentError('It must be a number.');
  return Number(text);
}
