import { Group, Paper, Skeleton, Stack, Text } from '@mantine/core';
import { lazy, type ReactNode, Suspense } from 'react';
import { usePages } from '../../api/use-pages.js';
import { useRead } from '../../api/use-read.js';
import { To } from '../../ui/links.js';
import { Named } from '../../ui/named.js';
import { Loaded } from '../../ui/states.js';
import { Status, toneOf } from '../../ui/status.js';
import { PagedTable } from '../../ui/table.js';
import { Time, useByClock } from '../../ui/time.js';
import { actorName, words } from '../../ui/words.js';
import { Pointer } from '../result-fields.js';
import {
  ProbeSeriesDocument,
  type ShownWindowFragment as Window,
  WindowEntriesDocument,
} from '../operations.generated.js';
import classes from './timeline.module.css';
import { MOMENT, Track } from './track.js';

// The chart library is large, and most cases have no probe's readings.
const ProbeChart = lazy(async () => ({ default: (await import('./probe-chart.js')).ProbeChart }));

export function Timeline({ of: window }: { readonly of: Window }): ReactNode {
  const { id: windowId, opensAt, closesAt, state, rollback } = window;
  const entries = usePages(WindowEntriesDocument, { windowId }, { on: ['WINDOW'], size: 20 });
  const series = useRead(ProbeSeriesDocument, { windowId }, { on: ['WINDOW'] });
  const now = useByClock((nowMs) => `${new Date(nowMs).toISOString().slice(0, 16)}Z`);
  const marks = (entries.read.data?.page.nodes ?? []).map(({ at, name, status }) => ({
    from: at,
    tone: toneOf(status),
    title: name,
  }));
  return (
    <>
      <Paper withBorder p="sm">
        <Stack gap="md">
          <Stack gap={8} mt={4}>
            <Track
              of={window}
              label="The window, with a mark for each entry of its record"
              stretches={[
                {
                  from: opensAt,
                  to: state === 'WATCHING' ? now : (rollback?.recordedAt ?? closesAt),
                  tone: 'neutral',
                  title: 'Opened',
                },
                ...marks.toReversed(),
                ...(rollback ? [{ from: rollback.recordedAt, tone: 'bad', title: 'Rolled back' } as const] : []),
              ]}
            />
            <Group justify="space-between" className={classes['scaled']} fz="xs" c="dimmed" gap="xs">
              <span>{MOMENT.format(new Date(opensAt))}</span>
              <span>
                {MOMENT.format(new Date(closesAt))}
                {state === 'WATCHING' && (
                  <>
                    , <Time at={closesAt} />
                  </>
                )}
              </span>
            </Group>
          </Stack>
          <Loaded read={series} rows={1}>
            {({ probeSeries }) =>
              probeSeries.length === 0 ? (
                <Text size="sm" c="dimmed">
                  No <To to="/settings/probes">probe</To> has read in this window.
                </Text>
              ) : (
                <Suspense fallback={<Skeleton h={150} aria-busy />}>
                  {probeSeries.map((each) => (
                    <ProbeChart key={each.probeId} of={each} window={window} />
                  ))}
                  <Text size="xs" c="dimmed">
                    An HTTP probe's value is its milliseconds to answer, and a query's is that of its worst series.
                  </Text>
                </Suspense>
              )
            }
          </Loaded>
        </Stack>
      </Paper>
      {entries.read.data?.page.nodes.length !== 0 && (
        <PagedTable
          label="The window's record"
          pages={entries}
          empty={null}
          columns={[
            {
              title: 'Recorded',
              main: true,
              cell: ({ name, summary, pointer }) => (
                <Named
                  detail={
                    <>
                      {summary}
                      <Pointer to={pointer} />
                    </>
                  }
                >
                  {name}
                </Named>
              ),
            },
            { title: 'Result', cell: ({ status }) => <Status of={status} /> },
            { title: 'Kind', phone: 'hidden', cell: ({ kind }) => words(kind) },
            { title: 'By', cell: ({ recordedBy }) => actorName(recordedBy) },
            { title: 'When', end: true, cell: ({ at }) => <Time at={at} /> },
          ]}
        />
      )}
    </>
  );
}
