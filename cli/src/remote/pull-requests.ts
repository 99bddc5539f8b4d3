import { allNodes, type Client } from './client.js';
import {
  type FixRequestFieldsFragment,
  FixRequestsDocument,
  type FixRequestsQueryVariables,
} from './operations.generated.js';
import { type Columns, type FormatOptions, printRows, word } from './output.js';
import { repositoryIdOf } from './repositories.js';

export const PULL_REQUEST_COLUMNS: Columns<FixRequestFieldsFragment> = {
  REPOSITORY: ({ repository }) => repository.name,
  STAGE: ({ stage, draft, conflicts }) =>
    [word(stage), stage === 'OPEN' && draft && 'draft', conflicts && 'conflicts'].filter(Boolean).join(', '),
  WHERE: ({ url, branch }) => url ?? branch,
  RUN: ({ runId }) => runId,
  WHAT: ({ title, file, reason }) => [title ?? file, reason].filter(Boolean).join(': '),
};

export async function list(client: Client, options: FormatOptions & { repo?: string; all?: boolean }): Promise<void> {
  const repositoryId = await repositoryIdOf(client, options.repo);
  const rows = await findFixRequests(client, {
    repositoryId,
    stages: options.all ? undefined : ['WAITING', 'RUNNING', 'AWAITING_APPROVAL', 'OPEN'],
  });
  printRows(rows, PULL_REQUEST_COLUMNS, options, 'There are none. `suture findings fix <id>` opens one.');
}

export function findFixRequests(
  client: Client,
  filter: Omit<FixRequestsQueryVariables, 'first'>,
): Promise<FixRequestFieldsFragment[]> {
  return allNodes(async (page) => (await client.request(FixRequestsDocument, { ...filter, ...page })).fixRequests);
}
