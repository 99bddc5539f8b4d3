import { type Command, InvalidArgumentError, Option } from 'commander';
import { ACTION_APPROVAL_MINUTES, ACTION_STATUSES, ACTION_TIMEOUT_SECONDS, type GivenValue } from '#domain';
import { count } from './backlog-commands.js';
import { group, leaf } from './command-tree.js';
import type { ActionParameterInput } from './operations.generated.js';
import { wholeNumber } from './setting-options.js';

const runners = (): Promise<typeof import('./runners.js')> => import('./runners.js');
const catalog = (): Promise<typeof import('./catalog.js')> => import('./catalog.js');
const actions = (): Promise<typeof import('./actions.js')> => import('./actions.js');
const RUNNER = '--runner <id-or-name>';

export function addActionCommands(program: Command): void {
  const runner = group(program, 'runners', 'add and revoke the runners that carry out actions');
  leaf(runner, 'list', 'list the runners, with their last contact', runners, 'list');
  leaf(runner, 'add <name>', 'add a runner, and show once the token that it enrols with', runners, 'add');
  leaf(runner, 'renew <id-or-name>', 'make a new token, and void its credential and approvals', runners, 'renew');
  leaf(runner, 'revoke <id-or-name>', 'void its token, its credential and its approvals', runners, 'revoke');

  const action = group(program, 'actions', 'define, propose and approve commands for a runner');
  addCatalog(action);
  addActions(action);
}

function addCatalog(parent: Command): void {
  leaf(parent, 'catalog', 'list what can be proposed', catalog, 'list').option(RUNNER, "only that runner's");
  leaf(parent, 'define <name>', "add an entry to a runner's catalog, or replace it whole", catalog, 'define')
    .requiredOption(RUNNER, 'whose catalog')
    .requiredOption('--command <template>', "such as 'kubectl rollout restart deployment/{name}'; no shell reads it")
    .option('--param <parameter>', 'one for each placeholder: name, name=a,b, name=1..10 or name~pattern', parameter)
    .option('--description <text>', 'what it does and when to use it; the model chooses by this')
    .option('--platform <label>', 'such as kubernetes')
    .option(
      '--timeout-seconds <n>',
      `after which it is ended; by default, ${ACTION_TIMEOUT_SECONDS.usual}`,
      wholeNumber,
    )
    .option(
      '--approval-minutes <n>',
      `how long an approval waits for the runner; by default, ${ACTION_APPROVAL_MINUTES.usual}`,
      wholeNumber,
    )
    .option('--window-hours <n>', 'have its success open a recovery window of that length', wholeNumber)
    .option('--rollback <name>', 'the entry to propose, with the same values, if that window fails');
  leaf(parent, 'delete <name>', 'take an entry out of a catalog', catalog, 'remove').requiredOption(
    RUNNER,
    'whose catalog',
  );
}

function addActions(parent: Command): void {
  leaf(parent, 'list', 'list proposed and past actions, newest first', actions, 'list')
    .option('--case <id>', "only that case's")
    .option(RUNNER, "only that runner's")
    .addOption(new Option('--status <status>', 'only those that stand so').choices(ACTION_STATUSES))
    .option('--limit <n>', 'how many', count, 100);
  leaf(parent, 'show <id>', "show an action's exact command, and its result", actions, 'show').option(
    '--wait',
    'wait for an approved one to end, and exit 1 unless it succeeded',
  );
  leaf(parent, 'propose <name>', 'propose an entry on a case; nothing runs until it is approved', actions, 'propose')
    .requiredOption(RUNNER, 'whose entry')
    .requiredOption('--case <id>', 'the case that it is for')
    .option('--set <parameter=value>', 'one for each parameter', value)
    .option('--why <text>', 'for the approver');
  leaf(parent, 'suggest', 'have the model propose one', actions, 'suggest').requiredOption(
    '--case <id>',
    'the case that it is for',
  );
  leaf(parent, 'approve <id>', 'for administrators: let it run once', actions, 'approve')
    .requiredOption('--digest <digest>', 'that of the command and runner that you saw')
    .option('--wait', 'wait for it to end, and exit 1 unless it succeeded');
  leaf(parent, 'reject <id>', 'for administrators: turn it down', actions, 'reject').option('--reason <text>', 'why');
  leaf(parent, 'cancel <id>', 'withdraw one that has yet to start', actions, 'cancel');
  leaf(parent, 'settle <id>', 'record how one with an unknown result came out; nothing runs', actions, 'settle')
    .addOption(new Option('--as <result>', 'what you found').choices(['succeeded', 'failed']).makeOptionMandatory())
    .requiredOption('--note <text>', 'how you found out');
}

function parameter(text: string, before: readonly ActionParameterInput[] = []): ActionParameterInput[] {
  const [, name = '', sign, rest = ''] = /^([^=~]*)([=~])?(.*)$/s.exec(text) ?? [];
  if (sign && !rest) throw new InvalidArgumentError(`Give something after the ${sign}, or the name alone.`);
  const [, min, max] = /^(\d+)\.\.(\d+)$/.exec(rest) ?? [];
  const choices = min && max ? { min: wholeNumber(min), max: wholeNumber(max) } : { values: rest.split(/, */) };
  return [...before, { name, ...(sign === '~' ? { pattern: rest } : sign && choices) }];
}

function value(text: string, before: readonly GivenValue[] = []): GivenValue[] {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Give a parameter and its value, as in deployment=web.');
  return [...before, { name: text.slice(0, at), value: text.slice(at + 1) }];
}
