import { Group, Paper, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useRead } from '../api/use-read.js';
import { Disclosure, Verbatim } from '../ui/disclosure.js';
import { Facts } from '../ui/page.js';
import { Loaded, Notice } from '../ui/states.js';
import { Badge } from '../ui/status.js';
import { Time } from '../ui/time.js';
import { ActionStatus } from './action-status.js';
import { Command } from './command.js';
import { Decisions } from './decisions.js';
import { type CaseActionFragment as Action, ActionOutputDocument } from './operations.generated.js';

export function ActionCard({ action }: { readonly action: Action }): ReactNode {
  const { id, name, platform, runnerName, command, status, source, requester, reason, exitCode } = action;
  const { approvedBy, startBy, endedAt, windowId, windowHours, windowRefusal } = action;
  const proposer = { PERSON: requester, MODEL: 'the model', WINDOW: 'a failing window' }[source];
  return (
    <Paper component="article" aria-label={`${name} on ${runnerName}`} withBorder p="sm" bg="transparent">
      <Stack gap="xs">
        <Group gap="xs">
          <Text size="sm">
            <b>{name}</b> on <b>{runnerName}</b>
          </Text>
          {platform && <Badge plain>{platform}</Badge>}
          <ActionStatus of={status} />
        </Group>
        <Command>{command}</Command>
        {action.allowed === false && (
          <Notice tone="warning">Its runner does not allow that program, and will refuse it.</Notice>
        )}
        {status === 'UNKNOWN' && (
          <Notice tone="unexamined" title={reason ?? undefined}>
            It may have done all, some or none of its work, and is not run again. See what it did, then settle it.
          </Notice>
        )}
        <Facts
          of={{
            Proposed: (
              <>
                by {proposer}, <Time at={action.proposedAt} />
              </>
            ),
            Why: action.rationale,
            Approved: approvedBy && `by ${approvedBy}`,
            Lapses: startBy && <Time at={startBy} />,
            Started: status === 'RUNNING' && action.startedAt && <Time at={action.startedAt} />,
            Ended: status !== 'UNKNOWN' && endedAt && (
              <>
                <Time at={endedAt} />
                {exitCode !== null && `, with exit code ${exitCode}`}
                {reason && `. ${reason}`}
              </>
            ),
            Window: windowId
              ? `Its success opened one of ${windowHours} h.`
              : windowRefusal && `None. ${windowRefusal}`,
          }}
        />
        {exitCode !== null && (
          <Disclosure summary="Output" open={status === 'FAILED'}>
            <Output id={id} />
          </Disclosure>
        )}
        <Decisions action={action} />
      </Stack>
    </Paper>
  );
}

function Output({ id }: { readonly id: string }): ReactNode {
  const read = useRead(ActionOutputDocument, { id }, { on: [] });
  return (
    <Loaded read={read} rows={1}>
      {({ action }) =>
        action?.output ? <Verbatim>{action.output}</Verbatim> : <Text size="sm">It printed nothing.</Text>
      }
    </Loaded>
  );
}
