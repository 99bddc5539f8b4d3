import { printable } from '#reports';
import { accepted, type Client } from './client.js';
import {
  type ConnectionKind,
  ConsumersDocument,
  type ConsumersQuery,
  DiagnosesDocument,
  TestConnectionDocument,
} from './operations.generated.js';
import { type Columns, type FormatOptions, printJson, printRows, table, word } from './output.js';

const LAG: Columns<ConsumersQuery['consumers'][number]> = {
  SERVICE: ({ service }) => service,
  READS: ({ reads }) => reads,
  WAITING: ({ waiting }) => waiting,
  'IN PROGRESS': ({ inProgress }) => inProgress,
};

const CHECKS: Columns<{ name: string; status: string; summary: string }> = {
  CHECK: ({ name }) => name,
  RESULT: ({ status }) => word(status),
  SUMMARY: ({ summary }) => summary,
};

export async function lag(client: Client, options: FormatOptions): Promise<void> {
  printRows((await client.request(ConsumersDocument, {})).consumers, LAG, options, 'No service has started.');
}

export async function test(
  client: Client,
  kind: string,
  options: FormatOptions & { ecosystem: string; package?: string },
): Promise<void> {
  const input = { kind: kind.toUpperCase() as ConnectionKind, ecosystem: options.ecosystem, package: options.package };
  const { checks } = accepted((await client.request(TestConnectionDocument, { input })).testConnection);
  printRows(checks, CHECKS, options, '');
  if (checks.some(({ status }) => status !== 'PASS')) throw new Error('The test did not pass.');
}

export async function doctor(client: Client, options: FormatOptions): Promise<void> {
  const { diagnoses: checks } = await client.request(DiagnosesDocument, {});
  if (checks.some(({ status }) => status === 'FAIL')) process.exitCode = 1;
  if (options.format === 'json') return printJson(checks);
  const remedies = checks.flatMap(({ name, remedy }) => (remedy ? [`\n${printable(name)}: ${remedy}`] : []));
  process.stdout.write(`${table(checks, CHECKS)}${remedies.join('')}${remedies.length > 0 ? '\n' : ''}`);
}
