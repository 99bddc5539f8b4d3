import type { ReactNode } from 'react';
import { usePages } from '../api/use-pages.js';
import { Section } from '../ui/page.js';
import { PagedTable, RowLink } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { ActionStatus } from './action-status.js';
import { WaitingActionsDocument } from './operations.generated.js';

/** Nothing while none waits. Each is decided on its case. */
export function WaitingActions({ repositoryId }: { readonly repositoryId?: string | null }): ReactNode {
  const pages = usePages(WaitingActionsDocument, { repositoryId }, { on: ['ACTION'], size: 10 });
  const { data, error } = pages.read;
  if (!error && !data?.page.nodes.length && pages.number === 1) return null;
  return (
    <Section title="Actions to decide on">
      <PagedTable
        label="Actions to decide on"
        pages={pages}
        empty={null}
        columns={[
          {
            title: 'Action',
            main: true,
            cell: ({ caseId, name, runnerName, command }) => (
              <RowLink to={`/cases/${caseId}`} detail={command}>
                {name} on {runnerName}
              </RowLink>
            ),
          },
          { title: 'Status', cell: ({ status }) => <ActionStatus of={status} /> },
          { title: 'Proposed', cell: ({ proposedAt }) => <Time at={proposedAt} /> },
        ]}
      />
    </Section>
  );
}
