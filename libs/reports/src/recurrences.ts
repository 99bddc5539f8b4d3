import type { RecurrenceStatus } from '#domain';
import { bullet, code, leadIn, paragraphs, text } from './markdown.js';
import { count } from './wording.js';

const MAX_LISTED = 30;

export interface ToldRecurrence {
  readonly id: string;
  readonly caseId: string;
  readonly summary: string;
  readonly status: RecurrenceStatus;
}

const STANDINGS = {
  waiting: 'It waits for an administrator to confirm or dismiss it.',
  confirmed: 'An administrator confirmed it.',
  dismissed: 'An administrator dismissed it.',
};

/** The one comment of a pull request on which a guard has fired. It lists those that still do. */
export function renderRecurrenceComment(marker: string, firing: readonly ToldRecurrence[]): string {
  if (firing.length === 0) {
    return paragraphs(marker, leadIn('This pull request no longer brings back a fault that was fixed.'));
  }
  const standing = firing.filter(({ status }) => status !== 'dismissed').length;
  const lead = standing
    ? `This pull request brings back ${count(standing, 'fault')} that a merged fix removed.`
    : 'What the guards of merged fixes found here was dismissed.';
  const lines = firing
    .slice(0, MAX_LISTED)
    .map(({ id, caseId, summary, status }) =>
      bullet(`${text(summary)} (recurrence ${code(id)} of case ${code(caseId)}). ${STANDINGS[status]}`),
    );
  const more = firing.length > MAX_LISTED ? `And ${firing.length - MAX_LISTED} more.` : '';
  return paragraphs(marker, leadIn(lead), lines.join('\n'), more);
}
