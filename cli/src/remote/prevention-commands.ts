import { type Command, Option } from 'commander';
import { INSTRUCTION_FILES, LESSON_STATUSES, RECURRENCE_STATUSES } from '#domain';
import { count } from './backlog-commands.js';
import { group, leaf } from './command-tree.js';

export function addPreventionCommands(program: Command): void {
  const lesson = group(program, 'lessons', 'review what merged fixes teach, and pass it on to agents');
  const lessons = (): Promise<typeof import('./lessons.js')> => import('./lessons.js');
  narrowing(leaf(lesson, 'list', 'list lessons, newest first', lessons, 'list'), LESSON_STATUSES);
  leaf(lesson, 'show <id>', 'show a lesson whole', lessons, 'show');
  leaf(lesson, 'accept <id>', 'make a lesson, with any edits, a memory of its repository', lessons, 'accept')
    .option('--title <text>', 'in place of its own')
    .option('--description <text>', 'in place of its own')
    .option('--content <text>', 'in place of its own')
    .option('--persistent', 'give it to agents whole');
  leaf(lesson, 'discard <id>', 'turn a lesson down', lessons, 'discard');
  leaf(
    lesson,
    'propose',
    "open a pull request that puts accepted lessons into the repository's instructions",
    lessons,
    'propose',
  )
    .requiredOption('--repo <id-or-name>', 'whose lessons')
    .option('--lesson <id...>', 'only those')
    .addOption(new Option('--file <name>', 'where they go').choices(INSTRUCTION_FILES));

  const parent = group(program, 'recurrences', "see where a merged fix's guard fired, and decide on it");
  const recurrences = (): Promise<typeof import('./recurrences.js')> => import('./recurrences.js');
  narrowing(leaf(parent, 'list', 'list recurrences, newest first', recurrences, 'list'), RECURRENCE_STATUSES);
  leaf(parent, 'confirm <id>', 'agree that the fault is back', recurrences, 'confirm').option(
    '--reason <text>',
    'a note',
  );
  leaf(parent, 'dismiss <id>', 'say why it is no recurrence', recurrences, 'dismiss').requiredOption(
    '--reason <text>',
    'why',
  );
  leaf(parent, 'runs', 'list the last 100 runs of guards, with those that could not run', recurrences, 'runs').option(
    '--repo <id-or-name>',
    "only that repository's",
  );
}

function narrowing(command: Command, statuses: readonly string[]): void {
  command
    .option('--repo <id-or-name>', "only that repository's")
    .option('--case <id>', "only that case's")
    .addOption(new Option('--status <status>', 'only those').choices(statuses))
    .option('--limit <n>', 'how many', count, 100);
}
