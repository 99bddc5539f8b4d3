import { checkReceipt, type MergeFacts, type RollbackFacts } from '#receipts';
import { printable } from '#reports';
import { type Columns, type FormatOptions, printDetails, printJson } from './output.js';
import { readText } from './text-file.js';

/** Room for a merge of about 70,000 files. */
const MAX_RECEIPT_BYTES = 16 * 1024 * 1024;

export interface VerifyOptions extends FormatOptions {
  readonly key: string;
}

const MERGE: Columns<MergeFacts> = {
  Verified: ({ branch }) => `the signature, and that the merge is on ${branch} and holds what was checked`,
  Case: ({ caseId }) => caseId,
  'Pull request': ({ pullRequest }) => pullRequest.url,
  Digest: ({ digest }) => digest,
  Head: ({ head }) => head,
  Merge: ({ commit }) => commit,
  Checks: ({ checks }) => checks.map(({ name, status }) => `${name}: ${status}`).join(', '),
  'Decided by': ({ decidedBy, decidedAt }) => `${decidedBy}, at ${decidedAt}`,
  'Policy version': ({ policyVersion }) => policyVersion,
};

const ROLLBACK: Columns<RollbackFacts> = {
  Verified: () => 'the signature of a rollback, which wrote nothing to a repository',
  Window: ({ windowId }) => windowId,
  'Rolled back': ({ digest }) => digest,
  'Now deployed': ({ digestNow }) => digestNow,
  Reason: ({ reason }) => reason,
  'Decided by': ({ decidedBy, decidedAt }) => `${decidedBy}, at ${decidedAt}`,
};

export async function verify(file: string, dir: string, options: VerifyOptions): Promise<void> {
  const text = await readText(file, { name: 'receipt', bytes: MAX_RECEIPT_BYTES });
  const checked = await checkReceipt(text, await readText(options.key, { name: 'key' }), dir);
  for (const warning of checked.warnings) process.stderr.write(`warning: ${printable(warning)}\n`);
  if (options.format === 'json') printJson(checked);
  else if ('merge' in checked) printDetails(checked.merge, MERGE, options);
  else printDetails(checked.rollback, ROLLBACK, options);
}
