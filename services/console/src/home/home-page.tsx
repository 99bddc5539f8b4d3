import { SegmentedControl, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { WaitingActions } from '../actions/waiting-actions.js';
import { useAll } from '../api/use-all.js';
import { Page } from '../ui/page.js';
import { Loaded } from '../ui/states.js';
import { DAY_MS, useByClock } from '../ui/time.js';
import { useAddress } from '../ui/use-address.js';
import { Coverage } from './coverage.js';
import { Figures } from './figures.js';
import { GuidedStart } from './guided-start.js';
import { HomeCoverageDocument } from './operations.generated.js';
import { Trend } from './trend.js';
import { OperationNotices, Waiting } from './waiting.js';

const PERIODS = ['7', '30', '90'];

export function Component(): ReactNode {
  const [address, change] = useAddress();
  const days = PERIODS.find((period) => period === address.get('days')) ?? '30';
  const from = useByClock(
    (nowMs) => `${new Date(nowMs - (Number(days) - 1) * DAY_MS).toISOString().slice(0, 10)}T00:00:00Z`,
  );
  const coverage = useAll(HomeCoverageDocument, {}, { on: ['COVERAGE', 'REPOSITORY'] });
  const hasScan = coverage.data?.some(({ scannedAt, state }) => scannedAt && state !== 'OFF');
  return (
    <Page
      title="Home"
      actions={
        hasScan && (
          <SegmentedControl
            size="xs"
            aria-label="Period"
            data={PERIODS.map((value) => ({ value, label: `${value} days` }))}
            value={days}
            onChange={(chosen) => change({ days: chosen })}
          />
        )
      }
    >
      <OperationNotices />
      <WaitingActions />
      <Loaded read={coverage}>
        {(branches) =>
          hasScan ? (
            <Stack gap="xl">
              <Waiting />
              <Trend from={from} />
              <Figures from={from} />
              <Coverage branches={branches} />
            </Stack>
          ) : (
            <GuidedStart branches={branches} />
          )
        }
      </Loaded>
    </Page>
  );
}
