import { type Command, InvalidArgumentError, Option } from 'commander';
import { HOLDS, MAX_TEMPLATE_CHARACTERS } from '#domain';
import { commaSeparated, repeatable } from '../scanner-options.js';
import { group, leaf } from './command-tree.js';
import { addSettingOptions } from './setting-options.js';

export function addOrganisationCommands(program: Command): void {
  const settings = group(program, 'settings', "change the organisation's settings, and what repositories inherit");
  const organisation = (): Promise<typeof import('./organisation.js')> => import('./organisation.js');
  const holds = new Option('--holds <position>', 'open pull requests at once, hold them, or hold them whoever asks');
  const file = new Option('--template-file <path>', 'read the template from a file, or with - from standard input');
  const patterns = repeatable(commaSeparated);
  leaf(settings, 'show', "show the organisation's settings", organisation, 'show');
  leaf(settings, 'list', 'list them, one to a row', organisation, 'list');
  leaf(settings, 'set', 'change some of them, and keep the rest', organisation, 'set')
    .addOption(holds.choices(HOLDS))
    .option('--require-ticket', 'fix no finding that has no linked ticket')
    .option('--no-require-ticket', 'fix findings with or without one, as by default')
    .option('--self-approval', 'let someone approve a fix that they asked for, as by default')
    .option('--no-self-approval', 'forbid that; owners only')
    .option('--template <text>', `the structure of a description, in up to ${MAX_TEMPLATE_CHARACTERS} characters`)
    .addOption(file.conflicts('template'))
    .option('--footer', 'link each pull request to a page about its finding, as by default')
    .option('--no-footer', 'leave out the footer, and with it the history')
    .option('--history', "show the agent's conversation in each pull request")
    .option('--no-history', 'leave that out, as by default')
    .option('--due-days <severity=days>', 'when findings are due, as in critical=3,high=14', repeatable(dueDays))
    .option('--patterns <patterns>', "replace the patterns that turn repositories on, as in 'acme/*,!*-old'", patterns)
    .option('--remove-patterns <patterns>', 'take these out of them', patterns)
    .addHelpText('after', "\nAn empty value, as in --template '', clears a list or a text.");
  const files = (): Promise<typeof import('./settings-file.js')> => import('./settings-file.js');
  leaf(settings, 'export', 'write all settings as YAML, with no secret', files, 'write', ['yaml']).option(
    '--output <path>',
    'to that file',
  );
  leaf(settings, 'apply <file>', 'show how a YAML file, or - for standard input, differs, and apply it', files, 'apply')
    .option('--prune', 'in each section that the file has, delete or reset what it leaves out')
    .option('--yes', 'do not ask first')
    .addOption(new Option('--dry-run', 'only show the differences, and exit 3 if there are any').conflicts('yes'));
  const previews = (): Promise<typeof import('./template-preview.js')> => import('./template-preview.js');
  leaf(
    settings,
    'preview-template [file]',
    'show a sample fix under a template, or the one that is set',
    previews,
    'preview',
  ).option('--code', 'a code fix, in place of an upgrade');

  const defaults = settings.command('defaults').description('change what repositories inherit');
  leaf(defaults, 'show', 'show the defaults', organisation, 'showDefaults').alias('list');
  addSettingOptions(leaf(defaults, 'set', 'change some defaults, and keep the rest', organisation, 'setDefaults'));

  leaf(program, 'pause', 'have every write to a forge wait', organisation, 'pause');
  leaf(program, 'resume', 'let the writes that waited go out', organisation, 'resume');

  const trigger = group(program, 'triggers', "choose which comments on Suture's own pull requests start the agent");
  const triggers = (): Promise<typeof import('./comment-triggers.js')> => import('./comment-triggers.js');
  leaf(trigger, 'list', 'list the rules, oldest first', triggers, 'list');
  addRuleOptions(leaf(trigger, 'add', 'add a rule', triggers, 'add'));
  addRuleOptions(leaf(trigger, 'edit <id>', 'change what a rule matches', triggers, 'edit'));
  leaf(trigger, 'pause <id>', 'keep a rule, and have it match nothing', triggers, 'pause');
  leaf(trigger, 'resume <id>', 'have it match again', triggers, 'resume');
  leaf(trigger, 'delete <id>', 'delete a rule', triggers, 'remove');
}

function addRuleOptions(command: Command): void {
  const startsWith = new Option('--starts-with <keyword>', 'comments that begin with it, by people with write access');
  command
    .addOption(startsWith.conflicts(['contains', 'user']))
    .addOption(new Option('--contains <keyword>', 'comments that hold it, by the same').conflicts('user'))
    .option('--user <login>', 'every comment by that login, such as coderabbitai[bot]');
}

function dueDays(text: string): [severity: string, days: number][] {
  return text.split(',').map((pair) => {
    const [, severity, days] = /^\s*(critical|high|medium|low)=(\d{1,9})\s*$/i.exec(pair) ?? [];
    if (!severity) throw new InvalidArgumentError('Give critical, high, medium or low, then = and a whole number.');
    return [severity.toLowerCase(), Number(days)];
  });
}
