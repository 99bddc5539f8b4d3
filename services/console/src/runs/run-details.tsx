import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { INSTALL } from '../api/install.js';
import { useRead } from '../api/use-read.js';
import { Outside, To } from '../ui/links.js';
import { Facts, Section } from '../ui/page.js';
import { Status } from '../ui/status.js';
import { Time } from '../ui/time.js';
import { actorName, count, dollars } from '../ui/words.js';
import { RunCaseDocument, type RunDetailsFragment as Run } from './operations.generated.js';
import { durationOf } from './run-labels.js';

export function RunDetails({ run }: { readonly run: Run }): ReactNode {
  const { repository, fixRequest, approval, traceId, usage } = run;
  const { input, output, cacheRead, cacheWrite } = usage.tokens;
  const caseId = useRead(RunCaseDocument, { runId: run.id }, { on: ['CASE'], enabled: run.goal !== 'SCAN' }).data?.cases
    .nodes[0]?.id;
  const published = run.fixes.findLast(({ commit }) => commit);
  return (
    <>
      <Section title="Details">
        <Facts
          of={{
            Repository: <To to={`/runs?repository=${repository.id}`}>{repository.name}</To>,
            Branch: `${run.branch} at ${run.commit.slice(0, 7)}`,
            'Pull request': fixRequest?.number && (
              <>
                <Outside href={fixRequest.url}>#{fixRequest.number}</Outside> <Status of={fixRequest.stage} />
              </>
            ),
            Pushed: published && `${published.commit?.slice(0, 7)} to ${published.branch}`,
            'Part of': caseId ? (
              <To to={`/cases/${caseId}`}>A case</To>
            ) : (
              fixRequest?.batchId && <To to={`/batches/${fixRequest.batchId}`}>A bulk fix</To>
            ),
            'Asked by': actorName(run.requester),
            Started: <Time at={run.startedAt} />,
            Took: durationOf(run),
            Approval: approval && (
              <>
                <Status of={approval.status} /> {approval.decidedBy && `by ${actorName(approval.decidedBy)}`}
              </>
            ),
            Scanners: run.scanners.map(({ name, fileCount }) => `${name}, ${count(fileCount, 'file')}`).join('; '),
            Advisories:
              run.advisories.length > 0 &&
              run.advisories.map(({ ecosystem, newestRecordAtMs }) => (
                <div key={ecosystem}>
                  {ecosystem}, newest <Time at={new Date(newestRecordAtMs).toISOString()} />
                </div>
              )),
            Trace:
              traceId &&
              (INSTALL.traceUrl ? (
                <Outside href={INSTALL.traceUrl.replaceAll('{traceId}', traceId)}>Open the trace</Outside>
              ) : (
                <Text span size="xs" ff="monospace" title="Set SUTURE_TRACE_URL to make this a link">
                  {traceId}
                </Text>
              )),
          }}
        />
      </Section>
      <Section title="Cost">
        {usage.turns === 0 ? (
          <Text size="sm" c="dimmed">
            No model was called.
          </Text>
        ) : (
          <Facts
            of={{
              Total: `${dollars(usage.costUsd)}${usage.estimated ? ', partly estimated' : ''}`,
              Turns: usage.turns,
              'Tokens in': (input + cacheRead + cacheWrite).toLocaleString('en'),
              'From the cache': cacheRead.toLocaleString('en'),
              'Tokens out': output.toLocaleString('en'),
            }}
          />
        )}
      </Section>
    </>
  );
}
