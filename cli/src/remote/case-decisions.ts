import { refuse, unknownCase } from '#domain';
import { follow, printCase, type Waiting } from './cases.js';
import { accepted, type Client } from './client.js';
import { enumValue } from './filter.js';
import {
  ApproveCaseDocument,
  CaseReceiptDocument,
  RejectCaseDocument,
  VerifyCaseDocument,
  WidenBriefDocument,
} from './operations.generated.js';
import type { FormatOptions } from './output.js';

export async function approve(client: Client, id: string, options: Waiting & { digest?: string }): Promise<void> {
  const started = accepted((await client.request(ApproveCaseDocument, { id, digest: options.digest })).approveCase);
  const { merge } = await follow(client, started, options, ({ decision }) => decision.stage === 'MERGING');
  if (options.wait && !merge) process.exitCode = 1;
}

export async function verify(client: Client, id: string, options: Waiting): Promise<void> {
  const started = accepted((await client.request(VerifyCaseDocument, { id })).verifyCase);
  const { verified } = await follow(client, started, options, ({ decision }) => decision.stage === 'VERIFYING');
  if (options.wait && !verified) process.exitCode = 1;
}

export async function reject(client: Client, id: string, options: FormatOptions & { reason?: string }): Promise<void> {
  printCase(accepted((await client.request(RejectCaseDocument, { id, reason: options.reason })).rejectCase), options);
}

export async function widen(
  client: Client,
  id: string,
  options: FormatOptions & { allow?: string[]; file?: string[] },
): Promise<void> {
  const input = { id, allow: options.allow?.map(enumValue), paths: options.file };
  printCase(accepted((await client.request(WidenBriefDocument, { input })).widenBrief), options);
}

export async function receipt(client: Client, id: string): Promise<void> {
  const { case: row } = await client.request(CaseReceiptDocument, { id });
  if (!row) throw unknownCase();
  const { stage, receipt: signed } = row.decision;
  if (!signed)
    throw refuse('NOT_FOUND', stage === 'MERGED' ? 'A merge by hand has no receipt.' : 'Its fix is not merged.');
  process.stdout.write(`${signed.trimEnd()}\n`);
}
