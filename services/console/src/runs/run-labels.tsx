import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Badge, Status } from '../ui/status.js';
import { DAY_MS, useByClock } from '../ui/time.js';
import { count, words } from '../ui/words.js';
import type { RunRowFragment as Run } from './operations.generated.js';

const SOON_DAYS = 3;

export function titleOf({ goal, repository, pullRequest, verifiedSubjects }: Run): string {
  const where = `${repository.name}${pullRequest ? ` #${pullRequest}` : ''}`;
  if (goal === 'VERIFY') return `Verification in ${where}`;
  return goal === 'FIX'
    ? fixTitle(verifiedSubjects, where)
    : `${words(goal)} ${goal === 'SCAN' ? 'of' : 'in'} ${where}`;
}

export function fixTitle([first, second, ...others]: readonly string[], where: string): string {
  if (!first) return `Fix in ${where}`;
  const more = others.length > 0 ? `${others.length + 1} more` : second;
  return `Fix ${first}${more ? ` and ${more}` : ''} in ${where}`;
}

/** A run that completed may still have left files unscanned, have fixed nothing, or have refuted what it verified. */
export function RunStatus({ of: run }: { readonly of: Run }): ReactNode {
  if (run.status !== 'COMPLETED') return <Status of={run.status} />;
  if (run.notScanned.length > 0)
    return <Badge tone="unexamined">{count(run.notScanned.length, 'file')} not scanned</Badge>;
  if (run.goal === 'VERIFY') return <Badge>Ended</Badge>;
  return run.goal === 'FIX' && run.verifiedCount === 0 && run.findingCount > 0 ? (
    <Badge tone="warning">Nothing fixed</Badge>
  ) : (
    <Status of="COMPLETED" />
  );
}

export function resultOf({ status, goal, findingCount, fixedCount, verifiedCount, notScanned }: Run): string {
  if (status === 'AWAITING_APPROVAL') return `Would fix ${count(verifiedCount, 'finding')}`;
  if (goal === 'UNDO' || goal === 'VERIFY' || status !== 'COMPLETED') return '';
  if (goal === 'SCAN') return findingCount === 0 && notScanned.length > 0 ? '' : count(findingCount, 'finding');
  return fixedCount < verifiedCount
    ? `Verified for ${count(verifiedCount, 'finding')}`
    : `Fixed ${count(fixedCount, 'finding')}`;
}

export function durationOf({ startedAt, endedAt }: Run): string {
  if (!endedAt) return '';
  const seconds = Math.max(1, Math.round((Date.parse(endedAt) - Date.parse(startedAt)) / 1000));
  return seconds < 120
    ? `${seconds} s`
    : seconds < 7200
      ? `${Math.round(seconds / 60)} min`
      : `${Math.round(seconds / 3600)} h`;
}

export function DaysLeft({ until }: { readonly until: string }): ReactNode {
  const days = Number(useByClock((nowMs) => String(Math.ceil((Date.parse(until) - nowMs) / DAY_MS))));
  return (
    <Text span inherit c={days <= SOON_DAYS ? 'var(--bad)' : undefined} title={new Date(until).toLocaleString()}>
      {days > 1 ? `${days} days left` : 'Under a day left'}
    </Text>
  );
}
