import { setTimeout as sleep } from 'node:timers/promises';
import { styleText } from 'node:util';
import { BANDS, MAX_CASE_TEXT_CHARACTERS, refuse, unknownCase } from '#domain';
import { printable } from '#reports';
import { accepted, allNodes, type Client } from './client.js';
import { enumValue } from './filter.js';
import { holdIn, type HoldOptions } from './hold-options.js';
import {
  BuildCaseDocument,
  CaseBandsDocument,
  type CaseFieldsFragment,
  type CaseFilter,
  CaseRowDocument,
  CasesDocument,
  CloseCaseDocument,
  EditCaseDocument,
  type EditCaseInput,
  OpenCaseDocument,
  RecordCaseCheckDocument,
  ScopeCaseDocument,
} from './operations.generated.js';
import { type Columns, dollars, type FormatOptions, printJson, printRows, table, word } from './output.js';
import { withProgress } from './progress.js';
import { repositoryIdOf } from './repositories.js';
import { readText } from './text-file.js';

type Case = CaseFieldsFragment;
type Given<Name extends string> = FormatOptions & Readonly<Partial<Record<Name, string>>>;
type Filters = Given<'repo' | 'environment' | 'service' | 'source' | 'since' | 'until'>;
type Labels = Given<'repo' | 'branch' | 'environment' | 'service' | 'severity' | 'ticket'>;
export type Waiting = FormatOptions & { readonly wait: boolean };

const POLL_MS = 200;
const WORK: Partial<Record<Case['phase'], string>> = {
  SCOPING: 'Writing the brief',
  BUILDING: 'Building and checking the fix',
};

const COLUMNS: Columns<Case> = {
  ID: ({ id }) => id,
  SEVERITY: ({ severity }) => word(severity),
  REPOSITORY: ({ repository }) => repository?.name ?? '',
  WHERE: placeOf,
  STANDING: ({ setback, hold, phase }) => setback?.code ?? word(hold?.reason ?? phase),
  COST: ({ costUsd }) => dollars(costUsd),
  TITLE: ({ title }) => title,
};

export async function list(
  client: Client,
  options: Filters & { band?: string[]; refusals?: boolean; failures?: boolean; limit: number },
): Promise<void> {
  const filter: CaseFilter = {
    ...(await filterOf(client, options)),
    bands: options.band?.map(enumValue),
    setbackKind: options.refusals ? 'REFUSAL' : options.failures ? 'FAILURE' : undefined,
  };
  const rows = await allNodes(
    async (page) => (await client.request(CasesDocument, { filter, ...page })).cases,
    options.limit,
  );
  if (options.format === 'json' || rows.length === 0) {
    return printRows(rows.map(spelled), {}, options, 'No cases are listed. `suture cases open` opens one.');
  }
  const groups = BANDS.flatMap((band) => [
    ...Map.groupBy(
      rows.filter((row) => word(row.band) === band),
      ({ setback }) => `${band.replaceAll('-', ' ')}${setback ? `: ${word(setback.kind)}s` : ''}`,
    ),
  ]);
  process.stdout.write(groups.map(([title, own]) => `${styleText('bold', title)}\n${table(own, COLUMNS)}`).join('\n'));
}

export async function bands(client: Client, options: Filters): Promise<void> {
  const { caseBands } = await client.request(CaseBandsDocument, { filter: await filterOf(client, options) });
  const rows = caseBands.map((row) => ({ ...row, id: word(row.id) }));
  const columns: Columns<(typeof rows)[number]> = {
    BAND: ({ id }) => id,
    CASES: ({ count }) => count,
    REFUSALS: ({ refusalCount }) => refusalCount,
    FAILURES: ({ failureCount }) => failureCount,
    COST: ({ costUsd }) => dollars(costUsd),
  };
  printRows(rows, columns, options, '');
}

export async function open(
  client: Client,
  options: Labels & Given<'finding' | 'title' | 'text' | 'textFile' | 'source' | 'url' | 'key'>,
): Promise<void> {
  const { finding: findingId, title, textFile, source, url, key } = options;
  const limits = { name: 'text', characters: MAX_CASE_TEXT_CHARACTERS, bytes: MAX_CASE_TEXT_CHARACTERS * 4 };
  const text = textFile ? await readText(textFile, limits) : options.text;
  const what = { findingId, title, text, url, key, source: source ? enumValue(source) : undefined };
  const input = { ...what, ...(await labelsOf(client, options)) };
  printCase(accepted((await client.request(OpenCaseDocument, { input })).openCase), options);
}

export async function edit(client: Client, id: string, options: Labels): Promise<void> {
  const input = { id, ...(await labelsOf(client, options)) };
  printCase(accepted((await client.request(EditCaseDocument, { input })).editCase), options);
}

export async function scope(client: Client, id: string, options: Waiting): Promise<void> {
  const started = accepted((await client.request(ScopeCaseDocument, { id })).scopeCase);
  await follow(
    client,
    started,
    options,
    ({ phase }) => phase === 'SCOPING',
    ({ phase }) => phase === 'OPEN',
  );
}

export async function build(client: Client, id: string, options: Waiting & HoldOptions): Promise<void> {
  const started = accepted((await client.request(BuildCaseDocument, { id, hold: holdIn(options) })).buildCase);
  await follow(
    client,
    started,
    options,
    ({ band }) => band === 'IN_PROGRESS',
    () => true,
  );
}

export async function check(
  client: Client,
  id: string,
  name: string,
  options: Given<'evidence' | 'note'> & { status: string },
): Promise<void> {
  const { status, evidence, note } = options;
  const input = { id, name: enumValue(name), status: enumValue(status), evidence, note };
  printCase(accepted((await client.request(RecordCaseCheckDocument, { input })).recordCaseCheck), options);
}

export async function close(client: Client, id: string, options: FormatOptions & { reason: string }): Promise<void> {
  printCase(accepted((await client.request(CloseCaseDocument, { id, reason: options.reason })).closeCase), options);
}

export function printCase(row: Case, options: FormatOptions): void {
  if (options.format === 'json') return printJson(spelled(row));
  process.stdout.write(`${table([row], COLUMNS)}${printable(standingOf(row))}\n`);
}

/** A `reason` is free text elsewhere, so `printJson` leaves it as it is. */
export function spelled<Row extends Case>(row: Row): object {
  return { ...row, hold: row.hold && { ...row.hold, reason: word(row.hold.reason) } };
}

export function placeOf({ service, environment }: Case): string {
  return [service, environment].filter(Boolean).join(' in ');
}

/** Where a case stands, and what a person can do next. */
export function standingOf(row: Case): string {
  const { id, band, setback, hold, pullRequest, digest, endReason } = row;
  if (endReason !== null) return `It is ${word(band)}. ${endReason}`;
  const stop = setback ?? hold;
  if (stop) return stop.message;
  if (band === 'IN_PROGRESS' || row.decision.stage === 'VERIFYING')
    return `Follow it with \`suture cases show ${id}\`.`;
  if (band === 'WATCHING') return `See its window with \`suture windows list --case ${id}\`.`;
  if (row.build?.awaitsApproval) return 'Its fix is held, with nothing pushed. See `suture approvals list`.';
  if (!row.repository) return `Say where the fault is with \`suture cases edit ${id} --repo <name>\`.`;
  if (!pullRequest) return `Build it with \`suture cases build ${id}\`.`;
  if (row.decision.stage === 'UNCHECKED') return `Its head has moved. Check it with \`suture cases verify ${id}\`.`;
  const where = pullRequest.url || `the branch ${pullRequest.branch}`;
  return row.verified
    ? `The fix in ${where} has five passes. Merge it with \`suture cases approve ${id} --digest ${digest}\`.`
    : `The fix in ${where} does not have five passes. See \`suture cases show ${id}\`.`;
}

/** Waits while a step is under way. What policy or a rule then stops is a refusal, as it would have been at once. */
export async function follow(
  client: Client,
  started: Case,
  options: Waiting,
  isUnderWay: (row: Case) => boolean,
  isStoppedByHold: (row: Case) => boolean = () => false,
): Promise<Case> {
  const row = await withProgress(options, 'Starting', async (show) => {
    let latest = started;
    while (options.wait && isUnderWay(latest)) {
      show?.(WORK[latest.phase] ?? 'Checking the fix again');
      await sleep(POLL_MS);
      const { case: found } = await client.request(CaseRowDocument, { id: latest.id });
      if (!found) throw unknownCase();
      latest = found;
    }
    return latest;
  });
  if (row.setback?.kind === 'REFUSAL') throw refuse(row.setback.code, printable(row.setback.message));
  if (row.hold && isStoppedByHold(row)) throw refuse(row.hold.reason, row.hold.message);
  if (row.setback) process.exitCode = 1;
  printCase(row, options);
  return row;
}

async function filterOf(client: Client, options: Filters): Promise<CaseFilter> {
  const { repo, environment, service, source, since, until: before } = options;
  const repositoryId = await repositoryIdOf(client, repo);
  return { repositoryId, environment, service, since, before, source: source ? enumValue(source) : undefined };
}

async function labelsOf(client: Client, options: Labels): Promise<Omit<EditCaseInput, 'id'>> {
  const { repo, branch, environment, service, severity, ticket } = options;
  const repositoryId = await repositoryIdOf(client, repo);
  return { repositoryId, branch, environment, service, ticket, severity: severity ? enumValue(severity) : undefined };
}
