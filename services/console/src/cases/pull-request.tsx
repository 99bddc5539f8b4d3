import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Read } from '../api/use-read.js';
import { Diff } from '../runs/diff.js';
import { Outside } from '../ui/links.js';
import { Section } from '../ui/page.js';
import { Loaded, Notice } from '../ui/states.js';
import { Badge, Status } from '../ui/status.js';
import type { Case } from './labels.js';
import type { CaseDiffQuery } from './operations.generated.js';

export function PullRequest({ of, diff }: { readonly of: Case; readonly diff: Read<CaseDiffQuery> }): ReactNode {
  const { pullRequest, digest, decision, merge } = of;
  if (!pullRequest && !digest) return null;
  const isBehind = decision.stage === 'UNCHECKED' || (merge && merge.digest !== digest);
  return (
    <Section title={pullRequest ? 'Pull request' : 'The change'}>
      {pullRequest && (
        <Group gap="xs" fz="sm">
          {pullRequest.number !== null && <Outside href={pullRequest.url}>#{pullRequest.number}</Outside>}
          <Status of={pullRequest.stage} />
          {pullRequest.touched && <Badge tone="warning">A person pushed to it</Badge>}
          <Text span inherit c="dimmed">
            {pullRequest.branch} at {pullRequest.head.slice(0, 7)}
          </Text>
        </Group>
      )}
      {digest && isBehind && (
        <Notice tone="unexamined">This is the change that was last checked, and not the pull request's head.</Notice>
      )}
      {digest && (
        <Loaded read={diff} rows={4}>
          {({ case: shown }) => (
            <>
              {shown?.diff ? (
                <Diff text={shown.diff} name={`suture-${shown.digest?.slice(-8)}`} />
              ) : (
                <Notice>There is no diff to show.</Notice>
              )}
              <Text size="xs" c="dimmed" ff="monospace">
                {shown?.digest}
              </Text>
            </>
          )}
        </Loaded>
      )}
    </Section>
  );
}
