import { type Command, Option } from 'commander';
import { count } from './backlog-commands.js';
import { group, leaf } from './command-tree.js';
import { addFilterOptions } from './filter-options.js';

export function addFixCommands(program: Command, { finding, run }: { finding: Command; run: Command }): void {
  const fixes = (): Promise<typeof import('./fix-findings.js')> => import('./fix-findings.js');
  const fix = leaf(finding, 'fix <id...>', 'open a pull request that fixes findings or remediations', fixes, 'fix');
  waiting(holding(separating(fix)));
  waiting(holding(leaf(run, 'rerun <id>', 'repeat a run on the present head', fixes, 'rerun')));

  const batch = group(program, 'batches', 'preview, start and cancel bulk fixes');
  const batches = (): Promise<typeof import('./batches.js')> => import('./batches.js');
  leaf(batch, 'list', 'list bulk fixes, newest first', batches, 'list');
  holding(separating(addFilterOptions(leaf(batch, 'preview', 'show what a bulk fix would open', batches, 'preview'))));
  waiting(holding(leaf(batch, 'start <preview-id>', 'open the pull requests of a preview', batches, 'start')));
  leaf(batch, 'show <id>', 'show where each of its pull requests stands', batches, 'show');
  leaf(batch, 'cancel <id>', 'stop all of it that has not opened', batches, 'cancel');

  const own = group(program, 'pull-requests', "see Suture's own pull requests");
  leaf(own, 'list', 'list those that are open or under way', () => import('./pull-requests.js'), 'list')
    .option('--repo <id-or-name>', "only that repository's")
    .option('--all', 'also those that were merged, closed or never opened');

  const patch = group(program, 'fixes', 'see each patch that was made, and the verdict on it');
  leaf(patch, 'list', 'list fixes, newest first, refuted ones too', () => import('./fixes.js'), 'list')
    .option('--repo <id-or-name>', "only that repository's")
    .option('--limit <n>', 'how many', count, 100);

  const approval = group(program, 'approvals', 'approve or discard held fixes, merges and actions');
  const approvals = (): Promise<typeof import('./approvals.js')> => import('./approvals.js');
  leaf(approval, 'list', 'list those that wait', approvals, 'list')
    .option('--repo <id-or-name>', "only that repository's")
    .addOption(new Option('--kind <kind>', 'only those of this kind').choices(['hold', 'merge', 'action']))
    .option('--all', 'also those that wait no more');
  leaf(approval, 'show <id>', 'show what it would do, and its digest', approvals, 'show');
  waiting(leaf(approval, 'approve <id>', 'let it go ahead', approvals, 'approve')).requiredOption(
    '--digest <digest>',
    'that of what you looked at',
  );
  leaf(approval, 'discard <id>', 'turn it down, so that nothing is pushed or run', approvals, 'discard').option(
    '--reason <text>',
    'why',
  );
}

function holding(command: Command): Command {
  return command
    .addOption(new Option('--open', 'open it once it is verified, unless holds are binding').conflicts('hold'))
    .option('--hold', "wait for an administrator's approval");
}

function separating(command: Command): Command {
  return command.option('--separately', 'make a pull request for each remediation, not for each file');
}

function waiting(command: Command): Command {
  return command.option('--no-wait', 'return at once');
}
