import type { ReactNode } from 'react';
import { Badge, type Tone } from '../ui/status.js';
import type { ActionStatus as Standing } from './operations.generated.js';

/** An approval is no success here: only a command that exited with 0 looks like one. */
const STANDINGS: Readonly<Record<Standing, readonly [Tone, string]>> = {
  PROPOSED: ['waiting', 'Awaits approval'],
  APPROVED: ['waiting', 'Awaits its runner'],
  RUNNING: ['busy', 'Running'],
  SUCCEEDED: ['good', 'Succeeded'],
  FAILED: ['bad', 'Failed'],
  UNKNOWN: ['unexamined', 'Result unknown'],
  REFUSED: ['bad', 'Refused by its runner'],
  EXPIRED: ['warning', 'Expired'],
  REJECTED: ['neutral', 'Rejected'],
  CANCELLED: ['neutral', 'Cancelled'],
};

export function ActionStatus({ of }: { readonly of: Standing }): ReactNode {
  const [tone, label] = STANDINGS[of];
  return <Badge tone={tone}>{label}</Badge>;
}
