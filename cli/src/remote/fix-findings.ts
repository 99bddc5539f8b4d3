import { refuse } from '#domain';
import { printable } from '#reports';
import { startPreviewed } from './batches.js';
import { accepted, type Client } from './client.js';
import { findFindings, findingsOfRun, RUN_FINDING_COLUMNS } from './findings.js';
import { holdIn, type HoldOptions } from './hold-options.js';
import {
  FixNowDocument,
  PreviewBatchDocument,
  RerunDocument,
  type RunFieldsFragment,
  RunOutcomeDocument,
} from './operations.generated.js';
import { type FormatOptions, printJson, table, word } from './output.js';
import { withProgress } from './progress.js';
import { RUN_COLUMNS, watch } from './runs.js';

type Options = FormatOptions & HoldOptions & { wait: boolean };

/** Fix Now for one remediation, and a bulk fix for several. */
export async function fix(client: Client, ids: string[], options: Options & { separately?: boolean }): Promise<void> {
  const named = await findFindings(client, { ids });
  const others = ids.filter((id) => !named.some((finding) => finding.id === id));
  const grouped = others.length > 0 ? await findFindings(client, { remediationIds: others }) : [];
  const unknown = others.filter((id) => !grouped.some(({ remediationId }) => remediationId === id));
  if (unknown.length > 0) throw refuse('NOT_FOUND', `No branch has the finding ${unknown.join(', ')}.`);

  const findings = [...named, ...grouped];
  const remediationIds = [...new Set(findings.map(({ remediationId }) => remediationId))];
  const [id = '', ...more] = remediationIds;
  const hold = holdIn(options);
  if (more.length === 0) {
    const started = accepted(
      (await withProgress(options, 'Starting', () => client.request(FixNowDocument, { input: { id, hold } }))).fixNow,
    );
    return follow(client, started, options, new Set(findings.map(({ fingerprint }) => fingerprint)));
  }
  const input = { filter: { remediationIds }, separately: options.separately, hold };
  return startPreviewed(client, (await client.request(PreviewBatchDocument, { input })).previewBatch, options);
}

export async function rerun(client: Client, id: string, options: Options): Promise<void> {
  return follow(
    client,
    accepted(
      (await withProgress(options, 'Starting', () => client.request(RerunDocument, { id, hold: holdIn(options) })))
        .rerun,
    ),
    options,
  );
}

/** Where a run's fix is now, and which checks it did not pass. */
export async function outcomeOf(client: Client, { id, goal, status, reason }: RunFieldsFragment): Promise<string> {
  const { approval, fixes = [], fixRequest } = (await client.request(RunOutcomeDocument, { id })).run ?? {};
  const { branch, checks = [] } = fixes.find((each) => each.branch) ?? {};
  const misses = checks
    .filter((check) => check.status === 'FAIL' || check.status === 'DID_NOT_RUN')
    .map((check) => `\n  ${printable(check.name)} (${word(check.status)}): ${printable(check.summary)}`)
    .join('');
  if (status === 'RUNNING') return `Follow it with \`suture runs show ${id}\`.`;
  if (approval?.status === 'WAITING')
    return `It waits for approval, with nothing pushed. See \`suture approvals show ${approval.id}\`.`;
  if (branch && fixRequest?.url)
    return `The fix is in ${printable(fixRequest.url)}${fixRequest.draft ? ', as a draft' : ''}.${misses}`;
  if (branch) return `The fix is on the branch ${printable(branch)}.${misses}`;
  return `${printable(reason ?? '')} ${goal === 'FIX' ? 'Nothing was pushed. ' : ''}See \`suture runs show ${id}\`.`.trim();
}

/** Shows only the findings that were asked for, as a run reports all that its branch has. */
async function follow(
  client: Client,
  started: RunFieldsFragment,
  options: Options,
  asked = new Set<string>(),
): Promise<void> {
  const run = options.wait ? await watch(client, started, options) : started;
  if (run.status === 'FAILED' || run.status === 'CANCELLED') process.exitCode = 1;
  if (options.format === 'json') return printJson(run);

  const findings = (await findingsOfRun(client, run.id)).filter(({ fingerprint }) => asked.has(fingerprint));
  const reasons = new Set(findings.flatMap(({ reason }) => reason ?? []));
  const tables = [table([run], RUN_COLUMNS), ...(findings.length > 0 ? [table(findings, RUN_FINDING_COLUMNS)] : [])];
  process.stdout.write([...tables, ...reasons.values().map(printable), await outcomeOf(client, run), ''].join('\n'));
}
