import { Progress, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useRead } from '../api/use-read.js';
import { useDenial } from '../session/me.js';
import { Section } from '../ui/page.js';
import { Loaded } from '../ui/states.js';
import { count, dollars } from '../ui/words.js';
import classes from './home.module.css';
import { FixStatisticsDocument, HomeBudgetDocument } from './operations.generated.js';

const NONE = '–';

export function Figures({ from }: { readonly from: string }): ReactNode {
  const read = useRead(
    FixStatisticsDocument,
    { from },
    { on: ['FINDING', 'FIX_REQUEST', 'WINDOW'], keepPrevious: true, costly: true },
  );
  return (
    <Section title="Fixing">
      <Loaded read={read} rows={3}>
        {({
          fixStatistics: {
            fixedCount,
            medianSecondsToFix,
            openedCount,
            endedCount,
            fixRate,
            mergedCount,
            declinedCount,
            mergeRate,
            watchedCount,
            rolledBackCount,
            rollbackRate,
          },
        }) => (
          <div className={classes['tiles']}>
            <Figure label="Time to fix" value={medianSecondsToFix === null ? NONE : duration(medianSecondsToFix)}>
              {fixedCount > 0
                ? `The median of ${count(fixedCount, 'fixed finding')}`
                : 'No finding was fixed in this period'}
            </Figure>
            <Figure label="Fix rate" value={percent(fixRate)}>
              {fixRate === null
                ? 'No request for a fix has ended'
                : `${openedCount} of ${count(openedCount + endedCount, 'request')} led to a pull request`}
            </Figure>
            <Figure label="Merge rate" value={percent(mergeRate)}>
              {mergeRate === null
                ? 'No pull request was merged or declined'
                : `${mergedCount} merged, ${declinedCount} declined`}
            </Figure>
            <Figure label="Rollback rate" value={percent(rollbackRate)}>
              {rollbackRate === null
                ? 'No fix was watched in a recovery window'
                : `${rolledBackCount} of ${count(watchedCount, 'watched fix', 'watched fixes')} rolled back`}
            </Figure>
            <Spend />
          </div>
        )}
      </Loaded>
    </Section>
  );
}

function Spend(): ReactNode {
  const label = 'Unattended spend today';
  const denial = useDenial('SEE_OPERATIONS');
  const { data, error } = useRead(HomeBudgetDocument, {}, { on: ['BUDGET', 'ORGANISATION'], enabled: !denial });
  if (!data)
    return (
      <Figure label={label} value={NONE}>
        {denial ?? error?.message}
      </Figure>
    );
  const { spentUsd, limitUsd, refusedCount } = data.budget;
  return (
    <Figure label={label} value={dollars(spentUsd)}>
      Of a budget of {dollars(limitUsd)}
      {refusedCount > 0 && `, which stopped ${count(refusedCount, 'call')}`}
      <Progress
        aria-label={label}
        size="sm"
        mt={6}
        value={spentUsd >= limitUsd ? 100 : (100 * spentUsd) / limitUsd}
        color={refusedCount > 0 ? 'var(--bad)' : undefined}
      />
    </Figure>
  );
}

function Figure({
  label,
  value,
  children,
}: {
  readonly label: string;
  readonly value: string;
  readonly children: ReactNode;
}): ReactNode {
  return (
    <div className={classes['tile']}>
      <Text size="sm">{label}</Text>
      <span className={classes['figure']}>{value}</span>
      <Text component="div" size="xs" c="dimmed">
        {children}
      </Text>
    </div>
  );
}

function percent(rate: number | null): string {
  return rate === null ? NONE : rate.toLocaleString('en', { style: 'percent' });
}

function duration(seconds: number): string {
  if (seconds < 5400) return count(Math.max(1, Math.round(seconds / 60)), 'minute');
  return seconds < 172_800 ? count(Math.round(seconds / 3600), 'hour') : count(Math.round(seconds / 86_400), 'day');
}
