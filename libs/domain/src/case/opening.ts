import {
  type CaseEdited,
  CaseEditedSchema,
  type CaseOpened,
  CaseOpenedSchema,
  type CaseRepeated,
  CaseRepeatedSchema,
  create,
} from '#events';
import { type BacklogState, openFindings } from '../backlog-state.js';
import { type Refusal, refuse } from '../decider.js';
import { FINDING_KINDS, SEVERITIES, type Severity, severityNamed } from '../finding.js';
import { deriveId } from '../ids.js';
import { worseOf } from './policy.js';
import { type Case, CASE_ENDED, CASE_SOURCES, objectionToChanging } from './state.js';

export const MAX_CASE_TITLE_CHARACTERS = 300;
export const MAX_CASE_TEXT_CHARACTERS = 50_000;
/** Of an environment or a service. */
export const MAX_CASE_LABEL_CHARACTERS = 200;

const REMEMBERED_OCCURRENCES = 50;
const MAX_FINDINGS = 1000;

type Labels = Pick<Case, 'repositoryId' | 'branch' | 'environment' | 'service' | 'severity' | 'ticket'>;

/** What a case is opened from, or joined by. */
export type CaseReport = Pick<Case, 'source' | 'title' | 'severity'> &
  Partial<Labels & Pick<Case, 'textBlob' | 'url' | 'remediationId' | 'findingIds' | 'findingKind'>> & {
    /** A report with one that the case has had is the same report again. */
    readonly occurrence?: string;
    readonly unattended?: boolean;
  };

/** The cases of one subject follow one another, each opening once the one before has ended. */
export function caseIdOf(subject: string, generation: number): string {
  return deriveId('case', subject, generation);
}

/** Reports of one subject are repeats. A key counts within one repository, so that nobody joins a case out of their reach. */
export function subjectOf(report: CaseReport, key?: string): string {
  const { source, remediationId, repositoryId = '', title, ticket, environment = '', service = '' } = report;
  if (remediationId) return remediationId;
  const named = key || (source === 'ticket' ? ticket : undefined);
  return JSON.stringify([source, repositoryId, ...(named ? [named] : [title, environment, service])]).toLowerCase();
}

/** Undefined if the remediation has no open finding. */
export function reportOfFindings(backlog: BacklogState, remediationId: string): CaseReport | undefined {
  const findings = openFindings(backlog).filter((it) => it.remediationId === remediationId);
  const [worst] = findings.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  if (!worst) return undefined;
  const { rule, file, line, severity, kind, package: used } = worst;
  const title = used ? `${rule} in ${used.name} ${used.version} (${file})` : `${rule} at ${file}:${line}`;
  return {
    source: 'finding',
    repositoryId: backlog.repositoryId,
    branch: backlog.branch,
    title: title.slice(0, MAX_CASE_TITLE_CHARACTERS).toWellFormed(),
    severity,
    remediationId,
    findingIds: findings.map(({ findingId }) => findingId),
    findingKind: kind,
  };
}

export function opened(caseId: string, report: CaseReport, atMs: number): CaseOpened {
  const findingIds = (report.findingIds ?? []).slice(0, MAX_FINDINGS);
  return create(CaseOpenedSchema, { ...report, caseId, findingIds, atMs });
}

export function join(state: Case, report: CaseReport, atMs: number): CaseRepeated[] | Refusal {
  const { occurrence = '' } = report;
  // An advisory's severity can also fall.
  const severity = state.source === 'finding' ? report.severity : worseOf(state.severity, report.severity);
  const findingIds = [...new Set(report.findingIds).difference(new Set(state.findingIds))].slice(
    0,
    MAX_FINDINGS - state.findingIds.length,
  );
  const isNews = severity !== state.severity || findingIds.length > 0;
  // The alert that goes on firing is no reason for another case, nor to undo a person's choice of severity.
  if (state.occurrences.includes(occurrence)) return [];
  if (state.merge && findingIds.length > 0)
    return refuse(CASE_ENDED, 'The fix that was merged is not for these findings.');
  return (
    objectionToChanging(state) ??
    (occurrence || isNews ? [create(CaseRepeatedSchema, { severity, findingIds, occurrence, atMs })] : [])
  );
}

export function edit(state: Case, change: Partial<Labels>): CaseEdited[] | Refusal {
  const names = ['repositoryId', 'branch', 'environment', 'service', 'severity', 'ticket'] as const;
  const changed = names.filter((name) => (change[name] ?? state[name]) !== state[name]);
  if (changed.length === 0) return [];
  const moves = changed.includes('repositoryId') || changed.includes('branch');
  if (state.source === 'finding' && (moves || changed.includes('severity') || changed.includes('ticket'))) {
    return refuse('INVALID_INPUT', "A finding's case has its findings' repository, branch, severity and tickets.");
  }
  if (moves && (state.scoping ?? state.build)) {
    return refuse('CASE_BUSY', 'This case is being scoped, or has been built, so it cannot move.');
  }
  return [create(CaseEditedSchema, Object.fromEntries(changed.map((name) => [name, change[name]])))];
}

export function caseOpenedBy(event: CaseOpened): Case {
  const { repositoryId, branch, title, textBlob, url, ticket, environment, service, remediationId, findingIds } = event;
  return {
    repositoryId,
    branch,
    title,
    textBlob,
    url,
    ticket,
    environment,
    service,
    remediationId,
    findingIds,
    id: event.caseId,
    revision: 1,
    source: CASE_SOURCES.find((each) => each === event.source) ?? 'incident',
    severity: severityNamed(event.severity),
    findingKind: FINDING_KINDS.find((each) => each === event.findingKind),
    openedUnattended: event.unattended,
    openedAtMs: event.atMs,
    repeatCount: 0,
    lastReportedAtMs: event.atMs,
    occurrences: event.occurrence ? [event.occurrence] : [],
    recorded: [],
    rejections: [],
  };
}

export function afterRepeat(state: Case, { severity, findingIds, occurrence, atMs }: CaseRepeated): Partial<Case> {
  return {
    severity: severityNamed(severity),
    findingIds: [...state.findingIds, ...findingIds],
    repeatCount: state.repeatCount + 1,
    lastReportedAtMs: atMs,
    occurrences: [...state.occurrences, ...(occurrence ? [occurrence] : [])].slice(-REMEMBERED_OCCURRENCES),
  };
}

export function afterEdit(state: Case, event: CaseEdited): Partial<Case> {
  const { repositoryId = state.repositoryId, branch = state.branch } = event;
  const { environment = state.environment, service = state.service, ticket = state.ticket } = event;
  const severity: Severity = event.severity ? severityNamed(event.severity) : state.severity;
  // A brief is grounded in one repository's files.
  const moved = repositoryId !== state.repositoryId || branch !== state.branch;
  return {
    repositoryId,
    branch,
    environment,
    service,
    ticket,
    severity,
    ...(moved && { brief: undefined, setback: undefined }),
  };
}
