import { type RecoveryWindow, refuse, unknownWindow, type WindowCheck } from '#domain';
import { accepted, allNodes, type Client } from './client.js';
import { enumValue } from './filter.js';
import {
  ConfirmDeploymentDocument,
  OpenWindowDocument,
  ProbeReadingsDocument,
  RecordDeploymentDocument,
  RecordRollbackDocument,
  RecordWindowCheckDocument,
  RollbackReceiptDocument,
  WindowDocument,
  WindowEntriesDocument,
  type WindowEntriesQuery,
  type WindowFieldsFragment,
  type WindowQuery,
  WindowsDocument,
} from './operations.generated.js';
import {
  type Columns,
  type FormatOptions,
  printDetails,
  printJson,
  printRow,
  printRows,
  table,
  word,
} from './output.js';
import { repositoryIdOf } from './repositories.js';

type Series = WindowQuery['probeSeries'][number];
type Pointed = FormatOptions & { readonly pointer?: string };

const MARKS = 40;
const LEGEND = '+ passed   x failed   ? inconclusive   - did not count   . no reading\n';

const COLUMNS: Columns<WindowFieldsFragment> = {
  ID: ({ id }) => id,
  CASE: ({ caseId }) => caseId,
  ENVIRONMENT: ({ environment }) => environment,
  STATE: ({ state }) => word(state),
  OUTCOME: ({ outcome }) => outcome && word(outcome),
  CLOSES: ({ closesAt }) => minuteOf(closesAt),
  RECORD: ({ summary }) => summary,
};

const DETAILS: Columns<WindowFieldsFragment> = {
  Window: ({ id, source }) => `${id}, opened by ${word(source)}`,
  Case: ({ caseId }) => caseId,
  Digest: ({ digest }) => digest,
  Where: ({ environment, service }) => (service ? `${service} in ${environment}` : environment),
  When: ({ opensAt, closesAt }) => `${minuteOf(opensAt)} to ${minuteOf(closesAt)}`,
  Deployed: ({ deployedAt }) => (deployedAt ? minuteOf(deployedAt) : 'not recorded'),
  State: ({ state, recovered }) => `${word(state)}, ${recovered ? 'recovered' : 'not shown to have recovered'}`,
  Record: ({ outcome, summary }) => (outcome ? `${word(outcome)}. ${summary}` : summary),
  Rollback: ({ rollback: made }) =>
    made ? `to ${made.digest}, by ${made.recordedBy}: ${made.reason} ${made.pointer ?? ''}` : 'none',
};

const ENTRY_COLUMNS: Columns<WindowEntriesQuery['windowEntries']['nodes'][number]> = {
  AT: ({ at }) => minuteOf(at),
  KIND: ({ kind }) => word(kind),
  NAME: ({ name }) => name,
  RESULT: ({ status }) => word(status),
  BY: ({ recordedBy }) => recordedBy,
  WHAT: ({ summary, pointer }) => [summary, pointer].filter(Boolean).join(' '),
};

export async function list(
  client: Client,
  options: FormatOptions & { repo?: string; case?: string; state?: RecoveryWindow['state']; limit: number },
): Promise<void> {
  const repositoryId = await repositoryIdOf(client, options.repo);
  const filter = { repositoryId, caseId: options.case, state: options.state && enumValue(options.state) };
  const rows = await allNodes(
    async (page) => (await client.request(WindowsDocument, { ...filter, ...page })).windows,
    options.limit,
  );
  printRows(rows, COLUMNS, options, 'No recovery windows are listed.');
}

export async function show(client: Client, id: string, options: FormatOptions): Promise<void> {
  const { window, probeSeries } = await client.request(WindowDocument, { id });
  if (!window) throw unknownWindow();
  const entries = await allNodes(
    async (page) => (await client.request(WindowEntriesDocument, { id, ...page })).windowEntries,
  );
  entries.reverse();
  if (options.format === 'json') return printJson({ ...window, entries, probeSeries });
  printDetails(window, DETAILS, options);
  if (entries.length > 0) process.stdout.write(`\n${table(entries, ENTRY_COLUMNS)}`);
  const columns: Columns<Series> = {
    PROBE: (it) => it.probeName,
    TIMELINE: (it) => stripOf(it, window),
    VALUES: rangeOf,
  };
  if (probeSeries.length > 0) process.stdout.write(`\n${table(probeSeries, columns)}${LEGEND}`);
}

export async function readings(client: Client, id: string, options: FormatOptions & { limit: number }): Promise<void> {
  const rows = await allNodes(
    async (page) => (await client.request(ProbeReadingsDocument, { id, ...page })).probeReadings,
    options.limit,
  );
  const columns: Columns<(typeof rows)[number]> = {
    AT: ({ at }) => `${at.slice(0, 19)}Z`,
    PROBE: ({ probeName }) => probeName,
    RESULT: ({ status, counts }) => `${word(status)}${counts ? '' : ' (not counted)'}`,
    VALUE: ({ value }) => value,
    WHY: ({ summary }) => summary,
  };
  printRows(rows, columns, options, 'No probe was read in such a window.');
}

export async function open(
  client: Client,
  options: Pointed & { case: string; digest?: string; hours?: number },
): Promise<void> {
  const { case: caseId, digest, hours, pointer } = options;
  const { openWindow } = await client.request(OpenWindowDocument, { input: { caseId, digest, hours, pointer } });
  printRow(accepted(openWindow), COLUMNS, options);
}

export async function check(
  client: Client,
  windowId: string,
  name: string,
  options: Pointed & { status: WindowCheck['status']; summary?: string },
): Promise<void> {
  const input = {
    windowId,
    name,
    status: enumValue(options.status),
    summary: options.summary,
    pointer: options.pointer,
  };
  printRow(accepted((await client.request(RecordWindowCheckDocument, { input })).recordWindowCheck), COLUMNS, options);
}

export async function deployed(
  client: Client,
  options: Pointed & { repo: string; commit: string; environment?: string; service?: string },
): Promise<void> {
  const { repo, commit, environment, service, pointer } = options;
  const input = { repositoryId: await repositoryIdOf(client, repo), commit, environment, service, pointer };
  const { windows } = accepted((await client.request(RecordDeploymentDocument, { input })).recordDeployment);
  printRows(windows, COLUMNS, options, 'It is recorded. No window there is watching a fix that it contains.');
}

export async function confirm(client: Client, windowId: string, options: Pointed): Promise<void> {
  const input = { windowId, pointer: options.pointer };
  printRow(accepted((await client.request(ConfirmDeploymentDocument, { input })).confirmDeployment), COLUMNS, options);
}

export async function rollback(
  client: Client,
  windowId: string,
  options: Pointed & { digest: string; reason: string },
): Promise<void> {
  const input = { windowId, digest: options.digest, reason: options.reason, pointer: options.pointer };
  printRow(accepted((await client.request(RecordRollbackDocument, { input })).recordRollback), COLUMNS, options);
}

export async function receipt(client: Client, id: string): Promise<void> {
  const { window } = await client.request(RollbackReceiptDocument, { id });
  if (!window) throw unknownWindow();
  if (!window.rollbackReceipt) throw refuse('NOT_FOUND', 'This window has no receipt of a rollback.');
  process.stdout.write(`${window.rollbackReceipt.trimEnd()}\n`);
}

/** Each mark shows the worst of its part of the window. */
function stripOf({ spans }: Series, { opensAt, closesAt }: WindowFieldsFragment): string {
  const [fromMs, toMs] = [Date.parse(opensAt), Date.parse(closesAt)];
  const parts = Map.groupBy(spans, ({ startsAt }) =>
    Math.floor(((Date.parse(startsAt) - fromMs) * MARKS) / (toMs - fromMs)),
  );
  return Array.from({ length: MARKS }, (_, at) => {
    const all = parts.get(at) ?? [];
    const counted = all.filter((it) => it.passCount + it.failCount + it.inconclusiveCount > it.uncountedCount);
    if (counted.length === 0) return all.length > 0 ? '-' : '.';
    if (counted.some(({ failCount }) => failCount > 0)) return 'x';
    return counted.some(({ inconclusiveCount }) => inconclusiveCount > 0) ? '?' : '+';
  }).join('');
}

function rangeOf({ spans }: Series): string {
  const values = spans.flatMap(({ lowest, highest }) => [lowest, highest]).filter((value) => value !== null);
  return values.length > 0 ? `${Math.min(...values)} to ${Math.max(...values)}` : '';
}

function minuteOf(time: string): string {
  return `${time.slice(0, 16)}Z`;
}
