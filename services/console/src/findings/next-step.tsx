import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Outside, To } from '../ui/links.js';
import { Notice } from '../ui/states.js';
import { Time } from '../ui/time.js';
import { actorName, words } from '../ui/words.js';
import { JUSTIFICATIONS } from './dismissal.js';
import type { FindingQuery, RemediationRowFragment } from './operations.generated.js';

export type Finding = NonNullable<FindingQuery['finding']>;
type FixRequest = RemediationRowFragment['fixRequest'];

const UNDER_WAY: Readonly<Record<string, string>> = {
  WAITING: "Its fix waits for room under the repository's cap.",
  RUNNING: 'It is being fixed.',
  AWAITING_APPROVAL: 'Its fix is verified, and awaits approval.',
  OPEN: 'Its fix is proposed, and waits to be merged.',
  DECLINED: 'A person closed its pull request. Reopen that to go on.',
};

export function obstacleToFix(
  { status, tracked, fixable }: Finding,
  request: FixRequest | undefined,
): string | undefined {
  if (status !== 'OPEN') return `It is ${status.toLowerCase()}.`;
  if (!tracked) return 'Its branch is no longer tracked.';
  if (!fixable) return 'It has no automatic fix.';
  return request ? UNDER_WAY[request.stage] : undefined;
}

/** The one thing that a reader most needs to know of a finding. */
export function NextStep({
  finding,
  request,
}: {
  readonly finding: Finding;
  readonly request: FixRequest | undefined;
}): ReactNode {
  const { status, closedAs, closedAt, dismissal, exclusion, reason, blockedBy, fixable, outcome } = finding;
  if (status === 'CLOSED')
    return (
      <Notice tone={closedAs === 'FIXED' ? 'good' : 'neutral'}>
        Closed as {words(closedAs ?? '').toLowerCase()} {closedAt && <Time at={closedAt} />}.
      </Notice>
    );
  if (status === 'DISMISSED' && dismissal) {
    return (
      <Notice title={`Dismissed by ${actorName(dismissal.by)}`}>
        <Text size="sm" style={{ whiteSpace: 'pre-wrap' }}>
          {dismissal.reason}
        </Text>
        {dismissal.notAffected && `${JUSTIFICATIONS[dismissal.notAffected]}. `}It opens again{' '}
        <Time at={dismissal.expiresAt} />.
      </Notice>
    );
  }
  if (status !== 'OPEN') return <Notice title={`${words(status)}, and not fixed`}>{exclusion ?? reason}</Notice>;
  if (!finding.tracked)
    return <Notice tone="unexamined">Its branch is no longer scanned, so this is how it last stood.</Notice>;
  // A request is for the whole remediation, and leaves those of its findings that cannot be fixed.
  if (request && fixable) {
    return (
      <Notice tone="waiting" title={UNDER_WAY[request.stage]}>
        {request.number && (
          <>
            <Outside href={request.url}>Pull request #{request.number}</Outside> ·{' '}
          </>
        )}
        {request.runId && <To to={`/runs/${request.runId}`}>See the run</To>}
      </Notice>
    );
  }
  if (blockedBy.length > 0) {
    return (
      <Notice tone="waiting" title="It cannot be fixed yet">
        {reason && <div>{reason}</div>}
        Suture asks the registry every hour, and waits for {blockedBy.map(awaited).join(', or ')}.
      </Notice>
    );
  }
  if (!fixable)
    return (
      <Notice tone="warning" title="There is no automatic fix">
        {reason} Change it by hand, or dismiss it with a reason.
      </Notice>
    );
  if (outcome === 'COULD_NOT_FIX')
    return (
      <Notice tone="warning" title="The last attempt did not fix it">
        {reason} It can be tried again.
      </Notice>
    );
  const target = finding.fixedImage ?? finding.fixedIn;
  return (
    <Notice tone="busy" title={target ? `Fixed in ${target}` : 'Suture can attempt a fix'}>
      “Fix now” proposes the change in a pull request, once it has been verified.
    </Notice>
  );
}

function awaited({ name, version, waitsFor }: Finding['blockedBy'][number]): string {
  if (waitsFor === 'age') return `${name} ${version} to be old enough`;
  return waitsFor === 'parent' ? `a release of ${name} that allows the fix` : `a fixed release of ${name}`;
}
