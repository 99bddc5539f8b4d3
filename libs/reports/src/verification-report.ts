import { type CheckResult, outcomeOfVerification, type RunResult, type Verification } from '#domain';
import { code, leadIn, MAX_BODY_BYTES, paragraphs, text } from './markdown.js';
import { findingEntries, noteEntry, upgradeEntry } from './result-sections.js';
import { fitSections, type Section } from './sections.js';
import { count, headline, series, shortCommit, worstFirst } from './wording.js';

const MARKS: Readonly<Record<string, string>> = { pass: '✅', fail: '❌', pending: '⏳', 'not-applicable': '➖' };

/** The verdict on a pull request that anyone may have written. `lead` is written as it is, before the rest. */
export function verificationReport(
  result: RunResult,
  verification: Verification,
  { lead, remedy }: { readonly lead: string; readonly remedy: string },
): { title: string; markdown: string } {
  const { head, target, checks, elsewhereCount } = verification;
  const title = headline(result);
  const basis = [
    `Checked ${text(shortCommit(head))} as merged onto ${code(target.branch)} at ${text(shortCommit(target.commit))}.`,
    elsewhereCount > 0 ? `The branch has ${count(elsewhereCount, 'other finding')}, which this is not about.` : '',
    'Nothing was changed.',
  ];
  const around = (sections: string): string =>
    paragraphs(
      lead,
      leadIn(title, standingOf(verification)),
      checks.map(lineOf).join('\n'),
      sections,
      `<sub>${basis.filter(Boolean).join(' ')}</sub>`,
    );
  const room = MAX_BODY_BYTES - Buffer.byteLength(around(' '));
  return { title, markdown: around(fitSections(sectionsOf(result, verification), room, remedy)) };
}

function standingOf(verification: Verification): string {
  const outcome = outcomeOfVerification(verification);
  if (outcome === 'passed') return 'Every check that applies passes.';
  if (outcome === 'pending') return 'Its CI has not finished, and this comment will say how that ends.';
  const missed = verification.checks.filter(({ status }) => status === 'fail' || status === 'did-not-run');
  return `Not passed: ${series(missed, ({ name }) => name)}.`;
}

function lineOf({ name, status, summary }: CheckResult): string {
  return `- ${MARKS[status] ?? '⚠️'} ${code(name)} **${status.replaceAll('-', ' ')}**: ${text(summary)}`;
}

function sectionsOf({ findings, notScanned }: RunResult, { introduced, upgrades }: Verification): Section[] {
  const byOutcome = Map.groupBy(worstFirst(findings), ({ outcome }) => outcome);
  return [
    { title: 'Cleared', entries: findingEntries(byOutcome.get('fixable') ?? [], null) },
    { title: 'Remaining', entries: findingEntries(byOutcome.get('could-not-fix') ?? [], null) },
    { title: 'Introduced', entries: findingEntries(worstFirst(introduced), null) },
    { title: 'Not scanned', entries: notScanned.map(noteEntry) },
    { title: 'What it upgrades', entries: upgrades.map(upgradeEntry), aside: true },
  ];
}
