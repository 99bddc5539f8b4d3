import { remains, type RunResult, type ScannerUse, type PublicationOutcome } from '#domain';
import { Goal, type RunRequest, RunStatus } from '#events';
import { code, codeBlock, leadIn, MAX_BODY_BYTES, paragraphs, text } from './markdown.js';
import { printable } from './printable.js';
import { sectionsOf } from './result-sections.js';
import { revisionReport } from './revision-report.js';
import { fitSections } from './sections.js';
import { verificationReport } from './verification-report.js';
import {
  amountOf,
  count,
  describeAdvisories,
  describeScanners,
  describeUsage,
  headline,
  numeral,
  series,
  shortCommit,
} from './wording.js';

export interface EndedRun {
  readonly request: RunRequest;
  readonly ended: { readonly status: RunStatus; readonly reason: string };
  readonly result?: RunResult;
  readonly publication?: PublicationOutcome;
}

/** What the comment and the check both say of a run. */
interface RunReport {
  /** One sentence of plain text. */
  readonly title: string;
  readonly markdown: string;
}

/** `lead` is written as it is, before the rest. */
export function reportOn(run: EndedRun, lead = ''): RunReport {
  const moved = refusalOf(run, 'BRANCH_MOVED');
  if (moved) {
    const [title = '', ...rest] = printable(moved.message).split(/(?<=\.) /);
    return { title, markdown: paragraphs(lead, leadIn(title, rest.join(' '))) };
  }
  const { request, result } = run;
  const remedy = `${showCommand(request)} lists them all.`;
  if (result?.verification) return verificationReport(result, result.verification, { lead, remedy });
  if (request.revision && result && run.ended.status !== RunStatus.CANCELLED) {
    const { title, details } = revisionReport(result);
    return { title, markdown: paragraphs(lead, leadIn(title), ...reasonsOf(run), details) };
  }
  const title = titleOf(run);
  const opening = paragraphs(
    lead,
    leadIn(title),
    ...reasonsOf(run),
    request.goal === Goal.UNDO ? undoAdvice(run) : nextStep(run),
  );
  if (!result || request.revision) return { title, markdown: opening };
  const around = (sections: string): string =>
    paragraphs(opening, sections, basisOf(request, result), countsOf(result));
  const room = MAX_BODY_BYTES - Buffer.byteLength(around(' '));
  return { title, markdown: around(fitSections(sectionsOf(result), room, remedy)) };
}

export function refusalOf({ publication }: EndedRun, wanted?: string): { message: string } | undefined {
  if (publication?.$typeName !== 'suture.publication.v1.PublicationRefused') return undefined;
  return wanted === undefined || publication.code === wanted ? publication : undefined;
}

export function showCommand({ runId }: RunRequest): string {
  return code(`suture runs show ${runId}`);
}

function titleOf({ request, ended, result, publication }: EndedRun): string {
  if (publication?.$typeName === 'suture.publication.v1.FixReverted') {
    return `Reverted the fix ${shortCommit(publication.revertedCommit)}.`;
  }
  if (ended.status === RunStatus.CANCELLED) {
    return `The ${request.goal === Goal.UNDO ? 'undo' : request.goal === Goal.SCAN ? 'scan' : 'run'} was cancelled.`;
  }
  if (request.goal === Goal.UNDO) return `Could not undo the fix ${shortCommit(request.revertedCommit)}.`;
  if (ended.status !== RunStatus.COMPLETED || !result) return 'The run failed.';
  const { findings, notScanned, failure, scanned, scanners } = result;
  if (findings.length > 0 || notScanned.length > 0 || failure !== null) return headline(result);
  return scanned.length > 0
    ? foundNothing(scanners)
    : 'Nothing was scanned: none of the changes is in the scope of any scanner.';
}

function foundNothing(scanners: readonly ScannerUse[]): string {
  const active = scanners.filter(({ fileCount }) => fileCount > 0);
  const names = series(active, ({ name }) => (name === 'Built-in' ? 'the built-in scanner' : printable(name)));
  return `${names.replace(/^the /, 'The ')} found nothing in the changes ${active.length === 1 ? 'it' : 'they'} scanned.`;
}

function reasonsOf(run: EndedRun): string[] {
  const reasons = [run.ended.reason, refusalOf(run)?.message ?? '', run.result?.failure ?? ''];
  return [...new Set(reasons)].map((reason) => text(reason));
}

/** A commit is left out of code, so that the forge links it. */
function undoAdvice(run: EndedRun): string {
  const { request, publication } = run;
  if (publication?.$typeName === 'suture.publication.v1.FixReverted') {
    return `Pushed ${text(shortCommit(publication.commit))} to ${code(publication.branch)}. What the fix had cleared is back.`;
  }
  if (!['FILES_CHANGED_SINCE', 'ADVISORY_MODE'].some((it) => refusalOf(run, it))) return '';
  return paragraphs('To revert it yourself:', codeBlock('sh', `git revert ${printable(request.revertedCommit)}\n`));
}

function nextStep({ request, result }: EndedRun): string {
  if (!result?.fix) {
    const worthFixing = request.goal === Goal.SCAN && result && amountOf('fixable', result.findings) > 0;
    return worthFixing ? 'Nothing was changed. Comment `@suture` to attempt what is fixable.' : '';
  }
  const { publication, checks } = result.fix;
  const passed = `passed the ${series(checks, (check) => text(check))} ${checks.length === 1 ? 'check' : 'checks'}`;
  if (publication?.commit && !publication.reviewId) {
    const where = `${text(shortCommit(publication.commit))} to ${code(publication.branch)}`;
    return `Pushed ${where} after it ${passed}. Comment \`@suture undo\` to revert it.`;
  }
  const fate = publication ? "is in Suture's review of this pull request" : 'was not published';
  return `The fix ${passed}, and ${fate}. ${text(request.destinationReason)}`.trim();
}

function basisOf({ commit }: RunRequest, { scanners, advisories, findings, fix, usage }: RunResult): string {
  const sentences = [
    scanners.length > 0 ? describeScanners(scanners) : '',
    advisories.length > 0 ? `Matched against ${advisories.map(describeAdvisories).join('; ')}.` : '',
    findings.length > 0
      ? `Line numbers refer to ${shortCommit(commit)}, the head before ${fix ? 'the' : 'any'} fix.`
      : '',
  ].flatMap((sentence) => text(sentence) || []);
  if (usage) sentences.push(describeUsage(usage));
  return sentences.length > 0 ? `<sub>${sentences.join(' ')}</sub>` : '';
}

function countsOf({ findings, attempts }: RunResult): string {
  return [
    `${numeral(amountOf('fixed', findings))} fixed`,
    `${numeral(findings.filter(remains).length)} remaining`,
    `${numeral(amountOf('ignored', findings))} ignored`,
    count(attempts, 'iteration'),
  ].join(' · ');
}
