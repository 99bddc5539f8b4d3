import { Goal, type RunRequest } from '#events';
import { leadIn, paragraphs } from './markdown.js';
import { type EndedRun, reportOn } from './run-report.js';
import { count, shortCommit } from './wording.js';

interface Marked {
  /** Written as it is, on the first line. */
  readonly marker: string;
}

const COMMANDS = `| Comment | What Suture does |
| --- | --- |
| \`@suture\` | Scans what this pull request changes, fixes what it can, rescans, and publishes the verified fix. |
| \`@suture scan\` | Changes nothing, and lists what a run would attempt. |
| \`@suture verify\` | Changes nothing, and says which findings this pull request clears, which remain, and which checks pass. |
| \`@suture undo\` | Reverts the latest fix that it pushed, as a new commit. |
| \`@suture help\` | Shows this list. |

Write the command as plain text in a new comment, outside quotes and code. It needs write access to the repository.`;

/** The one comment of a run: posted when it starts, and edited when it ends. */
export function renderStatusComment({
  marker,
  ended,
  ...run
}: Marked & Omit<EndedRun, 'ended'> & Partial<Pick<EndedRun, 'ended'>>): string {
  if (ended) return reportOn({ ...run, ended }, marker).markdown;
  return paragraphs(marker, leadIn(`Suture is ${workOf(run.request)}.`), 'The result will appear here.');
}

export function renderRefusalComment({
  marker,
  code,
  message,
}: Marked & { readonly code: string; readonly message: string }): string {
  return paragraphs(marker, leadIn('Suture did not start a run.', message), code === 'UNKNOWN_COMMAND' ? COMMANDS : '');
}

export function renderHelpComment({ marker }: Marked): string {
  return paragraphs(
    marker,
    leadIn('Suture finds and fixes the vulnerabilities that a pull request introduces.'),
    COMMANDS,
  );
}

export function renderWithdrawalComment({ marker, reason }: Marked & { readonly reason: string }): string {
  return paragraphs(marker, leadIn('Suture closed this pull request.', reason));
}

interface Replacement extends Marked {
  /** Where the changes that comments asked for ended, if there were any. */
  readonly formerHead?: string;
  /** The new title, if the description could not take the new text. */
  readonly unwrittenTitle?: string;
  readonly runId: string;
}

export function renderReplacementComment({ marker, formerHead, unwrittenTitle, runId }: Replacement): string {
  const notes = [
    formerHead &&
      `The changes that Suture made on request are not in it. They ended at ${formerHead}: ask for them again.`,
    unwrittenTitle &&
      `The description has been edited, so it is left as it was. The fix is now "${unwrittenTitle}", of run ${runId}.`,
  ];
  return paragraphs(marker, leadIn('Suture made this fix anew.', notes.filter(Boolean).join(' ')));
}

function workOf({ goal, commit, revertedCommit, revision, proposed }: RunRequest): string {
  if (proposed) return `verifying ${shortCommit(proposed.headCommit)}`;
  if (revision) return `working on ${count(revision.commentBlobs.length, 'comment')}`;
  if (goal === Goal.UNDO) return `reverting the fix ${shortCommit(revertedCommit)}`;
  return `${goal === Goal.FIX ? 'scanning and fixing' : 'scanning'} ${shortCommit(commit)}`;
}
