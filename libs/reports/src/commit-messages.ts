import type { ReportedFinding, RunResult } from '#domain';
import { printable, shorten } from './printable.js';
import { claimedFindings, count, numeral, shortCommit, subjectOf } from './wording.js';

const MAX_LISTED = 100;
const MAX_NAME_LENGTH = 200;
/**
 * What starts a mention, a reference, an address, a trailer or an order to skip CI. An `@` is no mention after a
 * letter, a digit or the opening backtick.
 */
const LIVE = /[`#!*]|(?<=[^a-z\d])@|(?<=gh)-(?=\d)|:(?=[ /])|\[(?=[^\]]*(?:skip|ci))/gi;

interface Conventions {
  readonly prefix: string;
  readonly signOff: { readonly name: string; readonly email: string } | undefined;
  /** A whole line, written as it is. */
  readonly trailer: string;
}

export function renderCommitMessage({ result, ...conventions }: Conventions & { readonly result: RunResult }): string {
  const claimed = claimedFindings(result);
  const upgrades = result.fix?.upgrades.map(
    ({ name, from, to }) => `${quoted(name)} from ${quoted(from)} to ${quoted(to)}`,
  );
  const body = [...list('Upgrades', upgrades ?? []), ...list('Findings', claimed.map(findingLine))];
  return message(summaryOf(claimed), body, conventions);
}

/** It quotes no comment, as those are anyone's words. */
export function renderRevisionMessage(conventions: Conventions): string {
  return message('Revise the fix as its review asks', [], conventions);
}

export function renderRevertMessage({ commit, ...conventions }: Conventions & { readonly commit: string }): string {
  return message(`Revert the fix ${shortCommit(commit)}`, [`This reverts commit ${commit}.`], conventions);
}

function summaryOf(claimed: readonly ReportedFinding[]): string {
  if (claimed.length === 0) return 'Fix a reported fault';
  const kinds = new Set(claimed.map(({ kind }) => kind));
  const places = {
    dependency: 'dependencies',
    code: 'code',
    infrastructure: 'infrastructure',
    container: 'base images',
  };
  const place = kinds.size === 1 && claimed[0] ? ` in ${places[claimed[0].kind]}` : '';
  return `Fix ${count(claimed.length, 'vulnerability', 'vulnerabilities')}${place}`;
}

function findingLine(finding: ReportedFinding): string {
  const place = subjectOf(finding) || `${finding.file}:${finding.line}`;
  return `${quoted(finding.rule)} in ${quoted(place)}`;
}

function list(title: string, items: readonly string[]): string[] {
  const distinct = [...new Set(items)];
  const rest = distinct.length > MAX_LISTED ? [`and ${numeral(distinct.length - MAX_LISTED)} more`] : [];
  return items.length > 0 ? [[`${title}:`, ...distinct.slice(0, MAX_LISTED), ...rest].join('\n- ')] : [];
}

/** A commit message has no escapes, so what a forge would act on is percent-encoded. */
function quoted(untrusted: string): string {
  const name = shorten(printable(untrusted), MAX_NAME_LENGTH);
  return `\`${name.replaceAll(LIVE, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`)}\``;
}

function message(subject: string, body: readonly string[], { prefix, signOff, trailer }: Conventions): string {
  const signature = signOff ? [printable(`Signed-off-by: ${signOff.name} <${signOff.email}>`)] : [];
  return `${[printable(`${prefix} ${subject}`), ...body, [trailer, ...signature].join('\n')].join('\n\n')}\n`;
}
