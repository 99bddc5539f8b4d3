import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Badge } from '../ui/status.js';
import { Time } from '../ui/time.js';
import { words } from '../ui/words.js';
import type { FindingRowFragment as Finding } from './operations.generated.js';

export function Exploited(): ReactNode {
  return (
    <Badge tone="bad" plain title="In CISA's catalog of known exploited vulnerabilities">
      Exploited
    </Badge>
  );
}

export function Due({ of: { dueAt, overdue } }: { readonly of: Pick<Finding, 'dueAt' | 'overdue'> }): ReactNode {
  if (!dueAt) return null;
  return overdue ? (
    <Text span inherit c="var(--bad)" fw={550}>
      <Time at={dueAt} />, overdue
    </Text>
  ) : (
    <Time at={dueAt} />
  );
}

export function percent(chance: number): string {
  return chance < 0.001 ? '< 0.1%' : `${(chance * 100).toFixed(1)}%`;
}

/** Where it stands: its status, or while it is open, whether it can be fixed. */
export function Standing({
  of: { status, closedAs, fixable, outcome, blockedBy },
}: {
  readonly of: Finding;
}): ReactNode {
  if (closedAs && status === 'CLOSED')
    return <Badge tone={closedAs === 'FIXED' ? 'good' : 'neutral'}>{words(closedAs)}</Badge>;
  if (status !== 'OPEN') return <Badge>{words(status)}</Badge>;
  if (blockedBy.length > 0) return <Badge tone="waiting">Awaits a release</Badge>;
  if (outcome === 'COULD_NOT_FIX') return <Badge tone="bad">Fix failed</Badge>;
  return fixable ? (
    <Badge tone="busy" plain>
      Fixable
    </Badge>
  ) : (
    <Badge tone="warning">No automatic fix</Badge>
  );
}

/** From the project down to the package. */
export function Path({ of: path }: { readonly of: readonly string[] }): ReactNode {
  return (
    <Text component="div" size="xs" ff="monospace" c="dimmed">
      {path.slice(0, -1).map((step) => `${step} → `)}
      <Text span inherit fw={600} c="var(--mantine-color-text)">
        {path.at(-1)}
      </Text>
    </Text>
  );
}
