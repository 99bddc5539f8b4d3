import type { ReportedFinding, RunResult, Upgrade } from '#domain';
import { printable, shorten } from '../printable.js';
import { claimedFindings, count } from '../wording.js';

/** Gitea keeps 255 characters, and a draft's prefix takes five of them. */
const MAX_TITLE_LENGTH = 250;
const MAX_NAME_LENGTH = 100;
const MAX_VERSIONS_LENGTH = 45;
const MAX_TICKET_LENGTH = 30;
/** The one reference that a title is meant to make. */
const ISSUE = /^#\d{1,10}$/;
const READABLE_ID = /^[a-z][a-z\d]*(?:[-_/][a-z][a-z\d]*)*$/;
/**
 * A squashed merge makes the title a commit's subject. These start a reference, an address, a mention or an order to
 * skip CI; a package's scope is left as it is written.
 */
const LIVE = /[#!](?=\d)|gh-(?=\d)|:(?=\/\/)|(?<![\w/])@(?![\w.-]+\/)|\[(?=[^\]]*(?:skip|ci))/gi;

type Move = Omit<Upgrade, 'file'>;

/** It names what the fix does, which may be less than was asked for. */
export function titleOf(result: RunResult, ticketId?: string): string {
  const claimed = claimedFindings(result);
  const move = soleMove(claimed, result.fix?.upgrades ?? []);
  if (move) {
    const ticket = ticketId ? `${ISSUE.test(ticketId) ? ticketId : word(ticketId, MAX_TICKET_LENGTH)}: ` : '';
    return `[Suture] ${ticket}${upgradeOf(move)}`;
  }
  const [first] = claimed;
  if (claimed.length === 1 && first?.package === null) {
    return withPath(`[Suture] Fix ${word(ruleName(first), MAX_NAME_LENGTH)} in `, first.file, `(${first.line})`);
  }
  const amount = count(claimed.length, 'vulnerability', 'vulnerabilities');
  return withPath(`[Suture] Fix ${amount} in `, commonPath(claimed.map(({ file }) => file)));
}

/** For the fix of an incident or a ticket. */
export function titleOfReport(title: string): string {
  const lead = '[Suture] Fix: ';
  return lead + word(title, MAX_TITLE_LENGTH - lead.length);
}

/** A title that names an upgrade, with that package's versions as they now are. */
export function withVersionsOf(title: string, upgrades: readonly Upgrade[]): string {
  return title.replace(/Upgrade (\S+) from .+ to .+$/, (written, name: string) => {
    const move = joined(upgrades.filter((upgrade) => word(upgrade.name, MAX_NAME_LENGTH) === name));
    return move ? upgradeOf(move) : written;
  });
}

function upgradeOf(move: Move): string {
  const [from, to] = [move.from, move.to].map((versions) => word(versions, MAX_VERSIONS_LENGTH));
  return `Upgrade ${word(move.name, MAX_NAME_LENGTH)} from ${from} to ${to}`;
}

/** The upgrade that stands for findings which are all of one package or base image in one file. */
export function soleMove(claimed: readonly ReportedFinding[], upgrades: readonly Upgrade[]): Move | undefined {
  const [first] = claimed;
  if (!first?.package || claimed.some((it) => it.file !== first.file || subjectOf(it) !== subjectOf(first))) {
    return undefined;
  }
  const inFile = upgrades.filter(({ file }) => file === first.file);
  if (first.kind === 'container') return imageMove(inFile);
  const own = inFile.filter(({ name }) => name === first.package.name);
  // A package that is gone has no new version, so the parent that dropped it stands in.
  return joined(own.length > 0 ? own : inFile);
}

function subjectOf(finding: ReportedFinding): string | undefined {
  return finding.kind === 'container' ? `image ${splitImage(finding.image).name}` : finding.package?.name;
}

function imageMove(upgrades: readonly Move[]): Move | undefined {
  const tagged = upgrades.map((upgrade) => {
    const [from, to] = [splitImage(upgrade.from), splitImage(upgrade.to)];
    return from.name === to.name ? { name: from.name, from: from.version, to: to.version } : upgrade;
  });
  return joined(tagged);
}

function splitImage(image: string): { name: string; version: string } {
  const [, name = image, tag, digest] = /^(.*?)(?::([\w.-]+))?(?:@(.*))?$/s.exec(image) ?? [];
  return { name, version: tag ?? digest ?? 'latest' };
}

/** Several versions of one package as one move. */
function joined(moves: readonly Move[]): Move | undefined {
  const [first] = moves;
  if (!first || moves.some(({ name }) => name !== first.name)) return undefined;
  const all = (side: 'from' | 'to'): string => [...new Set(moves.map((move) => move[side]))].join(', ');
  return { name: first.name, from: all('from'), to: all('to') };
}

/** An id made of words is the name, without Semgrep's folders. A scanner whose ids are codes has the name as a title. */
function ruleName({ rule, title }: ReportedFinding): string {
  const id = rule.slice(rule.lastIndexOf('.') + 1);
  return READABLE_ID.test(id) ? id : title.replace(/\.$/, '') || rule;
}

function commonPath([first = '', ...others]: readonly string[]): string {
  const parts = first.split('/');
  const paths = others.map((other) => other.split('/'));
  const parting = parts.findIndex((part, depth) => paths.some((path) => path[depth] !== part));
  return (parting < 0 ? first : parts.slice(0, parting).join('/')) || '/';
}

/** A path that is too long keeps its end. */
function withPath(before: string, path: string, after = ''): string {
  const whole = word(path, Infinity);
  const room = MAX_TITLE_LENGTH - before.length - after.length;
  return before + (whole.length <= room ? whole : `…${whole.slice(1 - room).toWellFormed()}`) + after;
}

/** Untrusted text, for a title. */
export function word(untrusted: string, maxLength: number): string {
  return shorten(printable(untrusted).replaceAll(LIVE, '$&\u2060'), maxLength);
}
