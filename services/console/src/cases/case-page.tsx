import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { CaseActions } from '../actions/case-actions.js';
import { useRead } from '../api/use-read.js';
import { Disclosure, Verbatim } from '../ui/disclosure.js';
import { NoSuch } from '../ui/no-such.js';
import { Page, Section, WithAside } from '../ui/page.js';
import { Loaded } from '../ui/states.js';
import { SeverityLabel } from '../ui/status.js';
import { Brief } from './brief.js';
import { Build } from './build.js';
import { CaseDetails } from './case-details.js';
import { Checks } from './checks.js';
import { Decision } from './decision.js';
import { type Case, CaseStatus } from './labels.js';
import { NextStep } from './next-step.js';
import { EditCaseButton } from './open-case.js';
import { CaseDiffDocument, CaseDocument } from './operations.generated.js';
import { LessonCard } from './prevention/lesson.js';
import { Recurrences } from './prevention/recurrences.js';
import { PullRequest } from './pull-request.js';
import { RecordedChecks } from './recorded-checks.js';
import { CloseButton } from './steps.js';
import { Windows } from './window/windows.js';

const PARENT = { label: 'Cases', to: '/cases' };

export function Component(): ReactNode {
  const { id = '' } = useParams();
  const read = useRead(CaseDocument, { id }, { on: ['CASE', 'RUN', 'WINDOW', 'LESSON', 'MEMORY', 'RECURRENCE'] });
  return (
    <Loaded read={read}>
      {({ case: found }) => (found ? <CasePage key={found.id} of={found} /> : <NoSuch thing="case" parent={PARENT} />)}
    </Loaded>
  );
}

function CasePage({ of }: { readonly of: Case }): ReactNode {
  const { id, digest, text, lessons } = of;
  const diff = useRead(CaseDiffDocument, { id }, { on: [], enabled: digest !== null, version: digest });
  const ended = of.endedAt && 'This case has ended.';
  // Once there is a window it is what a reader came for.
  const isWatched = of.windows.length > 0;
  return (
    <Page
      title={of.title}
      parent={PARENT}
      description={
        <Group gap="xs" mt={6} aria-live="polite">
          <SeverityLabel of={of.severity} />
          <CaseStatus of={of} />
        </Group>
      }
      actions={
        <>
          <EditCaseButton of={of} obstacle={ended} />
          <CloseButton id={id} obstacle={ended} />
        </>
      }
    >
      <WithAside aside={<CaseDetails of={of} />}>
        <NextStep of={of} />
        <Decision of={of} shown={diff.data?.case} />
        <CaseActions caseId={id} ended={of.endedAt !== null} />
        {of.recurrences.length > 0 && (
          <Section title="Recurrences" description="The guard of this fix has fired on later code.">
            <Recurrences filter={{ caseId: id }} />
          </Section>
        )}
        {isWatched && <Windows of={of} />}
        {lessons.length > 0 && (
          <Section title="Lessons" description="No agent sees a lesson until a person has accepted it.">
            {lessons.map((lesson) => (
              <LessonCard key={lesson.id} of={lesson} />
            ))}
          </Section>
        )}
        {text && (
          <Disclosure summary="What was reported" open={!of.brief}>
            <Verbatim>{text}</Verbatim>
          </Disclosure>
        )}
        <Brief of={of} />
        <Checks of={of} />
        <PullRequest of={of} diff={diff} />
        <Build of={of} />
        <RecordedChecks of={of} />
        {!isWatched && <Windows of={of} />}
      </WithAside>
    </Page>
  );
}
