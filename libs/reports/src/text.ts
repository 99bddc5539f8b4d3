import { styleText } from 'node:util';
import {
  DAY_MS,
  exitCodeOf,
  type FileNote,
  type Outcome,
  type ReportedFinding,
  type RunResult,
  SEVERITIES,
  type Severity,
  type VerifiedFix,
  WHOLE_PROJECT,
} from '#domain';
import { printable, shorten } from './printable.js';
import {
  amountOf,
  count,
  describeAdvisories,
  describeLines,
  describeScanners,
  describeUsage,
  guidanceFor,
  headline,
  linesOf,
  numeral,
  OUTCOME_TITLES,
  packageAt,
  reasonBeside,
  shortCommit,
  subjectOf,
  worstFirst,
} from './wording.js';

type Style = Parameters<typeof styleText>[0];
/** Also makes the text printable. */
type Paint = (style: Style, text: string) => string;

export interface TextOptions {
  /** By default, whether standard output is a terminal, subject to NO_COLOR and FORCE_COLOR. */
  readonly colour?: boolean;
  /** The age of the advisory data is measured from it. */
  readonly nowMs?: number;
}

const MAX_GUIDANCE_LENGTH = 600;
const SEVERITY_WIDTH = 'critical'.length;
const SEVERITY_STYLES: Record<Severity, Style> = {
  critical: ['bold', 'magenta'],
  high: 'red',
  medium: 'yellow',
  low: 'cyan',
  unknown: 'dim',
};
const OUTCOME_MARKS: Record<Outcome, readonly [Style, string]> = {
  fixed: ['green', '✔'],
  fixable: ['cyan', '○'],
  'no-automatic-fix': ['yellow', '■'],
  'could-not-fix': ['red', '✖'],
  ignored: ['dim', '–'],
};

/** The details come first and the verdict last, where the eye is when the output ends. */
export function renderText(result: RunResult, { colour, nowMs = Date.now() }: TextOptions = {}): string {
  const paint: Paint = (style, text) =>
    colour === false ? printable(text) : styleText(style, printable(text), { validateStream: !colour });
  const byFile = Map.groupBy(withoutFailure(result), ({ file }) => file);
  const blocks = [
    ...[...byFile].flatMap(([file, findings]) => [
      [paint(['bold', 'underline'], file)],
      ...bySubject(findings).map((group) => subjectLines(group, paint)),
    ]),
    result.fix ? fixLines(result.fix, paint) : [],
    (result.verification?.checks ?? []).map(
      ({ name, status, summary }) => `${paint('bold', `${name}: ${status}.`)} ${printable(summary)}`,
    ),
    noteLines('Not scanned', result.notScanned, paint),
    noteLines('Warnings', result.warnings, paint),
    summaryLines(result, nowMs, paint),
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? [`${lines.join('\n')}\n`] : [])).join('\n');
}

/** The summary gives the failure, so the findings that it stopped need not each repeat it. */
function withoutFailure({ findings, failure }: RunResult): ReportedFinding[] {
  return findings.map((finding) =>
    failure && finding.reason?.endsWith(failure) ? { ...finding, reason: null } : finding,
  );
}

/** Packages and images come worst first, and then the findings on lines, in the file's order. */
function bySubject(findings: readonly ReportedFinding[]): ReportedFinding[][] {
  const onPackages = worstFirst(findings.filter((finding) => finding.package));
  const onLines = worstFirst(findings.filter((finding) => !finding.package)).toSorted((a, b) => a.line - b.line);
  const keyOf = (finding: ReportedFinding): string => subjectOf(finding) || describeLines(linesOf(finding));
  return [...Map.groupBy([...onPackages, ...onLines], keyOf).values()];
}

function subjectLines(findings: readonly ReportedFinding[], paint: Paint): string[] {
  const [first] = findings;
  if (!first) return [];
  const [subject, ...facts] = factsOf(first);
  const sharingAdvice = Map.groupBy(
    findings,
    (finding) => `${finding.outcome} ${finding.reason} ${guidanceFor(finding)}`,
  );
  return [
    `  ${paint('bold', subject)}  ${paint('dim', facts.join(' · '))}`,
    ...[...sharingAdvice.values()].flatMap((group) => [
      ...group.map((finding) => findingLine(finding, paint)),
      ...group.slice(0, 1).flatMap((finding) => adviceLines(finding, paint)),
    ]),
  ];
}

/** What a finding is on, and then what else there is to know of that. */
function factsOf(finding: ReportedFinding): [string, ...string[]] {
  const lines = describeLines(linesOf(finding));
  if (!finding.package) return [lines, finding.kind];
  if (finding.kind === 'container') {
    return [
      finding.image,
      lines,
      'base image',
      ...(finding.fixedImage === null ? [] : [`better: ${finding.fixedImage}`]),
    ];
  }
  const { package: affected, paths, direct, usage } = finding;
  const parents = paths[0]?.slice(0, -1) ?? [];
  const origin = direct ? 'direct' : parents.length > 0 ? `via ${parents.join(' › ')}` : 'transitive';
  return [`${affected.name} ${affected.version}`, lines, ...(usage === 'development' ? ['development'] : []), origin];
}

function findingLine(finding: ReportedFinding, paint: Paint): string {
  const { outcome, severity, rule, title } = finding;
  const grade = paint(SEVERITY_STYLES[severity], severity) + ' '.repeat(SEVERITY_WIDTH - severity.length);
  const details = finding.package
    ? [
        ...(finding.kind === 'container' ? [packageAt(finding.package)] : []),
        ...(outcome !== 'fixed' && finding.fixedIn !== null ? [`fixed in ${finding.fixedIn}`] : []),
      ]
    : finding.cwes;
  const aside = details.length > 0 ? ` ${paint('dim', `(${details.join(', ')})`)}` : '';
  return `    ${paint(...OUTCOME_MARKS[outcome])} ${grade}  ${paint('dim', rule)}  ${printable(title)}${aside}`;
}

function adviceLines(finding: ReportedFinding, paint: Paint): string[] {
  const { outcome, reason } = finding;
  const guidance = guidanceFor(finding);
  return [
    ...(reason === null
      ? []
      : [`${paint(OUTCOME_MARKS[outcome][0], `${OUTCOME_TITLES.get(outcome)}:`)} ${printable(reason)}`]),
    ...(guidance === '' ? [] : [`${paint('dim', 'Guidance:')} ${shorten(printable(guidance), MAX_GUIDANCE_LENGTH)}`]),
  ].map((line) => `      ${line}`);
}

function fixLines({ upgrades, files, checks, publication }: VerifiedFix, paint: Paint): string[] {
  const manyLockfiles = new Set(upgrades.map(({ file }) => file)).size > 1;
  const verb = publication?.reviewId ? 'A review suggests changing' : publication ? 'Changed' : 'Would change';
  const changed = `${verb} ${files.join(', ')}`;
  const branch = publication?.commit ? ` on branch ${publication.branch} (${shortCommit(publication.commit)})` : '';
  return [
    `${paint(['bold', 'green'], 'Verified fix')}  ${paint('dim', `passed ${checks.join(', ')}`)}`,
    ...upgrades.map(({ file, name, from, to }) => {
      const where = manyLockfiles ? `  ${paint('dim', file)}` : '';
      return `  ${printable(`${name} ${from}`)} → ${paint('green', to)}${where}`;
    }),
    `  ${printable(changed + branch)}`,
  ];
}

function noteLines(title: string, notes: readonly FileNote[], paint: Paint): string[] {
  if (notes.length === 0) return [];
  return [
    paint(['bold', 'yellow'], title),
    ...notes.map(
      (note) =>
        `  ${note.file === WHOLE_PROJECT ? '' : `${paint('bold', note.file)}: `}${printable(reasonBeside(note))}`,
    ),
  ];
}

function summaryLines(result: RunResult, nowMs: number, paint: Paint): string[] {
  const { findings, scanned, notScanned, scanners, advisories, usage, failure } = result;
  const exitCode = exitCodeOf(result);
  const clean = exitCode === 0 && scanned.length > 0 && notScanned.length === 0;
  const severities = SEVERITIES.flatMap((severity) => {
    const amount = findings.filter((finding) => finding.severity === severity).length;
    return amount > 0 ? [paint(SEVERITY_STYLES[severity], `${numeral(amount)} ${severity}`)] : [];
  });
  const outcomes = [...OUTCOME_TITLES].flatMap(([outcome, title]) => {
    const amount = amountOf(outcome, findings);
    return amount > 0 ? [`${paint(...OUTCOME_MARKS[outcome])} ${numeral(amount)} ${title.toLowerCase()}`] : [];
  });
  const ages = advisories.map((age) => {
    const days = Math.floor((nowMs - age.newestRecordAtMs) / DAY_MS);
    return paint(
      'dim',
      `Matched against ${describeAdvisories(age)} (${days < 1 ? 'under a day' : count(days, 'day')} old).`,
    );
  });
  return [
    paint(['bold', clean ? 'green' : exitCode === 2 ? 'red' : 'yellow'], headline(result)),
    ...(failure === null ? [] : [`  ${paint('red', failure)}`]),
    ...(findings.length === 0 ? [] : [`  ${outcomes.join('   ')}`, `  ${severities.join(' · ')}`]),
    ...(scanners.length === 0 ? [] : [`  ${paint('dim', describeScanners(scanners))}`]),
    ...ages.map((age) => `  ${age}`),
    ...(usage ? [`  ${paint('dim', describeUsage(usage))}`] : []),
  ];
}
