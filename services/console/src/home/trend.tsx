import '@mantine/charts/styles.css';
import { BarChart } from '@mantine/charts';
import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { useRead } from '../api/use-read.js';
import { To } from '../ui/links.js';
import { Section } from '../ui/page.js';
import { Loaded } from '../ui/states.js';
import { SEVERITIES, severityColor, SeverityLabel } from '../ui/status.js';
import { words } from '../ui/words.js';
import { TrendDocument } from './operations.generated.js';

const DAY = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });
const SERIES = SEVERITIES.map((severity) => ({ severity, name: severity.toLowerCase() as Lowercase<typeof severity> }));

export function Trend({ from }: { readonly from: string }): ReactNode {
  const read = useRead(TrendDocument, { from }, { on: ['FINDING', 'COVERAGE'], keepPrevious: true, costly: true });
  return (
    <Section title="Open findings" description="At the end of each day in UTC, on the branches that were tracked then.">
      <Loaded read={read} rows={6}>
        {({ backlogHistory: days }) => (
          <>
            <Group gap="lg" fz="sm" mb={4} style={{ rowGap: 4 }}>
              {SERIES.map(({ severity, name }) => (
                <Group key={name} gap={6}>
                  <SeverityLabel of={severity} />
                  <To to={`/findings?severity=${name}`}>{days.at(-1)?.counts[name].toLocaleString('en')} now</To>
                </Group>
              ))}
            </Group>
            <BarChart
              h={200}
              pl={10}
              type="stacked"
              dataKey="day"
              tickLine="none"
              textColor="var(--mantine-color-dimmed)"
              gridColor="var(--line)"
              yAxisProps={{ allowDecimals: false, width: 'auto' }}
              xAxisProps={{ minTickGap: 32 }}
              barChartProps={{ title: 'Open findings by severity, for each day' }}
              data={days.map(({ day, counts }) => ({ day: DAY.format(new Date(day)), ...counts }))}
              series={SERIES.map(({ severity, name }) => ({
                name,
                label: words(name),
                color: severityColor(severity),
              }))}
            />
          </>
        )}
      </Loaded>
    </Section>
  );
}
