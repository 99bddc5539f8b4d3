import { styleText } from 'node:util';
import { unknownCase } from '#domain';
import { printable } from '#reports';
import { ACTION_COLUMNS, actionsOn } from './actions.js';
import { placeOf, spelled, standingOf } from './cases.js';
import type { Client } from './client.js';
import { CaseDetailDocument, type CaseDetailQuery } from './operations.generated.js';
import {
  type Columns,
  dollars,
  type FormatOptions,
  printableLines,
  printDetails,
  printJson,
  table,
  word,
} from './output.js';

type Case = NonNullable<CaseDetailQuery['case']>;

/** What a case does not have is not shown. */
const DETAILS: Columns<Case> = {
  Case: ({ id, source, openedAt }) => `${id}, opened from ${word(source)} at ${openedAt.slice(0, 16)}Z`,
  Title: ({ title }) => title,
  Severity: ({ severity }) => word(severity),
  Repository: ({ repository, branch }) => repository && `${repository.name} (${branch})`,
  Where: placeOf,
  Link: ({ url }) => url,
  Ticket: ({ ticket }) => ticket,
  Findings: ({ findingIds }) => findingIds.join(' '),
  Repeats: ({ repeatCount }) => repeatCount,
  Report: ({ text }) => text,
  Band: ({ band, hold, setback }) =>
    [word(band), hold && word(hold.reason), setback && `${word(setback.kind)} ${setback.code}`]
      .filter(Boolean)
      .join(', '),
  Class: ({ fixClass }) => fixClass && word(fixClass),
  Cause: ({ brief }) => brief?.rootCause ?? null,
  'May touch': ({ brief }) =>
    brief && [...brief.files, brief.testFile ?? [], brief.allowances.map(word)].flat().join('\n'),
  Withheld: ({ brief }) => brief && brief.withheld.map(({ path, needs }) => `${path} (${word(needs)})`).join('\n'),
  'Done when': ({ brief }) => brief?.doneWhen ?? null,
  'Not in scope': ({ brief }) => brief && brief.notInScope.join('\n'),
  Build: ({ build }) => build && `asked for by ${build.requester}; attempts: ${build.attempts}`,
  Retried: ({ build }) => build?.retriedFor ?? null,
  Misses: ({ attempts }) =>
    attempts
      .flatMap(({ number, declined, objections }) =>
        [declined ?? objections].flat().map((it) => `attempt ${number}: ${it}`),
      )
      .join('\n'),
  Runs: ({ runIds }) => runIds.join(' '),
  'Pull request': ({ pullRequest: it }) => it && `${it.url || it.branch} at ${it.head.slice(0, 12)}, ${word(it.stage)}`,
  Digest: ({ digest }) => digest,
  Rejected: ({ rejections }) => rejections.map(({ by, reason }) => `by ${by}: ${reason}`).join('\n'),
  Merged: ({ merge }) => merge && `as ${merge.commit}, ${merge.approved ? `by ${merge.by}` : 'unapproved'}`,
  'No action': ({ missedAction }) => missedAction?.message ?? null,
  Cost: ({ costUsd }) => dollars(costUsd),
};

export async function show(
  client: Client,
  id: string,
  options: FormatOptions & { evidence?: boolean; diff?: boolean },
): Promise<void> {
  const { case: row } = await client.request(CaseDetailDocument, { id, withDiff: options.diff ?? false });
  if (!row) throw unknownCase();
  const recordedChecks = row.recordedChecks.map((check) => ({ ...check, name: word(check.name) }));
  const actions = await actionsOn(client, { caseId: id });
  if (options.format === 'json') return printJson({ ...spelled(row), recordedChecks, actions });

  printDetails(row, Object.fromEntries(Object.entries(DETAILS).filter(([, detail]) => detail(row))), options);
  const recorded = recordedChecks.map(({ name, status, by, note, evidence }) => {
    return { name, status, summary: [`Recorded by ${by}.`, note, evidence].filter(Boolean).join(' ') };
  });
  const checks = table([...row.checks, ...recorded], {
    CHECK: ({ name }) => name,
    RESULT: ({ status }) => word(status),
    WHY: ({ summary }) => summary,
  });
  process.stdout.write(`\n${checks}`);
  if (actions.length > 0) process.stdout.write(`\n${table(actions, ACTION_COLUMNS)}`);
  for (const { name, evidence } of options.evidence ? row.checks : []) {
    for (const { title, text, url } of evidence) printSection(`${name}: ${title} ${url ?? ''}`, text);
  }
  if (row.diff) printSection('The fix', row.diff);
  process.stdout.write(`\n${printable(standingOf(row))}\n`);
}

function printSection(title: string, text: string): void {
  process.stdout.write(
    `\n${styleText('bold', printable(title.trim()))}\n${printableLines(text.trimEnd()).join('\n')}\n`,
  );
}
