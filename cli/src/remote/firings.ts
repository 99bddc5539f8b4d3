import { isId, refuse } from '#domain';
import { count, printable } from '#reports';
import { allNodes, type Client } from './client.js';
import { enumValue } from './filter.js';
import {
  type FiringFieldsFragment as Firing,
  PreviewWorkflowDocument,
  type PreviewWorkflowQuery,
  WorkflowFiringDocument,
  WorkflowFiringsDocument,
  type WorkflowStepFieldsFragment as Step,
} from './operations.generated.js';
import { type Columns, type FormatOptions, printJson, printRows, table, word } from './output.js';
import { findWorkflow } from './workflows.js';

const NOUNS = { TICKET: 'ticket', FIX: 'pull request', NOTIFY: 'channel' };

const COLUMNS: Columns<Firing> = {
  ID: ({ id }) => id,
  WORKFLOW: ({ workflowName }) => workflowName,
  FIRED: ({ firedAt }) => `${firedAt.slice(0, 19)}Z`,
  CAUSE: ({ cause }) => word(cause),
  FINDINGS: ({ findingCount }) => findingCount,
  OUTCOME: ({ outcome }) => word(outcome),
  STEPS: ({ steps }) => steps.map(({ step, outcome }) => `${word(step)} ${word(outcome)}`).join(', '),
};

const FINDING_COLUMNS: Columns<PreviewWorkflowQuery['previewWorkflow']['findings'][number]> = {
  ID: ({ id }) => id,
  SEVERITY: ({ severity }) => word(severity),
  REPOSITORY: ({ repository, branch }) => `${repository.name}@${branch}`,
  RULE: ({ rule }) => rule,
  IN: ({ file, package: used }) => (used ? `${used.name} ${used.version} (${file})` : file),
};

export async function list(
  client: Client,
  given: string | undefined,
  options: FormatOptions & { outcome?: string; limit: number },
): Promise<void> {
  // An id is taken as it is, since firings outlive their workflow.
  const workflowId = given === undefined || isId(given) ? given : (await findWorkflow(client, given)).id;
  const filter = { workflowId, outcome: options.outcome === undefined ? undefined : enumValue(options.outcome) };
  const rows = await allNodes(
    async (page) => (await client.request(WorkflowFiringsDocument, { ...filter, ...page })).workflowFirings,
    options.limit,
  );
  printRows(rows, COLUMNS, options, 'No firings are listed.');
}

export async function show(client: Client, id: string, options: FormatOptions): Promise<void> {
  const [firing] = (await client.request(WorkflowFiringDocument, { id })).workflowFirings.nodes;
  if (!firing) throw refuse('NOT_FOUND', 'There is no such firing. `suture workflows firings` shows them.');
  if (options.format === 'json') return printJson(firing);
  const next = firing.batchId ? `\nTo see how its fixes go:\n\n  suture batches show ${firing.batchId}\n` : '';
  process.stdout.write(`${table([firing], COLUMNS)}\n${firing.steps.map(linesOf).join('')}${next}`);
}

export async function preview(client: Client, given: string, options: FormatOptions): Promise<void> {
  const { id, schedule } = await findWorkflow(client, given);
  const plan = (await client.request(PreviewWorkflowDocument, { id })).previewWorkflow;
  if (options.format === 'json') return printJson(plan);
  const { findings, findingCount, repositoryCount, steps, held } = plan;
  if (findingCount === 0) return void process.stdout.write('No open finding passes its filter.\n');
  const matched = `${count(findingCount, 'open finding')} in ${count(repositoryCount, 'repository', 'repositories')}`;
  const lines = [
    `${table(findings, FINDING_COLUMNS)}\nFor ${matched}, its steps would come to:\n\n`,
    ...steps.map(linesOf),
    held ? '\nEach fix would be held for approval.\n' : '',
    schedule ? '' : '\nIt has no schedule, so it will act only on later findings, and not on these.\n',
  ];
  process.stdout.write(lines.join(''));
}

function linesOf({ step, count: done, ticketKeys, omissions }: Step): string {
  const keys = ticketKeys.length > 0 ? ` (${printable(ticketKeys.join(', '))})` : '';
  const left = omissions.map(
    (it) => `  ${it.failed ? 'Failed' : 'Skipped'} ${it.count}, ${it.code}: ${printable(it.reason)}\n`,
  );
  return `${word(step)}: ${count(done, NOUNS[step])}${keys}\n${left.join('')}`;
}
