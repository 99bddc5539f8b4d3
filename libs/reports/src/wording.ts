import {
  type FileNote,
  type AdvisoryAge,
  type Outcome,
  type Lines,
  type PackageVersion,
  type ReportedFinding,
  type RunResult,
  type ScannerUse,
  SEVERITIES,
  type Usage,
  type Verification,
  WHOLE_PROJECT,
} from '#domain';
import { webAddress } from './printable.js';

const SHORT_COMMIT_LENGTH = 7;
const MAX_IN_SERIES = 8;

/** In the order in which reports list them. */
export const OUTCOME_TITLES: ReadonlyMap<Outcome, string> = new Map([
  ['fixed', 'Fixed'],
  ['fixable', 'Fixable'],
  ['no-automatic-fix', 'No automatic fix'],
  ['could-not-fix', 'Could not fix'],
  ['ignored', 'Ignored'],
]);

/** One sentence on the whole result. It holds no untrusted text, and calls clean only what was scanned. */
export function headline(result: RunResult): string {
  const { findings, scanned, notScanned, failure } = result;
  const skipped = describeSkipped(notScanned);
  const gap = notScanned.length > 0 ? `, but ${skipped} could not be scanned` : '';
  if (result.verification) return `${clearanceOf(result, result.verification)}${gap}.`;
  if (findings.length > 0) return `${progressOf(result)}${gap}.`;
  if (failure !== null) return 'The scan could not be done.';
  if (scanned.length === 0) {
    return `Nothing was scanned: ${gap ? `Suture could not examine ${skipped}` : 'no file that Suture reads was in scope'}.`;
  }
  const files = count(scanned.length, 'file');
  return gap ? `The scan is incomplete: nothing was found in ${files}${gap}.` : `No known vulnerabilities in ${files}.`;
}

function describeSkipped(notScanned: readonly FileNote[]): string {
  const files = new Set(notScanned.map(({ file }) => file));
  return files.has(WHOLE_PROJECT) ? 'part of the project' : count(files.size, 'file');
}

function clearanceOf({ findings }: RunResult, { cleared, introduced }: Verification): string {
  const clears =
    findings.length > 0 ? `${numeral(cleared.length)} of ${count(findings.length, 'finding')}` : 'no finding';
  return `This pull request clears ${clears}${introduced.length > 0 ? ` and introduces ${numeral(introduced.length)}` : ''}`;
}

function progressOf({ findings, fix, failure }: RunResult): string {
  const considered = findings.length - amountOf('ignored', findings);
  const total = count(considered, 'finding');
  const share = (part: number): string => `${numeral(part)} of ${total}`;
  const fixed = amountOf('fixed', findings);
  if (fixed > 0)
    return `Fixed ${share(fixed)}${fixed < considered ? `, with ${numeral(considered - fixed)} remaining` : ''}`;
  if (fix?.publication?.reviewId) return `Suggested a fix for ${share(fix.claims.length)}`;
  if (fix) return `Verified a fix for ${share(fix.claims.length)} and did not apply it`;
  if (failure !== null) return `Found ${count(findings.length, 'finding')} and could not finish`;
  if (considered === 0) return `Found nothing but ${count(findings.length, 'ignored finding')}`;
  const fixable = amountOf('fixable', findings);
  if (fixable === 0 && amountOf('could-not-fix', findings) > 0)
    return `Found ${total} and could not fix ${considered === 1 ? 'it' : 'any'}`;
  if (considered === 1) return `Found ${total}, which ${fixable === 1 ? 'is fixable' : 'has no automatic fix'}`;
  return `Found ${total}, ${fixable === 0 ? 'none' : fixable === considered ? 'all' : numeral(fixable)} of them fixable`;
}

export function amountOf(wanted: Outcome, findings: readonly ReportedFinding[]): number {
  return findings.filter(({ outcome }) => outcome === wanted).length;
}

export function claimedFindings({ findings, fix }: RunResult): ReportedFinding[] {
  const claims = new Set(fix?.claims);
  return worstFirst(findings.filter(({ id }) => claims.has(id)));
}

export function describeScanners(scanners: readonly ScannerUse[]): string {
  const uses = scanners.map(({ name, fileCount, testsUsed }) => {
    const tests = testsUsed === null ? '' : `, ${count(testsUsed, 'test')} used`;
    return `${name} (${count(fileCount, 'file')}${tests})`;
  });
  return `${uses.length === 1 ? 'Scanner' : 'Scanners'}: ${uses.join(', ')}.`;
}

export function describeUsage({ turns, tokens, costUsd, estimated }: Usage): string {
  const total = tokens.input + tokens.cacheRead + tokens.cacheWrite + tokens.output;
  const cost = costUsd > 0 && costUsd < 0.01 ? costUsd.toPrecision(1) : costUsd.toFixed(2);
  return `Model: ${count(turns, 'turn')}, ${count(total, 'token')}, ${estimated ? 'about ' : ''}$${cost}.`;
}

export function describeAdvisories({ ecosystem, advisoryCount, newestRecordAtMs }: AdvisoryAge): string {
  const newest = new Date(newestRecordAtMs).toISOString().slice(0, 'YYYY-MM-DD'.length);
  return `${count(advisoryCount, `${ecosystem} advisory`, `${ecosystem} advisories`)}, the newest from ${newest}`;
}

/** What a fix would replace: the package or the base image. Empty for a finding on lines of a file. */
export function subjectOf(finding: ReportedFinding): string {
  if (finding.kind === 'container') return finding.image;
  return finding.package ? packageAt(finding.package) : '';
}

/** The vulnerable package, and the image that holds it. Empty for a finding on lines of a file. */
export function describeSubject(finding: ReportedFinding): string {
  if (!finding.package) return '';
  return `${packageAt(finding.package)}${finding.kind === 'container' ? ` in ${finding.image}` : ''}`;
}

export function packageAt({ name, version }: PackageVersion): string {
  return `${name}@${version}`;
}

/** What to do about a finding that remains, as sentences. */
export function adviceOn(finding: ReportedFinding): string[] {
  const fixedIn = finding.package && finding.fixedIn !== null ? `Fixed in ${finding.fixedIn}.` : '';
  const image =
    finding.kind === 'container' && finding.fixedImage !== null ? `A better base image is ${finding.fixedImage}.` : '';
  return [finding.reason ?? '', fixedIn, image, finding.guidance ?? ''].filter((sentence) => sentence !== '');
}

/** The scanner's guidance, where the fixing is left to a person. */
export function guidanceFor({ outcome, guidance = '', title }: ReportedFinding): string {
  return (outcome === 'no-automatic-fix' || outcome === 'could-not-fix') && guidance !== title ? guidance : '';
}

/** The databases whose records osv.dev shows, of those that cover Suture's ecosystems. A private export has its own ids. */
const ON_OSV = /^(?:CVE|GHSA|GO|GSD|MAL|OSV|PSF|PYSEC|RUSTSEC)-/;

/** Where the rule is described. */
export function addressOf({
  kind,
  rule,
  url,
}: {
  kind: string;
  rule: string;
  url?: string | null | undefined;
}): string | undefined {
  const isOnOsv = kind === 'dependency' && ON_OSV.test(rule);
  return webAddress(url ?? (isOnOsv ? `https://osv.dev/vulnerability/${encodeURIComponent(rule.toWellFormed())}` : ''));
}

export function linesOf(finding: ReportedFinding): Lines {
  const line = Math.max(finding.line, 1);
  return { line, endLine: finding.package ? line : Math.max(finding.endLine, line) };
}

export function describeLines({ line, endLine }: Lines): string {
  return line === endLine ? `line ${line}` : `lines ${line}–${endLine}`;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, SHORT_COMMIT_LENGTH);
}

export function worstFirst(findings: readonly ReportedFinding[]): ReportedFinding[] {
  return findings.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${numeral(amount)} ${amount === 1 ? one : many}`;
}

export function numeral(amount: number): string {
  // Intl would add tens of milliseconds to every scan.
  return String(amount).replaceAll(/\B(?=(\d{3})+$)/g, ',');
}

/** As "a, b and c", or "a, b and 7 more". */
export function series<Item>(items: readonly Item[], write: (item: Item) => string): string {
  const words = items.slice(0, MAX_IN_SERIES).map((item) => write(item));
  const last = items.length > MAX_IN_SERIES ? `${numeral(items.length - MAX_IN_SERIES)} more` : (words.pop() ?? '');
  return words.length > 0 ? `${words.join(', ')} and ${last}` : last;
}

/** For a line that names the file already, where the reason would name it again. */
export function reasonBeside({ file, reason }: FileNote): string {
  return reason.startsWith(`${file} `) ? `It${reason.slice(file.length)}` : reason;
}
