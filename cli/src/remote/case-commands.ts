import { Argument, type Command, Option } from 'commander';
import {
  ALLOWANCES,
  BANDS,
  CASE_SOURCES,
  DEFAULT_CASE_SETTINGS,
  FIX_CLASSES,
  LEVELS,
  RECORDED_CHECKS,
  RECORDED_STATUSES,
  SEVERITIES,
} from '#domain';
import { count } from './backlog-commands.js';
import { group, leaf } from './command-tree.js';
import { someOf } from './filter-options.js';
import { pastTime } from './past-time.js';
import { wholeNumber } from './setting-options.js';

const cases = (): Promise<typeof import('./cases.js')> => import('./cases.js');
const decisions = (): Promise<typeof import('./case-decisions.js')> => import('./case-decisions.js');
const policy = (): Promise<typeof import('./case-policy.js')> => import('./case-policy.js');

export function addCaseCommands(program: Command): void {
  const parent = group(program, 'cases', 'take a finding or an incident to a proven, merged and watched fix');
  addReading(parent);
  addChanging(parent);
  addDeciding(parent);
  addPolicy(parent);
}

function addReading(parent: Command): void {
  filtering(leaf(parent, 'list', 'list cases by band, newest first', cases, 'list'))
    .option('--band <bands>', `any of ${BANDS.join(', ')}`, someOf(BANDS))
    .option('--refusals', 'only those that a rule stopped')
    .addOption(new Option('--failures', 'only those in which something went wrong').conflicts('refusals'))
    .option('--limit <n>', 'how many', count, 100);
  filtering(leaf(parent, 'bands', 'count the cases of each band, with their cost', cases, 'bands'));
  leaf(parent, 'show <id>', 'show a case with its checks', () => import('./case-details.js'), 'show')
    .option('--evidence', "also show each check's evidence")
    .option('--diff', 'also show the fix');
}

function addChanging(parent: Command): void {
  const ofWords = ['title', 'text', 'textFile', 'source', 'severity', 'ticket', 'url', 'key', 'repo', 'branch'];
  labelling(leaf(parent, 'open', 'open a case, or join the open one that this repeats', cases, 'open'))
    .addOption(new Option('--finding <id>', 'for that finding, and the others that its fix clears').conflicts(ofWords))
    .option('--title <text>', 'for an incident or a ticket: what is wrong')
    .option('--text <text>', 'what is known')
    .addOption(
      new Option('--text-file <path>', 'read that from a file, or with - from standard input').conflicts('text'),
    )
    .addOption(
      new Option('--source <source>', 'by default, ticket with --ticket, and otherwise incident').choices(
        CASE_SOURCES.filter((source) => source !== 'finding'),
      ),
    )
    .option('--url <link>', 'where it can be read')
    .option('--key <key>', 'reports with one key are repeats; by default, those with one title and place');
  labelling(leaf(parent, 'edit <id>', "say where a case belongs, and keep the rest; '' clears a value", cases, 'edit'));
  leaf(parent, 'scope <id>', 'have its brief written', cases, 'scope').option(
    '--no-wait',
    'return once it has started',
  );
  leaf(parent, 'build <id>', 'have its fix built and checked, in a pull request', cases, 'build')
    .option('--hold', 'have the fix wait for approval before it is pushed')
    .addOption(new Option('--open', 'push it although it would be held').conflicts('hold'))
    .option('--no-wait', 'return once it has started');
  leaf(parent, 'check <id>', 'record one of the three checks that people make', cases, 'check')
    .addArgument(new Argument('<name>').choices(RECORDED_CHECKS))
    .addOption(new Option('--status <status>', 'how it came out').choices(RECORDED_STATUSES).makeOptionMandatory())
    .option('--evidence <link>', 'where the evidence is; a pass needs one')
    .option('--note <text>', 'what you saw');
  leaf(parent, 'close <id>', 'end a case unresolved, and withdraw its pull request', cases, 'close').requiredOption(
    '--reason <text>',
    'why',
  );
}

function addDeciding(parent: Command): void {
  leaf(parent, 'widen <id>', 'let its next build touch more than its brief lists', decisions, 'widen')
    .option('--allow <kinds>', `any of ${ALLOWANCES.join(', ')}`, someOf(ALLOWANCES))
    .option('--file <paths...>', 'further files, from the root of the repository');
  leaf(parent, 'approve <id>', 'check its fix again, and merge it', decisions, 'approve')
    .option('--digest <digest>', 'that of the fix which you looked at, from `suture cases show`')
    .option('--no-wait', 'return once it has started');
  leaf(parent, 'verify <id>', 'check a pushed correction, and do not merge it', decisions, 'verify').option(
    '--no-wait',
    'return once it has started',
  );
  leaf(parent, 'reject <id>', 'close its pull request, and keep the case', decisions, 'reject').option(
    '--reason <text>',
    'why; the next brief and build are given it',
  );
  leaf(parent, 'receipt <id>', 'print the signed receipt of its merge', decisions, 'receipt');
}

function addPolicy(parent: Command): void {
  const first = DEFAULT_CASE_SETTINGS;
  const severity = (flags: string, what: string): Option => new Option(flags, what).choices(SEVERITIES);
  leaf(parent, 'policy', 'show the policy, after changing what is given', policy, 'configure')
    .option('--auto-open', 'have findings open cases')
    .option('--no-auto-open', 'open them by hand, as by default')
    .option('--auto-scope', 'have cases get their briefs')
    .option('--no-auto-scope', 'scope them by hand, as by default')
    .option('--auto-build', 'have cases with a brief built')
    .option('--no-auto-build', 'build them by hand, as by default')
    .option('--max-opening <n>', `opened unattended and not yet built; by default, ${first.maxOpening}`, wholeNumber)
    .option('--max-scoping <n>', `scoped unattended at once; by default, ${first.maxScoping}`, wholeNumber)
    .option('--max-building <n>', `built unattended at once; by default, ${first.maxBuilding}`, wholeNumber)
    .addOption(
      severity('--minimum-severity <severity>', `the least that opens a case; by default, ${first.minimumSeverity}`),
    )
    .addOption(severity('--floor <severity>', `the least that is built; by default, ${first.floor}`))
    .option('--build-minutes <n>', `how long a build may take; by default, ${first.buildMinutes}`, wholeNumber)
    .option('--briefs-a-day <n>', `written by a model; by default, ${first.briefsADay}`, wholeNumber)
    .option('--auto-merges-a-day <n>', `with no approval; by default, ${first.autoMergesADay}`, wholeNumber)
    .option('--window-hours <n>', `how long a recovery window lasts; by default, ${first.windowHours}`, wholeNumber);
  leaf(parent, 'narrow <repo>', "make a repository's policy stricter, and keep the rest", policy, 'narrow')
    .addOption(severity('--floor <severity>', "at or above the organisation's"))
    .option('--cap-percent <n>', 'its share of the daily budget', wholeNumber)
    .option('--watch-only', 'open its cases, and build none')
    .option('--no-watch-only', 'build them again')
    .option('--reset', "go back to the organisation's policy for what is not given");
  leaf(parent, 'classes', 'list the classes of fix, with their levels and records', policy, 'classes');
  leaf(parent, 'level', 'say how far a class of fix goes by itself', policy, 'level')
    .addArgument(new Argument('<class>').choices(FIX_CLASSES))
    .addArgument(new Argument('<level>').choices(LEVELS));
  leaf(
    parent,
    'auto-remediation',
    'for owners: let classes at auto merge alone, or return them to build',
    policy,
    'press',
  ).addArgument(new Argument('<position>').choices(['on', 'off']));
}

function filtering(command: Command): Command {
  return command
    .option('--repo <id-or-name>', "only that repository's")
    .option('--environment <name>', 'only those in that environment')
    .option('--service <name>', "only that service's")
    .addOption(new Option('--source <source>', 'only those opened from that').choices(CASE_SOURCES))
    .option(
      '--since <date>',
      'opened from the start of that day in UTC, or a time, or days ago, as 30d',
      pastTime('start'),
    )
    .option('--until <date>', 'opened before the end of that day, or a time', pastTime('end'));
}

function labelling(command: Command): Command {
  return command
    .option('--repo <id-or-name>', 'where the fault is')
    .option('--branch <name>', 'a tracked branch, in place of the default')
    .option('--environment <name>', 'such as production')
    .option('--service <name>', 'the one that is affected')
    .addOption(new Option('--severity <severity>', 'by default, high').choices(SEVERITIES))
    .option('--ticket <key>', 'its ticket');
}
