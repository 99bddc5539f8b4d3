import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Status, StatusIcon, statusLabel } from '../ui/status.js';
import { words } from '../ui/words.js';
import type { CaseBand, CaseDetailsFragment, CaseRowFragment } from './operations.generated.js';

export type Case = CaseDetailsFragment;

export const CASE_TABS = [
  { label: 'Cases', to: '/cases' },
  { label: 'Lessons', to: '/cases/lessons' },
  { label: 'Recurrences', to: '/cases/recurrences' },
];

export const BANDS: Readonly<Record<CaseBand, string>> = {
  WAITING_FOR_YOU: 'A person is to scope it, build it or release its held fix.',
  HELD_BY_POLICY: 'Policy keeps it from its build.',
  UNVERIFIED: 'It has a pull request, and not five passes.',
  NEEDS_ATTENTION: 'A step was refused, or failed.',
  VERIFIED: 'Five passes. It waits for a decision.',
  WATCHING: 'Merged, and in its recovery window.',
  IN_PROGRESS: 'Suture is scoping or building it.',
  RESOLVED: 'A watched window passed.',
  CLOSED: 'It ended with no window that passed.',
};

const CHECKS: Readonly<Record<string, string>> = { ci: 'CI', regression: 'Regression test' };

export function checkLabel(name: string): string {
  return CHECKS[name] ?? words(name);
}

/** `DEPENDENCY_UPGRADE` as `Dependency: upgrade`. */
export function classLabel(fixClass: string): string {
  return words(fixClass).replace(' ', ': ');
}

/** One mark for each of the five. */
export function CheckMarks({ of }: { readonly of: CaseRowFragment['checks'] }): ReactNode {
  const labels = of.map(({ name, status }) => `${checkLabel(name)}: ${statusLabel(status).toLowerCase()}`);
  return (
    <Group
      gap={3}
      wrap="nowrap"
      display="inline-flex"
      style={{ verticalAlign: -3 }}
      role="img"
      aria-label={labels.join(', ')}
      title={labels.join('\n')}
    >
      {of.map(({ name, status }) => (
        <StatusIcon key={name} of={status} />
      ))}
    </Group>
  );
}

/** Its band, or within "Needs attention" whether it was refused or failed. */
export function CaseStatus({ of: { band, setback } }: { readonly of: CaseRowFragment }): ReactNode {
  return <Status of={band === 'NEEDS_ATTENTION' && setback?.kind === 'REFUSAL' ? 'REFUSED' : band} />;
}
