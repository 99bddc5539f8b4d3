import { setTimeout as sleep } from 'node:timers/promises';
import { styleText } from 'node:util';
import { type GivenValue, unknownAction } from '#domain';
import { accepted, allNodes, type Client } from './client.js';
import { enumValue } from './filter.js';
import {
  ActionDocument,
  type ActionFieldsFragment,
  type ActionQuery,
  ActionsDocument,
  type ActionsQueryVariables,
  type ActionStatus,
  CancelActionDocument,
  DiscardApprovalDocument,
  GrantApprovalDocument,
  ProposeActionDocument,
  SettleActionDocument,
  SuggestActionDocument,
} from './operations.generated.js';
import { type Columns, type FormatOptions, printableLines, printDetails, printRows, word } from './output.js';
import { withProgress } from './progress.js';
import { runnerIdFor } from './runners.js';

type Action = ActionFieldsFragment;
type Waiting = FormatOptions & { readonly wait?: boolean };

const POLL_MS = 250;

/** A table's cell loses runs of spaces, so only `show` gives the command exactly. */
export const ACTION_COLUMNS: Columns<Action> = {
  ACTION: ({ id }) => id,
  STATUS: ({ status }) => word(status),
  RUNNER: ({ runnerName }) => runnerName,
  COMMAND: ({ command }) => command,
};

/** What an action does not have is not shown. */
const DETAILS: Columns<Action> = {
  Id: ({ id }) => id,
  Case: ({ caseId }) => caseId,
  Action: ({ name, platform }) => (platform ? `${name} (${platform})` : name),
  Runner: ({ runnerName }) => runnerName,
  Command: ({ command }) => command,
  Timeout: ({ timeoutSeconds }) => `${timeoutSeconds} s`,
  Digest: ({ digest }) => digest,
  Proposed: ({ source, requester }) =>
    ({ PERSON: `by ${requester}`, MODEL: 'by the model', WINDOW: 'by a failing window' })[source],
  Why: ({ rationale }) => rationale,
  Status: ({ status, reason }) => (reason ? `${word(status)}. ${reason}` : word(status)),
  Approved: ({ approvedBy, approvedAt }) => approvedBy && `by ${approvedBy} at ${approvedAt}`,
  'Start by': ({ startBy }) => startBy,
  Started: ({ startedAt }) => startedAt,
  Ended: ({ endedAt }) => endedAt,
  'Exit code': ({ exitCode }) => exitCode,
  Window: ({ windowId, windowRefusal }) => windowId ?? (windowRefusal && `none. ${windowRefusal}`),
};

export async function list(
  client: Client,
  options: FormatOptions & { case?: string; runner?: string; status?: string; limit: number },
): Promise<void> {
  const filter: Omit<ActionsQueryVariables, 'first'> = {
    caseId: options.case,
    runnerId: options.runner && runnerIdFor(options.runner),
    status: options.status ? [enumValue(options.status)] : undefined,
  };
  const rows = await actionsOn(client, filter, options.limit);
  const columns: Columns<Action> = { CASE: ({ caseId }) => caseId, ...ACTION_COLUMNS };
  printRows(rows, columns, options, 'No actions are listed. `suture actions catalog` lists what can be proposed.');
}

export function actionsOn(
  client: Client,
  filter: Omit<ActionsQueryVariables, 'first'>,
  limit?: number,
): Promise<Action[]> {
  return allNodes(async (page) => (await client.request(ActionsDocument, { ...filter, ...page })).actions, limit);
}

export function show(client: Client, id: string, options: Waiting): Promise<void> {
  return follow(client, id, options, options.wait ? ['APPROVED', 'RUNNING'] : []);
}

export async function propose(
  client: Client,
  name: string,
  options: FormatOptions & { runner: string; case: string; set?: GivenValue[]; why?: string },
): Promise<void> {
  const { runner, case: caseId, set: values, why: rationale } = options;
  const input = { name, runnerId: runnerIdFor(runner), caseId, values, rationale };
  print(accepted((await client.request(ProposeActionDocument, { input })).proposeAction), options);
}

export async function suggest(client: Client, options: FormatOptions & { case: string }): Promise<void> {
  const { suggestAction } = await withProgress(options, 'Asking the model', () =>
    client.request(SuggestActionDocument, { caseId: options.case }),
  );
  print(accepted(suggestAction), options);
}

export async function approve(client: Client, id: string, options: Waiting & { digest: string }): Promise<void> {
  // Or this would approve a held fix or a merge of that id.
  await find(client, id);
  accepted((await client.request(GrantApprovalDocument, { id, digest: options.digest })).grantApproval);
  await follow(client, id, options, options.wait ? ['PROPOSED', 'APPROVED', 'RUNNING'] : ['PROPOSED']);
}

export async function reject(client: Client, id: string, options: FormatOptions & { reason?: string }): Promise<void> {
  await find(client, id);
  accepted((await client.request(DiscardApprovalDocument, { id, reason: options.reason })).discardApproval);
  await follow(client, id, options, ['PROPOSED']);
}

export async function cancel(client: Client, id: string, options: FormatOptions): Promise<void> {
  print(accepted((await client.request(CancelActionDocument, { id })).cancelAction), options);
}

export async function settle(
  client: Client,
  id: string,
  options: FormatOptions & { as: string; note: string },
): Promise<void> {
  const input = { id, succeeded: options.as === 'succeeded', note: options.note };
  print(accepted((await client.request(SettleActionDocument, { input })).settleAction), options);
}

/** Prints the action once it stands in none of those ways. */
async function follow(client: Client, id: string, options: Waiting, passing: readonly ActionStatus[]): Promise<void> {
  const row = await withProgress(options, 'Reading', async (tell) => {
    for (; ; await sleep(POLL_MS)) {
      const found = await find(client, id);
      if (!passing.includes(found.status)) return found;
      tell?.(found.status === 'RUNNING' ? 'Running' : 'Waiting for its runner');
    }
  });
  if (options.wait && row.status !== 'SUCCEEDED') process.exitCode = 1;
  print(row, options);
}

async function find(client: Client, id: string): Promise<NonNullable<ActionQuery['action']>> {
  const { action } = await client.request(ActionDocument, { id });
  if (!action) throw unknownAction();
  return action;
}

function print(row: Action & { output?: string | null }, options: FormatOptions): void {
  printDetails(row, Object.fromEntries(Object.entries(DETAILS).filter(([, it]) => it(row) !== null)), options);
  if (options.format === 'json') return;
  const { id, status, digest, output, allowed } = row;
  const parts = [
    output && `${styleText('bold', 'Output')}\n${printableLines(output.trimEnd()).join('\n')}`,
    allowed === false && 'Its runner does not allow that program, and will refuse it.',
    status === 'PROPOSED' && `To approve it: suture actions approve ${id} --digest ${digest}`,
    status === 'UNKNOWN' &&
      `It is not run again. See what it did, then: suture actions settle ${id} --as succeeded|failed --note <text>`,
  ];
  for (const part of parts) if (part) process.stdout.write(`\n${part}\n`);
}
