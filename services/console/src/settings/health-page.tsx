import { Paper, SimpleGrid, Text } from '@mantine/core';
import { useInterval } from '@mantine/hooks';
import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../api/use-action.js';
import { usePages } from '../api/use-pages.js';
import { useRead } from '../api/use-read.js';
import { ActionButton } from '../ui/guarded.js';
import { To } from '../ui/links.js';
import { Named } from '../ui/named.js';
import { Section } from '../ui/page.js';
import { ACTIONS } from '../ui/row-actions.js';
import { Empty, Loaded } from '../ui/states.js';
import { Badge, Status } from '../ui/status.js';
import { PagedTable, Table } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { SettingsPage } from './frame.js';
import {
  ConsumersDocument,
  FeedsDocument,
  ParkedMessagesDocument,
  RefreshFeedsDocument,
  ReplayMessageDocument,
} from './operations.generated.js';

/** A service that has stopped sends no change, so this is asked for. */
const LAG_EVERY_MS = 5000;

export function Component(): ReactNode {
  return (
    <SettingsPage>
      <Lag />
      <Parked />
      <Feeds />
    </SettingsPage>
  );
}

function Lag(): ReactNode {
  const read = useRead(ConsumersDocument, {}, { on: [] });
  useInterval(() => void read.refetch(), LAG_EVERY_MS, { autoInvoke: true });
  return (
    <Section
      title="Consumer lag"
      description="Messages that each service has yet to take. If a number only grows, its service has stopped or needs more replicas."
    >
      <Loaded read={read} rows={3}>
        {({ consumers }) => (
          <SimpleGrid cols={{ base: 2, sm: 3, lg: 6 }} spacing="xs">
            {consumers.map(({ id, service, reads, waiting, inProgress }) => (
              <Paper key={id} withBorder p="sm">
                <Text size="sm" fw={550} mb={4}>
                  {reads === 'events' ? service : `${service}: ${reads}`}
                </Text>
                <Badge plain tone={waiting > 0 ? 'warning' : 'neutral'}>
                  {waiting.toLocaleString('en')} waiting
                </Badge>
                {Boolean(inProgress) && (
                  <Text size="xs" c="dimmed" mt={4}>
                    {inProgress} in progress
                  </Text>
                )}
              </Paper>
            ))}
          </SimpleGrid>
        )}
      </Loaded>
    </Section>
  );
}

function Parked(): ReactNode {
  const pages = usePages(ParkedMessagesDocument, {}, { on: ['PARKED_MESSAGE'], size: 20 });
  return (
    <Section
      title="Parked messages"
      description="A service sets aside a message that it keeps failing on. Mend the cause, then replay it."
    >
      <PagedTable
        label="Parked messages"
        pages={pages}
        empty={<Empty title="No message is parked" />}
        columns={[
          {
            title: 'Message',
            main: true,
            cell: ({ subject, error }) => <Named detail={error}>{subject.split('.').at(-1)}</Named>,
          },
          { title: 'Service', cell: ({ service }) => service },
          { title: 'Run', cell: ({ runId }) => runId && <To to={`/runs/${runId}`}>Its run</To> },
          { title: 'Parked', cell: ({ parkedAt }) => <Time at={parkedAt} /> },
          { ...ACTIONS, cell: ({ id }) => <Replay id={id} /> },
        ]}
      />
    </Section>
  );
}

/** The answer waits for the service's handler, which a second press would run again. */
function Replay({ id }: { readonly id: string }): ReactNode {
  const replay = useAction(ReplayMessageDocument, { done: 'Its service has handled the message.' });
  return (
    <ActionButton size="compact-sm" needs="CHANGE_SETTINGS" loading={replay.pending} onClick={() => replay.run({ id })}>
      Replay
    </ActionButton>
  );
}

function Feeds(): ReactNode {
  const read = useRead(FeedsDocument, {}, { on: ['FEED'] });
  const refresh = useAction(RefreshFeedsDocument);
  return (
    <Section
      title="Feeds"
      description="Findings are only as new as these."
      actions={
        <ActionButton
          icon={RefreshCw}
          needs="CHANGE_SETTINGS"
          loading={refresh.pending}
          onClick={() => refresh.run({})}
        >
          Refresh now
        </ActionButton>
      }
    >
      <Loaded read={read} rows={2}>
        {({ feeds }) =>
          feeds.length === 0 ? (
            <Empty title="No feed has been read yet">The first scan reads those that it needs.</Empty>
          ) : (
            <Table
              label="Feeds"
              rows={feeds}
              columns={[
                {
                  title: 'Feed',
                  main: true,
                  cell: ({ name, origin, problem }) => <Named detail={problem ?? origin}>{name}</Named>,
                },
                { title: 'Status', cell: ({ status }) => <Status of={status} /> },
                { title: 'Records', end: true, phone: 'labelled', cell: ({ count }) => count.toLocaleString('en') },
                {
                  title: 'Refreshed',
                  end: true,
                  phone: 'labelled',
                  cell: ({ refreshedAt }) => (refreshedAt ? <Time at={refreshedAt} /> : 'Never'),
                },
              ]}
            />
          )
        }
      </Loaded>
    </Section>
  );
}
