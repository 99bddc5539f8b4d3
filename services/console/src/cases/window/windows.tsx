import { Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Disclosure } from '../../ui/disclosure.js';
import { Section } from '../../ui/page.js';
import { Notice } from '../../ui/states.js';
import { Badge, Status } from '../../ui/status.js';
import { Time } from '../../ui/time.js';
import { actorName } from '../../ui/words.js';
import type { Case } from '../labels.js';
import { Receipt } from '../receipt.js';
import { Pointer } from '../result-fields.js';
import type { ShownWindowFragment as Window } from '../operations.generated.js';
import { Timeline } from './timeline.js';
import { OpenWindowButton, WindowActions } from './window-actions.js';

const SOURCES = { MERGE: 'the merge', ACTION: 'an action', HAND: 'a person' };

export function Windows({ of: { id, windows, endedAt } }: { readonly of: Case }): ReactNode {
  const [latest, ...earlier] = windows;
  if (endedAt && !latest) return null;
  const canPass = latest?.state === 'WATCHING' && latest.outcome !== 'FAILED';
  return (
    <Section
      title="Recovery window"
      description={
        !latest && 'It has none. One opens when its fix is merged, or by hand for a deployment made elsewhere.'
      }
      actions={!endedAt && !canPass && <OpenWindowButton caseId={id} digest={latest?.digest ?? ''} />}
    >
      {latest && (
        <>
          <Group gap="xs" aria-live="polite">
            <Standing of={latest} />
          </Group>
          <Record key={latest.id} of={latest} />
        </>
      )}
      {earlier.map((window) => (
        <Disclosure
          key={window.id}
          summary={
            <>
              <Time at={window.opensAt} />
              <Standing of={window} />
            </>
          }
        >
          <Record of={window} />
        </Disclosure>
      ))}
    </Section>
  );
}

/** Only `recovered` is green: a window that passed and was then rolled back is not. */
function Standing({ of: { state, outcome, recovered, summary } }: { readonly of: Window }): ReactNode {
  return (
    <>
      <Status of={state} />
      {recovered ? <Badge tone="good">Recovered</Badge> : outcome && outcome !== 'PASSED' && <Status of={outcome} />}
      <Text span size="sm">
        {summary}
      </Text>
    </>
  );
}

function Record({ of: window }: { readonly of: Window }): ReactNode {
  const { id, environment, source, digest, rollback, rollbackReceipt } = window;
  return (
    <Stack gap="sm">
      {rollback && (
        <Notice
          tone="warning"
          title={`${actorName(rollback.recordedBy)} recorded a rollback`}
          action={rollbackReceipt && <Receipt text={rollbackReceipt} name={`rollback-${id}`} />}
        >
          {rollback.reason}
          <div>
            <Time at={rollback.recordedAt} />, {environment} had {rollback.digest}.
          </div>
          <Pointer to={rollback.pointer} />
        </Notice>
      )}
      <Timeline of={window} />
      <WindowActions of={window} />
      <Text size="xs" c="dimmed">
        Opened by {SOURCES[source]}, in {environment}, on {digest}
      </Text>
    </Stack>
  );
}
