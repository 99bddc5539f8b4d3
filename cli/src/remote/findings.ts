import { DAY_MS, noSuchFinding, Refusal, refuse } from '#domain';
import { allNodes, type Client } from './client.js';
import type { FilterOptions } from './filter-options.js';
import { enumValue, filterFrom } from './filter.js';
import {
  type BacklogFindingFragment as Finding,
  DismissFindingsDocument,
  type FindingFieldsFragment,
  type FindingFilter,
  type FindingLineFragment as FindingLine,
  FindingLinesDocument,
  FindingsDocument,
  type RefusalFieldsFragment,
  RestoreFindingsDocument,
  RunFindingsDocument,
} from './operations.generated.js';
import { type Columns, type FormatOptions, printDetails, printRows, word, yesOrNo } from './output.js';

const NONE = 'No findings are listed. `suture coverage list` shows what has been scanned.';

export const RUN_FINDING_COLUMNS: Columns<FindingFieldsFragment> = {
  ID: ({ id }) => id,
  SEVERITY: ({ severity }) => word(severity),
  KIND: ({ kind }) => word(kind),
  RULE: ({ rule }) => rule,
  PACKAGE: packageOf,
  OUTCOME: ({ outcome }) => word(outcome),
  WHERE: ({ file, line }) => `${file}:${line}`,
};

const COLUMNS: Columns<FindingLine> = {
  ID: ({ id }) => id,
  SEVERITY: ({ severity }) => word(severity),
  EXPLOITED: exploitationOf,
  RULE: ({ rule }) => rule,
  PACKAGE: packageOf,
  STATUS: ({ status, outcome }) => word(status === 'OPEN' ? outcome : status),
  DUE: dueOf,
  REPOSITORY: ({ repository, branch }) => `${repository.name}@${branch}`,
  WHERE: ({ file, line }) => `${file}:${line}`,
};

const DETAILS: Columns<Finding> = {
  Finding: ({ id, title }) => `${title} (${id})`,
  Rule: ({ rule, aliases, cwes }) => [rule, ...aliases, ...cwes].join(', '),
  Severity: ({ severity }) => word(severity),
  Exploited: exploitationOf,
  Where: ({ repository, branch, file, line }) => `${repository.name}@${branch} ${file}:${line}`,
  Package: (finding) => packageOf(finding) + (finding.usage ? ` (${word(finding.usage)})` : ''),
  Through: ({ paths }) => paths.map((path) => path.join(' > ')).join('\n') || '-',
  'Fixed in': ({ fixedImage, fixedIn }) => fixedImage ?? fixedIn ?? '-',
  Status: statusOf,
  Tracked: ({ tracked }) => yesOrNo(tracked),
  Opened: ({ openedAt }) => dayOf(openedAt),
  Due: dueOf,
  Fix: ({ outcome, reason }) => [word(outcome), reason].filter(Boolean).join(': '),
  'Waits for': ({ blockedBy }) => blockedBy.map(({ name }) => name).join(', ') || '-',
  Ticket: ({ ticket }) => (ticket ? `${ticket.key} ${ticket.url}` : '-'),
  Teams: ({ teams }) => teams.map(({ name }) => name).join(', ') || '-',
  Remediation: ({ remediationId }) => remediationId,
  Scanners: ({ scanners }) => scanners.join(', '),
  Advice: ({ guidance, url }) => [guidance, url].filter(Boolean).join('\n') || '-',
};

export async function list(
  client: Client,
  options: FormatOptions & FilterOptions & { run?: string; limit?: number },
): Promise<void> {
  if (options.run !== undefined) {
    const rows = (await findingsOfRun(client, options.run)).slice(0, options.limit);
    return printRows(rows, RUN_FINDING_COLUMNS, options, 'That run lists no findings.');
  }
  const filter = await filterFrom(client, options);
  const find = options.format === 'json' ? findFindings : findLines;
  printRows(await find(client, filter, options.limit), COLUMNS, options, NONE);
}

export async function show(client: Client, id: string, options: FormatOptions): Promise<void> {
  const [finding] = await findFindings(client, { ids: [id] });
  if (!finding) throw noSuchFinding(id);
  printDetails(finding, DETAILS, options);
}

export async function dismiss(
  client: Client,
  ids: string[],
  options: FormatOptions & { reason: string; until: string; notAffected?: string },
): Promise<void> {
  const { reason, until, notAffected } = options;
  const variables = {
    ids,
    reason,
    expiresAt: expiryOf(until),
    notAffected: notAffected === undefined ? undefined : enumValue(notAffected),
  };
  printChanged((await client.request(DismissFindingsDocument, variables)).dismissFindings, options);
}

export async function restore(client: Client, ids: string[], options: FormatOptions): Promise<void> {
  printChanged((await client.request(RestoreFindingsDocument, { ids })).restoreFindings, options);
}

export function findFindings(client: Client, filter: FindingFilter, limit?: number): Promise<Finding[]> {
  return allNodes(async (page) => (await client.request(FindingsDocument, { filter, ...page })).findings, limit);
}

function findLines(client: Client, filter: FindingFilter, limit?: number): Promise<FindingLine[]> {
  return allNodes(async (page) => (await client.request(FindingLinesDocument, { filter, ...page })).findings, limit);
}

export async function findingsOfRun(client: Client, id: string): Promise<FindingFieldsFragment[]> {
  const { run } = await client.request(RunFindingsDocument, { id });
  if (!run) throw refuse('NOT_FOUND', `There is no run ${id}.`);
  return run.findings;
}

export function exploitationOf({ kev, epss }: Pick<Finding, 'kev' | 'epss'>): string {
  return [kev && 'KEV', epss !== null && `EPSS ${(epss * 100).toFixed(1)}%`].filter(Boolean).join(', ') || '-';
}

export function dueOf({ dueAt, overdue }: Pick<Finding, 'dueAt' | 'overdue'>): string {
  return dueAt === null ? '-' : dayOf(dueAt) + (overdue ? ' overdue' : '');
}

function printChanged(result: { findings: Finding[] } | RefusalFieldsFragment, options: FormatOptions): void {
  if ('code' in result) throw new Refusal(result.code, result.message);
  printRows(result.findings, COLUMNS, options, NONE);
}

function expiryOf(until: string): string {
  const days = /^(\d{1,5})d$/.exec(until)?.[1];
  if (days) return new Date(Date.now() + Number(days) * DAY_MS).toISOString();
  // JavaScript takes February 30 for a day in March.
  if (new Date(until).toJSON()?.startsWith(`${until}T`)) return new Date(until).toISOString();
  throw refuse('INVALID_INPUT', '--until must be a date, as YYYY-MM-DD, or a number of days, as 30d.');
}

function statusOf({ status, dismissal, exclusion, closedAs, closedAt }: Finding): string {
  if (closedAs && closedAt) return `closed on ${dayOf(closedAt)}: ${word(closedAs)}`;
  if (status !== 'DISMISSED' || !dismissal) return [word(status), exclusion].filter(Boolean).join(': ');
  return `dismissed by ${dismissal.by} until ${dayOf(dismissal.expiresAt)}: ${dismissal.reason}`;
}

function packageOf({ package: affected }: Pick<FindingLine, 'package'>): string {
  return affected ? `${affected.name}@${affected.version}` : '-';
}

function dayOf(time: string): string {
  return time.slice(0, 'YYYY-MM-DD'.length);
}
