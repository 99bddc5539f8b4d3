import { Argument, type Command, Option } from 'commander';
import { MEMORY_LIMITS, RUN_STATUSES } from '#domain';
import { addActionCommands } from './action-commands.js';
import { addBacklogCommands } from './backlog-commands.js';
import { addCaseCommands } from './case-commands.js';
import { group, leaf } from './command-tree.js';
import { addFixCommands } from './fix-commands.js';
import { addFeedCommands } from './feeds-commands.js';
import { addHistoryCommands } from './history-commands.js';
import { addNotificationCommands } from './notification-commands.js';
import { addOrganisationCommands } from './organisation-commands.js';
import { pastTime } from './past-time.js';
import { addPeopleCommands } from './people-commands.js';
import { addPreventionCommands } from './prevention-commands.js';
import { addReceiptCommands } from './receipt-commands.js';
import { addRecoveryCommands } from './recovery-commands.js';
import { addReleaseCommands } from './release-commands.js';
import { addSettingOptions } from './setting-options.js';
import { addTicketCommands } from './ticket-commands.js';
import { addWorkflowCommands } from './workflow-commands.js';

export function addRemoteCommands(program: Command): void {
  const repo = group(program, 'repo', 'connect repositories and change their settings');
  const repositories = (): Promise<typeof import('./repositories.js')> => import('./repositories.js');
  leaf(repo, 'list', 'list the repositories: on, off and archived', repositories, 'list');
  addSettingOptions(
    leaf(repo, 'add <path-or-url>', 'connect a repository, turn it on and scan it', repositories, 'add'),
  );
  leaf(repo, 'discover', "list each forge's repositories now", () => import('./discovery.js'), 'discover');
  leaf(repo, 'scan <id-or-name>', 'scan a branch now', () => import('./runs.js'), 'scan')
    .option('--branch <name>', 'in place of the default branch')
    .option('--wait', 'wait for the run to end, and exit 1 unless it completed');
  leaf(repo, 'show <id-or-name>', "show a repository's settings", repositories, 'show');
  addSettingOptions(leaf(repo, 'set <id-or-name>', 'change some settings, and keep the rest', repositories, 'set'));
  leaf(
    repo,
    'off <name-or-pattern>',
    "turn off a repository, or all that fit a pattern such as '*-old'",
    repositories,
    'turnOff',
  );
  leaf(
    repo,
    'on <name-or-pattern>',
    "turn on one, or all that fit a pattern such as 'acme/*', now or later",
    repositories,
    'turnOn',
  );

  addOrganisationCommands(program);
  addPeopleCommands(program);
  addFeedCommands(program);

  const account = group(program, 'snyk', "connect the organisation's Snyk account");
  const snyk = (): Promise<typeof import('./snyk.js')> => import('./snyk.js');
  leaf(account, 'connect', 'check and store a token, read from SNYK_TOKEN or standard input', snyk, 'connect')
    .requiredOption('--organisation <id>', "the id in the organisation's settings in Snyk")
    .option('--api-url <url>', "your region's API, if it is not https://api.snyk.io")
    // Commander's own refusals would quote a token.
    .allowExcessArguments()
    .allowUnknownOption();
  leaf(account, 'show', 'show what is connected, and by whom', snyk, 'show');
  leaf(account, 'disconnect', 'delete the token', snyk, 'disconnect');

  const run = group(program, 'runs', 'list, show, repeat and cancel runs');
  const runs = (): Promise<typeof import('./runs.js')> => import('./runs.js');
  leaf(run, 'list', 'list runs, newest first', runs, 'list')
    .option('--repo <id-or-name>', "only that repository's")
    .addOption(new Option('--status <status>', 'only those that stand so').choices(RUN_STATUSES))
    .addOption(new Option('--goal <goal>', 'only those with that goal').choices(['scan', 'fix', 'undo', 'verify']))
    .option('--limit <n>', 'how many', Number, 100);
  leaf(run, 'show <id>', 'show what a run found, fixed and left', runs, 'show')
    .option('--events', 'also list its events')
    .option('--transcript', 'also show what its agent was told, said and did');
  leaf(run, 'cancel <id>', 'stop a run before it publishes', runs, 'cancel');

  const finding = group(program, 'findings', 'list, dismiss and fix findings');
  addBacklogCommands(program, finding);
  addFixCommands(program, { finding, run });
  addHistoryCommands(program, finding);

  addCaseCommands(program);
  addReceiptCommands(program);
  addReleaseCommands(program);
  addTicketCommands(program);
  addRecoveryCommands(program);
  addActionCommands(program);
  addPreventionCommands(program);
  addNotificationCommands(program);
  addWorkflowCommands(program);

  const memory = group(program, 'memories', 'manage the facts that agents carry between runs');
  const memories = (): Promise<typeof import('./memories.js')> => import('./memories.js');
  leaf(memory, 'list', 'list memories, oldest first', memories, 'list')
    .option('--repo <id-or-name>', "only that repository's")
    .addOption(new Option('--global', 'only the global ones').conflicts('repo'));
  leaf(memory, 'show <id>', 'show a memory whole', memories, 'show');
  leaf(memory, 'usage', 'show how many global memories there are, and may be', memories, 'usage').option(
    '--repo <id-or-name>',
    "that repository's instead",
  );
  addMemoryOptions(leaf(memory, 'add', 'add a memory, which is global unless --repo is given', memories, 'add'));
  addMemoryOptions(leaf(memory, 'edit <id>', 'change, promote or move a memory, and keep the rest', memories, 'edit'));
  leaf(memory, 'delete <id>', 'erase a memory for good', memories, 'remove');

  const health = group(program, 'health', 'see whether the services keep up, and test connections');
  const checks = (): Promise<typeof import('./health.js')> => import('./health.js');
  leaf(health, 'lag', 'list how far each service is behind', checks, 'lag');
  leaf(health, 'test', 'try a connection, and fail unless it works', checks, 'test')
    .addArgument(new Argument('<connection>').choices(['forges', 'model', 'registry', 'snyk']))
    .option('--ecosystem <name>', 'for a registry: npm, PyPI, Go or crates.io', 'npm')
    .option('--package <name>', 'for a registry: a package that it should have');

  leaf(
    program,
    'rebuild',
    'build the read models anew from the log, while queries go on',
    () => import('./rebuild.js'),
    'rebuild',
  ).option('--no-wait', 'return once it has begun');
  leaf(program, 'doctor', 'check the install, and name the remedy for each fault', checks, 'doctor');

  const statistics = group(program, 'statistics', 'see how fixing goes');
  leaf(statistics, 'show', 'show the time to fix, and the fix and merge rates', () => import('./statistics.js'), 'show')
    .option('--since <time>', 'from that day or time, and not for 30 days', pastTime('start'))
    .option('--repo <id-or-name>', "only that repository's");

  const log = group(program, 'events', 'read the log');
  leaf(log, 'tail', 'print the newest events, and each new one, a line for each', () => import('./events.js'), 'tail')
    .option('--last <n>', 'how many to begin with', Number, 10)
    .addOption(new Option('--after <sequence>', 'begin after it; 0 is the start').argParser(Number).conflicts('last'))
    .option('--aggregate <name>', 'only those of one kind of thing, such as run')
    .option('--type <name>', 'only those of one type, such as RunEnded')
    .option('--no-follow', 'stop at the end of the log');

  const park = group(program, 'parked', 'see and replay messages that kept failing');
  const parked = (): Promise<typeof import('./parked.js')> => import('./parked.js');
  leaf(park, 'list', 'list the parked messages', parked, 'list');
  leaf(park, 'replay <id>', 'have its service handle a message again', parked, 'replay');

  group(program, 'mcp', 'serve a coding agent by MCP, on standard input and output').action(async () =>
    (await import('./mcp.js')).serveMcp(),
  );
}

function addMemoryOptions(command: Command): void {
  const { title, description, content } = MEMORY_LIMITS.characters;
  const file = new Option('--content-file <path>', 'read the content from a file, or with - from standard input');
  command
    .option('--title <text>', `up to ${title} characters`)
    .option('--description <text>', `when it applies, in up to ${description} characters`)
    .option('--content <text>', `up to ${content} characters`)
    .addOption(file.conflicts('content'))
    .option('--repo <id-or-name>', 'for that repository alone')
    .addOption(new Option('--global', 'for every repository').conflicts('repo'))
    .option('--persistent', 'give it to agents whole, and check dependency fixes against it')
    .option('--no-persistent', 'show agents its title and description, and let them ask for the rest, as by default');
}
