import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useRead } from '../api/use-read.js';
import { useDenial } from '../session/me.js';
import { Paused } from '../settings/frame.js';
import { To } from '../ui/links.js';
import { Section } from '../ui/page.js';
import { Loaded, Notice } from '../ui/states.js';
import classes from './home.module.css';
import { HomeOperationsDocument, WaitingDocument } from './operations.generated.js';

const QUEUES = [
  { of: 'approvals', label: 'Fixes to approve', to: '/approvals', color: 'waiting' },
  { of: 'exploited', label: 'Known to be exploited', to: '/findings?kev=yes', color: 'bad' },
  { of: 'critical', label: 'Critical and fixable', to: '/findings?severity=critical&fixable=yes', color: 'bad' },
  { of: 'overdue', label: 'Overdue findings', to: '/findings?overdue=yes', color: 'serious' },
  { of: 'open', label: 'Pull requests to merge', to: '/pull-requests?stage=open', color: 'busy' },
] as const;

/** They take a row only while something is in one of them. */
const CASE_QUEUES = [
  { of: 'verified', label: 'Cases to decide', to: '/cases?band=verified', color: 'waiting' },
  { of: 'attention', label: 'Cases that need attention', to: '/cases?band=needs_attention', color: 'bad' },
  { of: 'recurrences', label: 'Recurrences to decide', to: '/cases/recurrences?status=waiting', color: 'bad' },
  { of: 'unbuilt', label: 'Cases to build', to: '/cases?band=waiting_for_you', color: 'waiting' },
  { of: 'lessons', label: 'Lessons to review', to: '/cases/lessons?status=waiting', color: 'waiting' },
] as const;

export function Waiting(): ReactNode {
  const read = useRead(
    WaitingDocument,
    {},
    { on: ['APPROVAL', 'CASE', 'FEED', 'FINDING', 'FIX_REQUEST', 'LESSON', 'RECURRENCE'] },
  );
  return (
    <Section title="Waiting for you">
      <Loaded read={read} rows={2}>
        {(queues) => (
          <div className={classes['tiles']} data-fives>
            {[...QUEUES, ...(CASE_QUEUES.some(({ of }) => queues[of].nodes.length > 0) ? CASE_QUEUES : [])].map(
              ({ of, label, to, color }) => {
                const { nodes, pageInfo } = queues[of];
                // Without the catalog, none is not the same as zero.
                const isUnknown =
                  of === 'exploited' &&
                  nodes.length === 0 &&
                  !queues.feeds.some(({ name, refreshedAt }) => name === 'KEV' && refreshedAt);
                return (
                  <Link key={of} to={to} className={classes['tile']}>
                    <span
                      className={classes['figure']}
                      style={{ color: `var(--${nodes.length > 0 ? color : 'neutral'})` }}
                    >
                      {isUnknown ? '–' : nodes.length}
                      {pageInfo.hasNextPage && '+'}
                    </span>
                    <Text span size="sm">
                      {label}
                    </Text>
                    {isUnknown && (
                      <Text span size="xs" c="var(--warning)">
                        Not checked: no KEV feed
                      </Text>
                    )}
                  </Link>
                );
              },
            )}
          </div>
        )}
      </Loaded>
    </Section>
  );
}

export function OperationNotices(): ReactNode {
  const { data } = useRead(
    HomeOperationsDocument,
    {},
    { on: ['ORGANISATION', 'PARKED_MESSAGE'], enabled: !useDenial('SEE_OPERATIONS') },
  );
  return (
    <>
      {data?.organisation.paused && <Paused action={<To to="/settings">Settings</To>} />}
      {Boolean(data?.parkedMessages.nodes.length) && (
        <Notice tone="warning" title="Some work was set aside" action={<To to="/settings/health">Parked messages</To>}>
          A service kept failing on a message, and waits for someone to replay it.
        </Notice>
      )}
    </>
  );
}
