import { Stack, Text } from '@mantine/core';
import { Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { Capped } from '../ui/capped.js';
import { Disclosure } from '../ui/disclosure.js';
import { Empty } from '../ui/states.js';
import { Status } from '../ui/status.js';
import type { FixFieldsFragment as Fix, RunDetailsFragment as Run } from './operations.generated.js';
import { Checks, FixDiff, useDiff, VerdictSummary } from './verdict.js';

export function Attempts({ run: { id, fixes, status, approval } }: { readonly run: Run }): ReactNode {
  if (fixes.length === 0) {
    return status === 'RUNNING' ? (
      <Empty icon={Wrench} title="No attempt has a verdict yet">
        Each appears here as the verifier judges it.
      </Empty>
    ) : (
      <Empty icon={Wrench} title="No patch was proposed">
        “Findings” says why each was left.
      </Empty>
    );
  }
  return (
    <div>
      <Capped items={fixes.toReversed()}>
        {(shown) =>
          shown.map((fix, at) => (
            <Disclosure
              key={fix.id}
              // A held fix is already on the page.
              open={at === 0 && approval?.status !== 'WAITING'}
              summary={
                <>
                  <Text span inherit fw={600}>
                    Attempt {fixes.length - at}
                  </Text>
                  <Status of={fix.status} />
                  <VerdictSummary checks={fix.checks} />
                </>
              }
            >
              <Attempt runId={id} fix={fix} />
            </Disclosure>
          ))
        }
      </Capped>
    </div>
  );
}

export function Attempt({ runId, fix }: { readonly runId: string; readonly fix: Fix }): ReactNode {
  return (
    <Stack gap="sm">
      <Checks of={fix} />
      <FixDiff read={useDiff(runId, fix)} />
      <Text size="xs" c="dimmed" ff="monospace">
        {fix.digest}
      </Text>
    </Stack>
  );
}
