import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useRead } from '../api/use-read.js';
import { Diff } from '../runs/diff.js';
import { VerdictSummary } from '../runs/verdict.js';
import { Disclosure, Verbatim } from '../ui/disclosure.js';
import { To } from '../ui/links.js';
import { Section } from '../ui/page.js';
import { Loaded, Notice } from '../ui/states.js';
import { Badge } from '../ui/status.js';
import { Time } from '../ui/time.js';
import { actorName } from '../ui/words.js';
import { CheckList } from './checks.js';
import type { Case } from './labels.js';
import { CaseAttemptsDocument } from './operations.generated.js';
import { BuildButton } from './steps.js';

export function Build({ of }: { readonly of: Case }): ReactNode {
  const { id, build, attempts } = of;
  if (!build && attempts.length === 0) return null;
  return (
    <Section
      title="Build"
      description={
        build && (build.unattended ? 'It started by itself.' : `Asked for by ${actorName(build.requester)}.`)
      }
      actions={of.phase === 'PROPOSED' && <BuildButton of={of} />}
    >
      {build?.retriedFor && <Notice title="It was made anew after CI failed">{build.retriedFor}</Notice>}
      <div>
        {attempts
          .map((attempt, at) => (
            <Disclosure
              key={attempt.id}
              summary={
                <>
                  <Text span inherit fw={600}>
                    Attempt {at + 1}
                    {attempt.number > 1 && ', a retry'}
                  </Text>
                  {attempt.digest || attempt.checks.length > 0 ? (
                    <VerdictSummary checks={attempt.checks} />
                  ) : (
                    <Badge tone="unexamined">No patch</Badge>
                  )}
                  <Text span inherit c="dimmed" ml="auto">
                    <Time at={attempt.startedAt} />
                  </Text>
                </>
              }
            >
              <Attempt caseId={id} of={attempt} />
            </Disclosure>
          ))
          .toReversed()}
      </div>
    </Section>
  );
}

function Attempt({ caseId, of }: { readonly caseId: string; readonly of: Case['attempts'][number] }): ReactNode {
  const read = useRead(CaseAttemptsDocument, { id: caseId }, { on: [], version: JSON.stringify(of) });
  return (
    <Loaded read={read} rows={3}>
      {({ case: found }) => {
        const { diff, declined, objections = [], evidence = [] } = found?.attempts.find(({ id }) => id === of.id) ?? {};
        return (
          <Stack gap="sm">
            {declined && (
              <Notice tone="warning" title="It made no patch">
                {declined}
              </Notice>
            )}
            {objections.length > 0 && <Verbatim>{objections.join('\n\n')}</Verbatim>}
            <CheckList checks={of.checks} evidence={evidence} />
            {diff && <Diff text={diff} name={`suture-${of.id}`} />}
            <To to={`/runs/${of.runId}`}>Its run, with the transcript and the cost</To>
          </Stack>
        );
      }}
    </Loaded>
  );
}
