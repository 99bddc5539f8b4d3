import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Outside, To } from '../ui/links.js';
import { Facts, Section } from '../ui/page.js';
import { Badge } from '../ui/status.js';
import { Time } from '../ui/time.js';
import { actorName, count, dollars, words } from '../ui/words.js';
import { type Case, classLabel } from './labels.js';
import { Receipt } from './receipt.js';

export function CaseDetails({ of }: { readonly of: Case }): ReactNode {
  const { repository, findingIds, repeatCount, rejections } = of;
  const among = (name: 'environment' | 'service'): ReactNode =>
    of[name] && <To to={`/cases?${new URLSearchParams({ [name]: of[name] })}`}>{of[name]}</To>;
  return (
    <>
      <Section title="Details">
        <Facts
          of={{
            Repository: repository && <To to={`/cases?repository=${repository.id}`}>{repository.name}</To>,
            Branch: of.branch,
            Environment: among('environment'),
            Service: among('service'),
            From: findingIds[0] ? (
              <To to={`/findings/${findingIds[0]}`}>{count(findingIds.length, 'finding')}</To>
            ) : (
              <Outside href={of.url}>{words(of.source)}</Outside>
            ),
            Ticket: of.ticket,
            Class: of.fixClass && classLabel(of.fixClass),
            Opened: (
              <>
                <Time at={of.openedAt} />
                {of.openedUnattended && ', by itself'}
              </>
            ),
            Repeated: repeatCount > 0 && (
              <>
                {count(repeatCount, 'time')}, last <Time at={of.lastReportedAt} />
              </>
            ),
            Ended: of.endedAt && <Time at={of.endedAt} />,
            Cost: dollars(of.costUsd),
          }}
        />
      </Section>
      <Merge of={of} />
      {rejections.length > 0 && (
        <Section title="Rejections" description="The next brief and build are given these.">
          {rejections.map(({ at, by, reason }) => (
            <div key={at}>
              <Text size="sm" style={{ whiteSpace: 'pre-wrap' }}>
                {reason}
              </Text>
              <Text size="xs" c="dimmed">
                {actorName(by)}, <Time at={at} />
              </Text>
            </div>
          ))}
        </Section>
      )}
    </>
  );
}

function Merge({ of: { id, merge, decision } }: { readonly of: Case }): ReactNode {
  if (!merge) return null;
  const by = actorName(merge.by);
  return (
    <Section title="Merge">
      <Facts
        of={{
          Decided: !merge.approved ? (
            <>
              <Badge tone="warning">Unapproved</Badge> By hand on the forge{by && `, by ${by}`}
            </>
          ) : decision.automatic ? (
            `By policy, under the switch that ${by} pressed`
          ) : (
            `Approved by ${by}`
          ),
          Merged: <Time at={merge.at} />,
          Head: merge.head.slice(0, 12),
          Commit: merge.commit.slice(0, 12),
          Receipt: !decision.receipt && (merge.approved ? 'Not signed yet' : 'A merge by hand has none'),
        }}
      />
      {decision.receipt && <Receipt text={decision.receipt} name={`merge-${id}`} />}
    </Section>
  );
}
