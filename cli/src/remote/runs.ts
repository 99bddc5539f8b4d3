import { setTimeout as sleep } from 'node:timers/promises';
import { styleText } from 'node:util';
import { Refusal, refuse } from '#domain';
import { activityOf, printable } from '#reports';
import { accepted, allNodes, type Client } from './client.js';
import {
  CancelRunDocument,
  type Goal,
  PausedDocument,
  RunActivityDocument,
  RunDetailDocument,
  type RunDetailQuery,
  RunDocument,
  type RunFieldsFragment,
  RunPatchDocument,
  RunsDocument,
  type RunStatus,
  StartRunDocument,
  RunTranscriptDocument,
} from './operations.generated.js';
import { type Columns, dollars, type FormatOptions, printJson, printRow, printRows, table, word } from './output.js';
import { type Show, withProgress } from './progress.js';
import { repositoryIdOf } from './repositories.js';
import { renderTranscript } from './transcript.js';

const LOOKS_BEFORE_ASKING_WHY = 15;
const PAUSED = 'Suture is paused, so this run can publish nothing until `suture resume`.';

type RunDetail = NonNullable<RunDetailQuery['run']>;

export const RUN_COLUMNS: Columns<RunFieldsFragment> = {
  ID: ({ id }) => id,
  REPOSITORY: ({ repository }) => repository.name,
  ON: ({ pullRequest, branch }) => (pullRequest ? `#${pullRequest}` : branch),
  GOAL: ({ goal }) => word(goal),
  STATUS: ({ status }) => word(status),
  FIXED: ({ goal, status, fixedCount, verifiedCount, findingCount }) => {
    if (status === 'AWAITING_APPROVAL') return `${verifiedCount} if approved`;
    return status === 'COMPLETED' && goal !== 'UNDO' ? `${fixedCount} of ${findingCount}` : '';
  },
  COST: ({ usage }) => (usage.turns > 0 ? `${usage.estimated ? '~' : ''}${dollars(usage.costUsd)}` : ''),
  STARTED: ({ startedAt }) => `${startedAt.slice(0, 19)}Z`,
};

const EVENT_COLUMNS: Columns<RunDetail['events'][number]> = {
  TIME: ({ at }) => at.slice(11),
  EVENT: ({ aggregate, type }) => `${aggregate}.${type}`,
  BY: ({ actor }) => actor,
};

interface ListOptions extends FormatOptions {
  readonly repo?: string;
  readonly status?: string;
  readonly goal?: string;
  readonly limit: number;
}

export async function list(client: Client, options: ListOptions): Promise<void> {
  const filter = {
    repositoryId: await repositoryIdOf(client, options.repo),
    statuses: options.status?.toUpperCase().replaceAll('-', '_') as RunStatus | undefined,
    goal: options.goal?.toUpperCase() as Goal | undefined,
  };
  const runs = await allNodes(
    async (page) => (await client.request(RunsDocument, { ...filter, ...page })).runs,
    options.limit,
  );
  printRows(runs, RUN_COLUMNS, options, 'There are no runs yet.');
}

export async function show(
  client: Client,
  id: string,
  options: FormatOptions & { events?: boolean; transcript?: boolean },
): Promise<void> {
  const run = await detailOf(client, id);
  const committed = run.fixes.some(({ commit }) => commit);
  const patch = committed ? null : ((await client.request(RunPatchDocument, { id })).run?.patch ?? null);
  const transcript = options.transcript && (await client.request(RunTranscriptDocument, { id })).run?.transcript;
  if (options.format === 'json') return printJson({ ...run, report: undefined, patch, transcript });
  const parts = [
    table([run], RUN_COLUMNS),
    accountOf(run),
    modelUseOf(run),
    transcript && renderTranscript(transcript),
    options.events && table(run.events, EVENT_COLUMNS),
    patch && `This fix was verified, and not committed. \`git apply\` takes it:\n\n${printablePatch(patch)}`,
  ];
  process.stdout.write(parts.filter(Boolean).join('\n'));
}

export async function cancel(client: Client, id: string, options: FormatOptions): Promise<void> {
  printRow(accepted((await client.request(CancelRunDocument, { id })).cancelRun), RUN_COLUMNS, options);
}

/** Waits until the run, or the one that continues it, has ended or is held. */
export async function endOf(client: Client, { id }: { readonly id: string }, show?: Show): Promise<RunFieldsFragment> {
  for (let looks = 1, waitMs = 50; ; looks++, waitMs = Math.min(waitMs * 1.1, 1000)) {
    const { run } = await client.request(RunDocument, { id });
    if (!run) throw refuse('NOT_FOUND', 'There is no such run.');
    if (run.continuedAs) return endOf(client, { id: run.continuedAs }, show);
    if (run.status !== 'RUNNING') return run;
    if (looks === LOOKS_BEFORE_ASKING_WHY && (await isPaused(client))) {
      // A status line is drawn again below it.
      process.stderr.write(`${show ? '\n' : ''}${PAUSED}\n`);
    }
    show?.(activityOf((await client.request(RunActivityDocument, { id })).run?.events ?? []));
    await sleep(waitMs);
  }
}

/** The same, while a terminal shows what the run is doing. */
export function watch(
  client: Client,
  { id }: { readonly id: string },
  options: FormatOptions,
): Promise<RunFieldsFragment> {
  return withProgress(options, `Run ${id}`, (show) =>
    endOf(client, { id }, show && ((activity) => show(`Run ${id}: ${activity}`))),
  );
}

/** False for a role that may not know. */
export async function isPaused(client: Client): Promise<boolean> {
  try {
    return (await client.request(PausedDocument, {})).organisation.paused;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

export async function describeRun(client: Client, id: string): Promise<{ account: string; branch?: string }> {
  const run = await detailOf(client, id);
  return { account: accountOf(run), branch: run.fixes.find(({ branch }) => branch)?.branch ?? undefined };
}

async function detailOf(client: Client, id: string): Promise<RunDetail> {
  const coloured = styleText('red', '.') !== '.';
  const { run } = await client.request(RunDetailDocument, { id, format: coloured ? 'COLOURED_TEXT' : 'TEXT' });
  if (!run) throw refuse('NOT_FOUND', 'There is no such run.');
  return run;
}

/** Tabs and line endings stay, so that it still applies. */
export function printablePatch(patch: string): string {
  return patch.replaceAll(/(?![\t\n]|\r\n)[\p{Cc}\p{Bidi_Control}]/gu, '\uFFFD');
}

function modelUseOf({ usage: { turns, tokens }, memoryIds, memories }: RunDetail): string {
  if (turns === 0) return '';
  const titles = new Map(memories.map(({ id, title }) => [id, printable(title)]));
  const lines = [
    `Turns: ${turns}. Tokens: ${tokens.input} in, ${tokens.output} out, ` +
      `${tokens.cacheRead} read from the cache, ${tokens.cacheWrite} written to it.`,
    ...memoryIds.map((id) => `Read the memory ${id}: ${titles.get(id) ?? '(since deleted)'}`),
  ];
  return lines.map((line) => `${line}\n`).join('');
}

function accountOf({ report, status, reason }: RunDetail): string {
  const ending = reason ? `${styleText('red', `Run ${word(status)}: ${printable(reason)}`)}\n` : '';
  return (report ?? '') + ending;
}

export async function scan(
  client: Client,
  given: string,
  options: FormatOptions & { branch?: string; wait?: boolean },
): Promise<void> {
  const input = {
    repositoryId: await repositoryIdOf(client, given),
    branch: options.branch,
    goal: 'SCAN',
  } as const;
  const started = accepted(
    (await withProgress(options, 'Fetching', () => client.request(StartRunDocument, { input }))).startRun,
  );
  const run = options.wait ? await watch(client, started, options) : started;
  printRow(run, RUN_COLUMNS, options);
  if (options.wait && run.status !== 'COMPLETED') process.exitCode = 1;
}
