import { allNodes, type Client } from './client.js';
import { FixesDocument, type FixesQuery } from './operations.generated.js';
import { type Columns, type FormatOptions, printRows, word } from './output.js';
import { repositoryIdOf } from './repositories.js';

const COLUMNS: Columns<FixesQuery['fixes']['nodes'][number]> = {
  ID: ({ id }) => id,
  RUN: ({ runId }) => runId,
  STATUS: ({ status }) => word(status),
  BRANCH: ({ branch }) => branch,
  'NOT PASSED': ({ checks }) =>
    checks
      .filter(({ status }) => status !== 'PASS' && status !== 'NOT_APPLICABLE')
      .map(({ name, status }) => `${name} (${word(status)})`)
      .join(', '),
};

export async function list(client: Client, options: FormatOptions & { repo?: string; limit: number }): Promise<void> {
  const repositoryId = await repositoryIdOf(client, options.repo);
  const rows = await allNodes(
    async (page) => (await client.request(FixesDocument, { repositoryId, ...page })).fixes,
    options.limit,
  );
  printRows(rows, COLUMNS, options, 'No fix has been made yet.');
}
