import { unknownApproval } from '#domain';
import { accepted, allNodes, type Client } from './client.js';
import { outcomeOf } from './fix-findings.js';
import {
  ApprovalDocument,
  type ApprovalFieldsFragment,
  type ApprovalKind,
  ApprovalsDocument,
  GrantApprovalDocument,
  DiscardApprovalDocument,
} from './operations.generated.js';
import { type Columns, type FormatOptions, printJson, printRow, printRows, table, word } from './output.js';
import { repositoryIdOf } from './repositories.js';
import { describeRun, printablePatch, watch } from './runs.js';

const COLUMNS: Columns<ApprovalFieldsFragment> = {
  ID: ({ id }) => id,
  KIND: ({ kind }) => word(kind),
  WHAT: ({ run, branch, summary }) =>
    run ? `${run.repository.name}@${branch} ${run.fixRequest?.file ?? ''}`.trim() : (summary ?? ''),
  STATUS: ({ status }) => word(status),
  'ASKED BY': ({ run }) => run?.requester ?? '',
  EXPIRES: ({ status, expiresAt }) => (status === 'WAITING' ? `${expiresAt.slice(0, 16)}Z` : ''),
  DIGEST: ({ digest }) => digest,
};

export async function list(
  client: Client,
  options: FormatOptions & { repo?: string; all?: boolean; kind?: string },
): Promise<void> {
  const repositoryId = await repositoryIdOf(client, options.repo);
  const status = options.all ? null : 'WAITING';
  const kind = options.kind?.toUpperCase() as ApprovalKind | undefined;
  const rows = await allNodes(
    async (page) => (await client.request(ApprovalsDocument, { repositoryId, kind, status, ...page })).approvals,
  );
  printRows(rows, COLUMNS, options, 'Nothing waits for approval.');
}

export async function show(client: Client, id: string, options: FormatOptions): Promise<void> {
  const { approval } = await client.request(ApprovalDocument, { id });
  if (!approval) throw unknownApproval();
  if (options.format === 'json') return printJson(approval);
  const { run, runId, digest, status } = approval;
  const checks = run?.fixes.find((fix) => fix.digest === digest)?.checks ?? [];
  const parts = [
    table([approval], COLUMNS),
    runId && (await describeRun(client, runId)).account,
    run &&
      table(checks, {
        CHECK: ({ name }) => name,
        RESULT: (check) => word(check.status),
        WHY: ({ summary }) => summary,
      }),
    run && printablePatch(run.patch ?? ''),
    status === 'WAITING' && `To approve it: suture approvals approve ${id} --digest ${digest}\n`,
  ];
  process.stdout.write(parts.filter(Boolean).join('\n'));
}

export async function approve(
  client: Client,
  id: string,
  options: FormatOptions & { digest: string; wait: boolean },
): Promise<void> {
  const approval = accepted(
    (await client.request(GrantApprovalDocument, { id, digest: options.digest })).grantApproval,
  );
  printRow(approval, COLUMNS, options);
  if (!options.wait || !approval.runId) return;
  const run = await watch(client, { id: approval.runId }, options);
  if (options.format === 'text') process.stdout.write(`${await outcomeOf(client, run)}\n`);
  if (run.status !== 'COMPLETED') process.exitCode = 1;
}

export async function discard(client: Client, id: string, options: FormatOptions & { reason?: string }): Promise<void> {
  const { discardApproval } = await client.request(DiscardApprovalDocument, { id, reason: options.reason });
  printRow(accepted(discardApproval), COLUMNS, options);
}
