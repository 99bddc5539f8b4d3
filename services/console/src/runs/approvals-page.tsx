import { Button, Group, SegmentedControl } from '@mantine/core';
import { Stamp } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { WaitingActions } from '../actions/waiting-actions.js';
import { usePages } from '../api/use-pages.js';
import { VerifiedCases } from '../cases/case-table.js';
import { FilterRow } from '../ui/filters.js';
import { Page, Section } from '../ui/page.js';
import { Empty } from '../ui/states.js';
import { Status } from '../ui/status.js';
import { type Column, PagedTable, RowLink } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { useAddress } from '../ui/use-address.js';
import { actorName, count } from '../ui/words.js';
import { DiscardButton } from './approval.js';
import { ApprovalsDocument, type ApprovalsQuery } from './operations.generated.js';
import { DaysLeft, fixTitle } from './run-labels.js';
import { VerdictSummary } from './verdict.js';

type Approval = ApprovalsQuery['page']['nodes'][number];

const COLUMNS: readonly Column<Approval>[] = [
  {
    title: 'Fix',
    main: true,
    cell: ({ run, branch }) =>
      run && (
        <RowLink
          to={`/runs/${run.id}`}
          detail={[
            count(run.verifiedCount, 'finding'),
            branch,
            run.fixRequest?.file,
            `asked by ${actorName(run.requester)}`,
          ]
            .filter(Boolean)
            .join(' · ')}
        >
          {fixTitle(run.verifiedSubjects, run.repository.name)}
        </RowLink>
      ),
  },
  {
    title: 'Checks',
    cell: ({ run, digest }) => (
      <VerdictSummary checks={run?.fixes.findLast((fix) => fix.digest === digest)?.checks ?? []} />
    ),
  },
  { title: 'Held', phone: 'hidden', cell: ({ requestedAt }) => <Time at={requestedAt} /> },
  {
    title: 'Decision',
    cell: ({ status, expiresAt, decidedBy }) =>
      status === 'WAITING' ? (
        <DaysLeft until={expiresAt} />
      ) : (
        <>
          <Status of={status} /> {decidedBy && `by ${actorName(decidedBy)}`}
        </>
      ),
  },
  {
    title: 'Actions',
    untitled: true,
    end: true,
    cell: ({ id, status, run }) =>
      status === 'WAITING' &&
      run && (
        <Group gap="xs" wrap="nowrap">
          <DiscardButton id={id} size="xs" />
          <Button component={Link} to={`/runs/${run.id}`} size="xs">
            Review
          </Button>
        </Group>
      ),
  },
];

export function Component(): ReactNode {
  const [address, change] = useAddress();
  const [repositoryId, showsAll] = [address.get('repository'), address.get('show') === 'all'];
  const pages = usePages(
    ApprovalsDocument,
    { repositoryId, status: showsAll ? null : 'WAITING' },
    { on: ['APPROVAL'] },
  );
  return (
    <Page title="Awaiting approval">
      <FilterRow label="Held fixes">
        <SegmentedControl
          aria-label="Show"
          data={['Waiting', 'All']}
          value={showsAll ? 'All' : 'Waiting'}
          onChange={(show) => change({ show: show === 'All' ? 'all' : null })}
        />
      </FilterRow>
      <VerifiedCases repositoryId={repositoryId} />
      <WaitingActions repositoryId={repositoryId} />
      <Section
        title="Held fixes"
        description="Nothing is pushed until an administrator has seen the diff and approved it."
      >
        <PagedTable
          label="Held fixes"
          pages={pages}
          columns={COLUMNS}
          empty={
            <Empty icon={Stamp} title={showsAll ? 'No fix has been held' : 'No fix waits for approval'}>
              A fix comes here when whoever starts it holds it, or the organisation does.
            </Empty>
          }
        />
      </Section>
    </Page>
  );
}
