import {
  branchIdOf,
  type Brief,
  releaseLineOf,
  remediationIdOf,
  type ReportedFinding,
  type RunResult,
  SEVERITIES,
  type Upgrade,
} from '#domain';
import { type Check, CheckStatus, type RunRequest } from '#events';
import { bullet, code, link, paragraphs, text } from '../markdown.js';
import { webAddress } from '../printable.js';
import { changeEntries, findingEntries, nameOf, noteEntry } from '../result-sections.js';
import type { Entry } from '../sections.js';
import { claimedFindings, count, numeral, packageAt, series, shortCommit, subjectOf, worstFirst } from '../wording.js';
import { soleMove } from './title.js';

const MAX_CVES = 3;
const MAX_EXPOSURES = 8;
const STATUS_WORDS: Record<CheckStatus, string> = {
  [CheckStatus.PASS]: 'passed',
  [CheckStatus.FAIL]: 'failed',
  [CheckStatus.PENDING]: 'has not finished',
  [CheckStatus.DID_NOT_RUN]: 'did not run',
  [CheckStatus.UNSPECIFIED]: 'did not run',
  [CheckStatus.NOT_APPLICABLE]: 'had nothing to check',
};

export interface Ticket {
  readonly id: string;
  readonly url?: string;
}

export interface PullRequestFacts {
  readonly request: RunRequest;
  readonly result: RunResult;
  /** The verdict's, build and tests included. */
  readonly checks: readonly Check[];
  /** The first is the one that a title names. */
  readonly tickets?: readonly Ticket[];
  /** The agent's own account of each of its changes that the fix holds. */
  readonly accounts?: readonly string[];
  /** Set for the fix of a case. */
  readonly brief?: Brief;
}

export type Topic =
  'summary' | 'impact' | 'risk' | 'changes' | 'validation' | 'fixed' | 'not-fixed' | 'ticket' | 'rollback';

/** What there is to say on one topic. The lead says what the entries are, so a part can stand under any heading. */
export interface Part {
  readonly topic: Topic;
  readonly lead: string;
  readonly entries: readonly Entry[];
}

export function partsOf(facts: PullRequestFacts): Part[] {
  const { request, result, tickets = [], brief } = facts;
  const { fix } = result;
  const claimed = claimedFindings(result);
  const claims = new Set(fix?.claims);
  const left = worstFirst(askedFor(request, result.findings).filter(({ id }) => !claims.has(id)));
  const lists: Part[] = [
    { topic: 'impact', lead: 'Where it is used:', entries: exposureEntries(claimed) },
    { topic: 'risk', lead: 'Before you merge:', entries: riskEntries(result) },
    { topic: 'changes', lead: `It changes ${count(fix?.files.length ?? 0, 'file')}:`, entries: changesOf(facts) },
    validationOf(facts, isCodeFix(result) && !brief),
    {
      topic: 'fixed',
      lead: `A rescan no longer finds ${claimed.length === 1 ? 'this' : 'these'}:`,
      entries: findingEntries(
        claimed.map((it) => ({ ...it, outcome: 'fixed' })),
        fix,
        withCves,
      ),
    },
    {
      topic: 'not-fixed',
      lead: `**${vulnerabilities(left)}** ${left.length === 1 ? 'was' : 'were'} asked for and **not fixed**:`,
      entries: findingEntries(left.map(withReason), null, withCves),
    },
  ];
  const summary = brief?.report
    ? `Fixes a reported fault: ${text(brief.report.title)}`
    : summaryOf(claimed, result, left.length);
  return [
    { topic: 'summary', lead: summary, entries: brief ? briefEntries(brief) : [] },
    ...lists.filter(({ topic, entries }) => entries.length > 0 || topic === 'validation'),
    { topic: 'rollback', lead: 'To undo it, revert this pull request, which brings back what it fixed.', entries: [] },
    ...ticketParts(tickets),
  ];
}

export function isCodeFix(result: RunResult): boolean {
  return claimedFindings(result).every((finding) => finding.package === null);
}

/** Empty when every check that the run wanted has passed. */
export function draftNotice(facts: PullRequestFacts): string {
  const unmet = allChecks(facts).filter(
    ({ name, status }) => facts.request.wantedChecks.includes(name) && status !== CheckStatus.PASS,
  );
  if (unmet.length === 0) return '';
  const lead = '**This is a draft.** The fix passed the rescan, but not every check:';
  return paragraphs(lead, unmet.map((check) => bullet(checkLine(check))).join('\n')).replaceAll(/^/gm, '> ');
}

function askedFor(request: RunRequest, findings: readonly ReportedFinding[]): ReportedFinding[] {
  const [remediations, spared] = [new Set(request.remediationIds), new Set(request.sparedFindingIds)];
  const branchId = branchIdOf(request.repositoryId, request.branch);
  return findings.filter(
    (it) => it.outcome !== 'ignored' && !spared.has(it.id) && remediations.has(remediationIdOf(branchId, it)),
  );
}

function summaryOf(claimed: readonly ReportedFinding[], { fix }: RunResult, leftCount: number): string {
  const bySeverity = Map.groupBy(claimed, ({ severity }) => severity);
  const tally = SEVERITIES.flatMap((severity) => {
    const amount = bySeverity.get(severity)?.length;
    return amount ? `${numeral(amount)} ${severity === 'unknown' ? 'unrated' : severity}` : [];
  });
  const fixed = `**${vulnerabilities(claimed)}** (${tally.join(', ')})`;
  const rest = leftCount > 0 ? ` ${numeral(leftCount)} more ${leftCount === 1 ? 'is' : 'are'} not fixed.` : '';
  const move = soleMove(claimed, fix?.upgrades ?? []);
  if (move)
    return `Upgrades ${code(move.name)} from ${code(move.from)} to ${code(move.to)}, which fixes ${fixed}.${rest}`;
  const files = [...new Set(claimed.map(({ file }) => file))];
  return `Fixes ${fixed} in ${files.length > 2 ? count(files.length, 'file') : series(files, code)}.${rest}`;
}

function briefEntries({ rootCause, doneWhen, notInScope }: Brief): Entry[] {
  const lines = { 'Root cause': rootCause, 'Done when': doneWhen, 'Not in scope': notInScope.join(' ') };
  return Object.entries(lines).flatMap(([label, said]) => (said ? entry(`**${label}:** ${text(said)}`) : []));
}

function exposureEntries(claimed: readonly ReportedFinding[]): Entry[] {
  const lines = claimed.flatMap((finding) => {
    if (finding.kind === 'container') return `${code(finding.image)} is a base image of ${code(finding.file)}.`;
    if (finding.kind !== 'dependency') return [];
    const { direct, usage, paths } = finding;
    const parents = [...new Set(paths.flatMap((path) => path.slice(0, -1).slice(0, 1)))];
    const route = !direct && parents.length > 0 ? `, through ${series(parents, code)}` : '';
    return `${code(packageAt(finding.package))} is ${direct ? 'a direct' : 'an indirect'} ${usage} dependency${route}.`;
  });
  const distinct = [...new Set(lines)];
  return (distinct.length > MAX_EXPOSURES ? exposureTally(claimed) : distinct).map(entry);
}

function exposureTally(claimed: readonly ReportedFinding[]): string[] {
  const byUse = Map.groupBy(claimed, (finding) => {
    if (finding.kind === 'dependency') return `${finding.direct ? 'Direct' : 'Indirect'} ${finding.usage} dependencies`;
    return finding.kind === 'container' ? 'Base images' : '';
  });
  return [...byUse].flatMap(([use, findings]) =>
    use ? `${use}: ${series([...new Set(findings.map(subjectOf))], code)}.` : [],
  );
}

function riskEntries({ fix, warnings }: RunResult): Entry[] {
  const changed = new Set(fix?.files);
  const majors = (fix?.upgrades ?? [])
    .filter(crossesMajor)
    .map(({ name, from, to }) => `${code(name)} crosses a major version, from ${code(from)} to ${code(to)}.`);
  return [...[...new Set(majors)].map(entry), ...warnings.filter(({ file }) => changed.has(file)).map(noteEntry)];
}

function crossesMajor({ name, from, to }: Upgrade): boolean {
  const lineOf = (version: string): string | undefined =>
    name === 'base image' ? releaseLineOf(version) : /\d+/.exec(version)?.[0];
  return lineOf(from) !== lineOf(to);
}

function changesOf({ result, accounts = [] }: PullRequestFacts): Entry[] {
  const { fix } = result;
  if (!fix) return [];
  const inSource = Map.groupBy(
    claimedFindings(result).filter((finding) => finding.package === null),
    ({ file }) => file,
  );
  const sources = [...inSource].map(([file, findings]) => {
    const lines = [...new Set(findings.map(({ line }) => line))].sort((a, b) => a - b);
    return `${code(file)}, at ${lines.length === 1 ? 'line' : 'lines'} ${series(lines, String)}`;
  });
  return [
    ...changeEntries({ ...fix, files: fix.files.filter((file) => !inSource.has(file)) }),
    ...[...sources, ...accounts.map((account) => `In the agent's words: ${text(account)}`)].map(entry),
  ];
}

function validationOf(facts: PullRequestFacts, isBrief: boolean): Part {
  const checks = allChecks(facts).filter(
    ({ name, status }) => status !== CheckStatus.NOT_APPLICABLE || facts.request.wantedChecks.includes(name),
  );
  const basis = `Suture applied it to a clean checkout of ${text(shortCommit(facts.request.commit))}`;
  if (!isBrief) return { topic: 'validation', lead: `${basis}:`, entries: checks.map(checkLine).map(entry) };
  const byStatus = Map.groupBy(checks, ({ status }) => STATUS_WORDS[status]);
  const said = [...byStatus].map(([status, some]) => `${series(some, ({ name }) => code(name))} ${status}`);
  return { topic: 'validation', lead: `${basis}: ${said.join('; ')}.`, entries: [] };
}

type Outcome = Pick<Check, 'name' | 'status' | 'summary'>;

/** A check that was wanted and is missing did not run. */
function allChecks({ request, checks }: PullRequestFacts): Outcome[] {
  const missing = request.wantedChecks.filter((name) => !checks.some((check) => check.name === name));
  return [...checks, ...missing.map((name) => ({ name, status: CheckStatus.DID_NOT_RUN, summary: '' }))];
}

function checkLine({ name, status, summary }: Outcome): string {
  const outcome = status === CheckStatus.PASS ? STATUS_WORDS[status] : `**${STATUS_WORDS[status]}**`;
  return `${code(name)} ${outcome}. ${text(summary.replace(`The ${name} check did not run: `, ''))}`.trimEnd();
}

function withCves(finding: ReportedFinding): string {
  const cves = finding.aliases.filter((alias) => alias.startsWith('CVE-')).slice(0, MAX_CVES);
  return [nameOf(finding), ...cves.map((cve) => text(cve))].join(', ');
}

function withReason(finding: ReportedFinding): ReportedFinding {
  return { ...finding, reason: finding.reason ?? 'This run did not come to it.' };
}

function ticketParts(tickets: readonly Ticket[]): Part[] {
  const links = tickets.map(ticketLink);
  if (links.length > 1) return [{ topic: 'ticket', lead: 'Tracked in these tickets:', entries: links.map(entry) }];
  return links.map((only) => ({ topic: 'ticket', lead: `Tracked in ${only}.`, entries: [] }));
}

function ticketLink({ id, url }: Ticket): string {
  const address = webAddress(url);
  return address ? link(text(id), address) : text(id);
}

function vulnerabilities({ length }: readonly ReportedFinding[]): string {
  return count(length, 'vulnerability', 'vulnerabilities');
}

function entry(markdown: string): Entry {
  return { size: 1, write: () => markdown };
}
