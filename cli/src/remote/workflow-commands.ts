import { type Command, Option } from 'commander';
import { FINDING_KINDS, FIRING_OUTCOMES, SEVERITIES, WORKFLOW_EVENTS } from '#domain';
import { count } from './backlog-commands.js';
import { group, leaf } from './command-tree.js';
import { amount } from './setting-options.js';
import { severalNames, someOf } from './filter-options.js';

export function addWorkflowCommands(program: Command): void {
  const parent = group(program, 'workflows', 'make tickets, fix and notify with no one present');
  const workflows = (): Promise<typeof import('./workflows.js')> => import('./workflows.js');
  const firings = (): Promise<typeof import('./firings.js')> => import('./firings.js');
  leaf(parent, 'list', 'list the workflows', workflows, 'list');
  leaf(parent, 'show <workflow>', 'show when it fires, for what, and its steps', workflows, 'show');
  defining(leaf(parent, 'add <name>', 'add a workflow, which is off until you turn it on', workflows, 'add'));
  defining(leaf(parent, 'edit <workflow>', 'change a workflow, and keep the rest', workflows, 'edit'))
    .option('--name <name>', 'rename it')
    .option('--no-schedule', 'take its schedule away')
    .option('--no-separately', 'go back to one for each file')
    .option('--no-ticket', 'take that step away')
    .option('--no-fix', 'take that step away')
    .option('--no-notify', 'take that step away')
    .addHelpText('after', "\nAn empty value, as in --severity '', clears a list.");
  leaf(parent, 'preview <workflow>', "show what it would do with today's backlog", firings, 'preview');
  leaf(parent, 'on <workflow>', 'have it fire for what happens from now on', workflows, 'turnOn');
  leaf(parent, 'off <workflow>', 'stop it from firing', workflows, 'turnOff');
  leaf(parent, 'delete <workflow>', 'delete it, and keep its firings', workflows, 'remove');
  leaf(parent, 'firings [workflow]', 'list the times that workflows ran, newest first', firings, 'list')
    .addOption(new Option('--outcome <outcome>', 'only those').choices(FIRING_OUTCOMES))
    .option('--limit <n>', 'how many', count, 100);
  leaf(parent, 'firing <id>', 'show what each step of a firing did and left', firings, 'show');

  const spending = group(program, 'budget', 'see and limit what unattended work spends on a model in a day');
  const budget = (): Promise<typeof import('./budget.js')> => import('./budget.js');
  leaf(spending, 'show', "show a day's spending, and what it stopped", budget, 'show', undefined, { isDefault: true })
    .alias('list')
    .option('--day <date>', 'as 2027-01-31, in place of today');
  leaf(spending, 'set', 'set the limit', budget, 'set').argument('<dollars>', 'for a day; 0 allows none', amount);
}

function defining(command: Command): Command {
  const hold = new Option('--hold <choice>', 'whether its fixes wait for approval; implies --fix');
  return command
    .option('--when <list>', `any of ${WORKFLOW_EVENTS.join(', ')}, with commas between`, orNone(WORKFLOW_EVENTS))
    .option('--schedule <cron>', "take up the whole backlog at these times, as in '0 9 * * MON'")
    .option('--time-zone <name>', 'that of the schedule, if not UTC')
    .option('--repo <ids-or-names>', 'only in those repositories', severalNames)
    .option('--team <ids-or-names>', 'only findings that go to those teams', severalNames)
    .option('--severity <list>', `any of ${SEVERITIES.join(', ')}`, orNone(SEVERITIES))
    .option('--kind <list>', `any of ${FINDING_KINDS.join(', ')}`, orNone(FINDING_KINDS))
    .addOption(new Option('--kev [choice]', 'whether CISA lists it').choices(['yes', 'no', 'any']).preset('yes'))
    .option('--separately', 'make a ticket and a pull request for each remediation, not for each file')
    .option('--ticket [tracker]', 'make tickets, in that tracker or the default one')
    .option('--fix', 'ask for pull requests')
    .addOption(hold.choices(['yes', 'no', 'default']))
    .option('--notify <channels>', 'tell those channels', severalNames);
}

function orNone(words: readonly string[]): (given: string, earlier?: string[]) => string[] {
  const parse = (given: string, earlier?: string[]): string[] => (given === '' ? [] : someOf(words)(given, earlier));
  return Object.assign(parse, { words });
}
