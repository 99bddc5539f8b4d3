import '@mantine/charts/styles.css';
import { LineChart } from '@mantine/charts';
import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { usePages } from '../../api/use-pages.js';
import { Disclosure } from '../../ui/disclosure.js';
import { Badge, Status } from '../../ui/status.js';
import { PagedTable } from '../../ui/table.js';
import { count } from '../../ui/words.js';
import {
  ProbeReadingsDocument,
  type ProbeSeriesQuery,
  type ShownWindowFragment as Window,
} from '../operations.generated.js';
import { describeSpans, toneOfSpan } from './spans.js';
import { MOMENT, Track } from './track.js';

type Series = ProbeSeriesQuery['probeSeries'][number];

const VALUE = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export function ProbeChart({
  of: { probeId, probeName, spans },
  window,
}: {
  readonly of: Series;
  readonly window: Window;
}): ReactNode {
  const readings = spans.reduce((sum, it) => sum + it.passCount + it.failCount + it.inconclusiveCount, 0);
  const points = spans.map(({ startsAt, endsAt, lowest, highest }) => ({
    atMs: (Date.parse(startsAt) + Date.parse(endsAt)) / 2,
    lowest,
    highest,
  }));
  return (
    <Stack gap={6} role="group" aria-label={`Probe ${probeName}`}>
      <Text size="sm">
        <b>{probeName}</b>{' '}
        <Text span inherit c="dimmed">
          {describeSpans(spans)}
        </Text>
      </Text>
      {points.some(({ highest }) => highest !== null) && (
        <LineChart
          h={110}
          data={points}
          dataKey="atMs"
          curveType="linear"
          connectNulls={false}
          tickLine="none"
          strokeWidth={1.5}
          dotProps={{ r: 1.5, strokeWidth: 0 }}
          textColor="var(--mantine-color-dimmed)"
          gridColor="var(--line)"
          valueFormatter={(value) => VALUE.format(value)}
          withXAxis={false}
          xAxisProps={{ type: 'number', domain: [Date.parse(window.opensAt), Date.parse(window.closesAt)] }}
          yAxisProps={{ width: 48, tickCount: 3 }}
          tooltipProps={{ labelFormatter: (atMs) => typeof atMs === 'number' && MOMENT.format(atMs) }}
          lineChartProps={{ title: `Values of ${probeName}`, margin: { top: 8, right: 8, bottom: 6, left: 0 } }}
          series={[
            { name: 'lowest', label: 'Lowest', color: 'var(--neutral)' },
            { name: 'highest', label: 'Highest', color: 'var(--busy)' },
          ]}
        />
      )}
      <Track
        of={window}
        label={describeSpans(spans)}
        stretches={spans.map((span) => ({
          from: span.startsAt,
          to: span.endsAt,
          tone: toneOfSpan(span),
          title: describeSpans([span]),
        }))}
      />
      <Disclosure summary={count(readings, 'reading')}>
        <Readings windowId={window.id} probeId={probeId} name={probeName} />
      </Disclosure>
    </Stack>
  );
}

function Readings({
  name,
  ...variables
}: {
  readonly windowId: string;
  readonly probeId: string;
  readonly name: string;
}): ReactNode {
  return (
    <Stack gap="xs">
      <PagedTable
        label={`Readings of ${name}`}
        pages={usePages(ProbeReadingsDocument, variables, { on: ['WINDOW'], size: 10 })}
        empty={null}
        columns={[
          { title: 'Reading', main: true, cell: ({ summary }) => summary },
          {
            title: 'Result',
            cell: ({ status, counts }) =>
              counts ? <Status of={status} /> : <Badge tone="unexamined">Does not count</Badge>,
          },
          { title: 'Value', end: true, cell: ({ value }) => value !== null && VALUE.format(value) },
          { title: 'When', end: true, cell: ({ at }) => MOMENT.format(new Date(at)) },
        ]}
      />
    </Stack>
  );
}
