import { Group, Tabs } from '@mantine/core';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { useRead } from '../api/use-read.js';
import { Capped } from '../ui/capped.js';
import { Outside, To } from '../ui/links.js';
import { NoSuch } from '../ui/no-such.js';
import { Page, Section, WithAside } from '../ui/page.js';
import { Loaded, Notice } from '../ui/states.js';
import { useAddress } from '../ui/use-address.js';
import { count, words } from '../ui/words.js';
import { HeldFix } from './approval.js';
import { Attempt, Attempts } from './attempts.js';
import { Events } from './events.js';
import { type RunDetailsFragment as Run, RunDocument } from './operations.generated.js';
import { Progress } from './progress.js';
import { RunActions } from './run-actions.js';
import { RunDetails } from './run-details.js';
import { RunFindings } from './run-findings.js';
import { resultOf, RunStatus, titleOf } from './run-labels.js';
import { MemoriesRead, Transcript } from './transcript.js';
import { VerdictSummary } from './verdict.js';

const PARENT = { label: 'Runs', to: '/runs' };
const PANELS = {
  attempts: Attempts,
  findings: RunFindings,
  transcript: Transcript,
  memories: MemoriesRead,
  events: Events,
};

type Panel = keyof typeof PANELS;

export function Component(): ReactNode {
  const { id = '' } = useParams();
  return (
    <Loaded read={useRead(RunDocument, { id }, { on: ['RUN', 'APPROVAL', 'FIX_REQUEST'] })}>
      {({ run }) => (run ? <RunPage key={run.id} run={run} /> : <NoSuch thing="run" parent={PARENT} />)}
    </Loaded>
  );
}

function RunPage({ run }: { readonly run: Run }): ReactNode {
  const { approval } = run;
  const held = approval?.status === 'WAITING' && run.fixes.findLast(({ digest }) => digest === approval.digest);
  const judged = run.goal === 'VERIFY' && run.fixes.at(-1);
  return (
    <Page
      title={titleOf(run)}
      parent={held ? { label: 'Awaiting approval', to: '/approvals' } : PARENT}
      description={
        <Group gap="xs" mt={6} aria-live="polite">
          <RunStatus of={run} />
          {judged ? <VerdictSummary checks={judged.checks} /> : resultOf(run)}
        </Group>
      }
      actions={<RunActions run={run} />}
    >
      <WithAside aside={<RunDetails run={run} />}>
        <Progress run={run} />
        <Notices run={run} />
        {held && <HeldFix run={run} approval={approval} fix={held} />}
        {judged && (
          <Section title="Verdict">
            <Attempt runId={run.id} fix={judged} />
          </Section>
        )}
        <Panels run={run} first={run.goal === 'FIX' && !held ? 'attempts' : 'findings'} />
      </WithAside>
    </Page>
  );
}

function Notices({
  run: { status, reason, continuedAs, notScanned, warnings, fixRequest, fixes },
}: {
  readonly run: Run;
}): ReactNode {
  const isProposed = fixRequest?.stage === 'OPEN' && fixes.some((fix) => fix.status === 'PUBLISHED');
  return (
    <>
      {reason && (
        <Notice tone={status === 'FAILED' ? 'bad' : 'neutral'} title={words(status)}>
          {reason}
        </Notice>
      )}
      {continuedAs && (
        <Notice>
          The branch had moved. <To to={`/runs/${continuedAs}`}>A second run</To> checks the approved fix on its new
          head.
        </Notice>
      )}
      {isProposed && (
        <Notice
          tone={fixRequest.draft ? 'warning' : 'good'}
          title={fixRequest.draft ? 'Opened as a draft: its build or tests did not pass' : 'Ready for review'}
        >
          {fixRequest.number ? (
            <Outside href={fixRequest.url}>Pull request #{fixRequest.number}</Outside>
          ) : (
            `It is on the branch ${fixRequest.branch}.`
          )}
        </Notice>
      )}
      {notScanned.length > 0 && (
        <Notice tone="unexamined" title={`${count(notScanned.length, 'file')} not scanned`}>
          <FileNotes notes={notScanned} />
        </Notice>
      )}
      {warnings.length > 0 && (
        <Notice tone="warning" title={count(warnings.length, 'warning')}>
          <FileNotes notes={warnings} />
        </Notice>
      )}
    </>
  );
}

function FileNotes({ notes }: { readonly notes: Run['notScanned'] }): ReactNode {
  return (
    <Capped items={notes} step={5}>
      {(shown) =>
        shown.map(({ file, reason }, at) => (
          <div key={at}>
            {file}: {reason}
          </div>
        ))
      }
    </Capped>
  );
}

function Panels({ run, first }: { readonly run: Run; readonly first: Panel }): ReactNode {
  const [address, change] = useAddress();
  const names: Panel[] = run.goal === 'FIX' ? (Object.keys(PANELS) as Panel[]) : ['findings', 'events'];
  const chosen = names.find((name) => name === address.get('tab')) ?? first;
  const Chosen = PANELS[chosen];
  return (
    <Tabs value={chosen} onChange={(tab) => change({ tab })}>
      <Tabs.List>
        {names.map((name) => (
          <Tabs.Tab key={name} value={name} px={{ base: 6, xs: 10 }}>
            {words(name)}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      <Tabs.Panel value={chosen} pt="sm">
        <Chosen run={run} />
      </Tabs.Panel>
    </Tabs>
  );
}
