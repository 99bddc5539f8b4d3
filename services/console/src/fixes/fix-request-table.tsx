import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { usePages } from '../api/use-pages.js';
import { Outside } from '../ui/links.js';
import { Named } from '../ui/named.js';
import { Badge, Status } from '../ui/status.js';
import { type Column, PagedTable, RowLink } from '../ui/table.js';
import { Time } from '../ui/time.js';
import {
  type FixRequestRowFragment as FixRequest,
  FixRequestsDocument,
  type FixRequestsQueryVariables,
} from './operations.generated.js';

const COLUMNS: readonly Column<FixRequest>[] = [
  {
    title: 'Stage',
    cell: ({ stage }) => (stage === 'ENDED' ? <Badge tone="warning">No pull request</Badge> : <Status of={stage} />),
  },
  { title: 'Fix', main: true, cell: (request) => <Subject of={request} /> },
  {
    title: 'Pull request',
    cell: ({ number, url, branch, draft, conflicts, stage }) =>
      branch && (
        <Group gap={6} wrap="nowrap">
          <Outside href={url}>{number ? `#${number}` : branch}</Outside>
          {stage === 'OPEN' && draft && <Badge plain>Draft</Badge>}
          {stage === 'OPEN' && conflicts && <Badge tone="warning">Conflicts</Badge>}
        </Group>
      ),
  },
  { title: 'Asked by', phone: 'hidden', cell: ({ requester }) => requester },
  { title: 'Asked', end: true, cell: ({ requestedAt }) => <Time at={requestedAt} /> },
];

export function FixRequestTable({
  empty,
  ...where
}: Omit<FixRequestsQueryVariables, 'first' | 'after'> & { readonly empty: ReactNode }): ReactNode {
  const pages = usePages(FixRequestsDocument, where, { on: ['FIX_REQUEST'] });
  return <PagedTable label="Pull requests" pages={pages} columns={COLUMNS} empty={empty} />;
}

function Subject({
  of: { title, file, runId, repository, baseBranch, reason },
}: {
  readonly of: FixRequest;
}): ReactNode {
  const name = title?.replace(/^\[Suture\] /, '') ?? `Fix ${file}`;
  const detail = [repository.name, baseBranch, reason].filter(Boolean).join(' · ');
  return runId ? (
    <RowLink to={`/runs/${runId}`} detail={detail}>
      {name}
    </RowLink>
  ) : (
    <Named detail={detail}>{name}</Named>
  );
}
