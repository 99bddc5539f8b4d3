import { Group, Stack } from '@mantine/core';
import { Radar, Repeat } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePages } from '../../api/use-pages.js';
import { FilterRow, useFilters } from '../../ui/filters.js';
import { To } from '../../ui/links.js';
import { Named } from '../../ui/named.js';
import { Page, Section } from '../../ui/page.js';
import { Empty } from '../../ui/states.js';
import { Badge } from '../../ui/status.js';
import { PagedTable } from '../../ui/table.js';
import { Time } from '../../ui/time.js';
import { CASE_TABS } from '../labels.js';
import { GuardRunsDocument } from '../operations.generated.js';
import { Recurrences, Where } from './recurrences.js';

const CHOICES = { status: ['WAITING', 'CONFIRMED', 'DISMISSED'] } as const;

export function Component(): ReactNode {
  const { repositoryId, status, isFiltered } = useFilters(CHOICES);
  return (
    <Page title="Cases" tabs={CASE_TABS}>
      <FilterRow label="Recurrences" choices={CHOICES} />
      <Stack gap="xl">
        <Stack gap="xs">
          <Recurrences
            filter={{ repositoryId, status }}
            empty={
              <Empty icon={Repeat} title={isFiltered ? 'No recurrence matches' : 'No guard has fired'}>
                The guard of a merged fix runs on later pushes and pull requests. A hit is listed here.
              </Empty>
            }
          />
        </Stack>
        <GuardRuns repositoryId={repositoryId} />
      </Stack>
    </Page>
  );
}

function GuardRuns(filter: { readonly repositoryId: string | null }): ReactNode {
  return (
    <Section title="Where the guards ran">
      <PagedTable
        label="Guard runs"
        pages={usePages(GuardRunsDocument, filter, { on: ['GUARD_RUN'], size: 20 })}
        empty={
          <Empty icon={Radar} title="No guard has run">
            One is armed when a case's fix is merged.
          </Empty>
        }
        columns={[
          {
            title: 'On',
            main: true,
            cell: (run) => (
              <Named
                detail={run.misses.map(({ caseId, summary }) => (
                  <div key={caseId}>
                    <To to={`/cases/${caseId}`}>{summary}</To>
                  </div>
                ))}
              >
                <Where of={run} />
              </Named>
            ),
          },
          {
            title: 'Guards',
            cell: ({ firedCount, unexaminedCount, quietCount }) => (
              <Group gap={4} wrap="nowrap">
                {firedCount > 0 && <Badge tone="bad">{firedCount} fired</Badge>}
                {unexaminedCount > 0 && <Badge tone="unexamined">{unexaminedCount} did not run</Badge>}
                {quietCount > 0 && <Badge tone="good">{quietCount} quiet</Badge>}
              </Group>
            ),
          },
          { title: 'When', end: true, cell: ({ at }) => <Time at={at} /> },
        ]}
      />
    </Section>
  );
}
