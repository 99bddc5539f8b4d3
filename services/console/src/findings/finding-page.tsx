import { Group, Paper, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { usePages } from '../api/use-pages.js';
import { useRead } from '../api/use-read.js';
import { OpenCaseButton } from '../cases/open-case.js';
import { Capped } from '../ui/capped.js';
import { Outside, To } from '../ui/links.js';
import { NoSuch } from '../ui/no-such.js';
import { Facts, Page, Section, WithAside } from '../ui/page.js';
import { Loaded, Notice } from '../ui/states.js';
import { SeverityLabel } from '../ui/status.js';
import { PagedTable } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { words } from '../ui/words.js';
import { DismissButton, RestoreButton } from './dismissal.js';
import { SEVERITY, STANDING, TITLE } from './finding-columns.js';
import { FixNowButton } from './fix-now.js';
import { Due, Exploited, Path, percent, Standing } from './labels.js';
import { type Finding, NextStep, obstacleToFix } from './next-step.js';
import {
  FindingDocument,
  FindingsDocument,
  RemediationCaseDocument,
  RemediationsDocument,
} from './operations.generated.js';
import { TicketButton } from './ticket.js';

const PARENT = { label: 'Findings', to: '/findings' };

export function Component(): ReactNode {
  const { id = '' } = useParams();
  return (
    <Loaded read={useRead(FindingDocument, { id }, { on: ['FINDING'] })}>
      {({ finding }) =>
        finding ? <FindingPage key={finding.id} finding={finding} /> : <NoSuch thing="finding" parent={PARENT} />
      }
    </Loaded>
  );
}

function FindingPage({ finding }: { readonly finding: Finding }): ReactNode {
  const { id, title, rule, status, paths, guidance, package: found } = finding;
  const filter = { remediationIds: [finding.remediationId] };
  const remediation = useRead(RemediationsDocument, { filter, first: 1 }, { on: ['FINDING', 'FIX_REQUEST'] }).data?.page
    .nodes[0];
  const latestCase = useRead(RemediationCaseDocument, { remediationId: finding.remediationId }, { on: ['CASE'] }).data
    ?.cases.nodes[0];
  const siblings = usePages(FindingsDocument, { filter }, { on: ['FINDING'], size: 10 });
  return (
    <Page
      title={title || rule}
      parent={PARENT}
      description={
        <Group gap="xs" mt={6}>
          <SeverityLabel of={finding.severity} />
          {finding.kev && <Exploited />}
          <Standing of={finding} />
          {found && `${found.name} ${found.version}`}
        </Group>
      }
      actions={
        <>
          <TicketButton ids={[id]} />
          {status === 'DISMISSED' ? (
            <RestoreButton ids={[id]} />
          ) : (
            <DismissButton ids={[id]} obstacle={status === 'CLOSED' && 'It is closed.'} />
          )}
          <OpenCaseButton
            findingId={id}
            obstacle={
              status === 'OPEN'
                ? latestCase?.endedAt === null && 'It has an open case.'
                : `It is ${status.toLowerCase()}.`
            }
          />
          <FixNowButton
            variant="filled"
            id={id}
            name={found?.name ?? rule}
            obstacle={obstacleToFix(finding, remediation?.fixRequest)}
          />
        </>
      }
    >
      <WithAside aside={<Details of={finding} />}>
        <NextStep finding={finding} request={remediation?.fixRequest} />
        {latestCase && (
          <Notice action={<To to={`/cases/${latestCase.id}`}>See the case</To>}>
            It has a case: {words(latestCase.band).toLowerCase()}.
          </Notice>
        )}
        {guidance && (
          <Section title="Guidance">
            <Text style={{ whiteSpace: 'pre-wrap' }}>{guidance}</Text>
          </Section>
        )}
        {paths.length > 0 && (
          <Section
            title="Dependency paths"
            description={finding.direct ? 'The project asks for this package itself.' : 'It comes in through these.'}
          >
            <Paper withBorder p="sm">
              <Stack gap={6}>
                <Capped items={paths} step={10}>
                  {(shown) => shown.map((path, at) => <Path key={at} of={path} />)}
                </Capped>
              </Stack>
            </Paper>
          </Section>
        )}
        {(remediation?.findingCount ?? 0) > 1 && (
          <Section title="One remediation" description="These are fixed together.">
            <PagedTable
              label="Findings of this remediation"
              pages={siblings}
              columns={[SEVERITY, TITLE, STANDING]}
              empty={null}
            />
          </Section>
        )}
      </WithAside>
    </Page>
  );
}

function Details({ of: finding }: { readonly of: Finding }): ReactNode {
  const { package: found, rule, ticket, epss, line, endLine } = finding;
  return (
    <Section title="Details">
      <Facts
        of={{
          Repository: <To to={`/findings?repository=${finding.repositoryId}`}>{finding.repository.name}</To>,
          Branch: finding.branch,
          'Goes to':
            finding.teams.length > 0 &&
            finding.teams.map(({ id, name }) => (
              <div key={id}>
                <To to={`/findings?team=${id}`}>{name}</To>
              </div>
            )),
          File: `${finding.file}:${line}${endLine && endLine > line ? `–${endLine}` : ''}`,
          [found ? 'Advisory' : 'Rule']: <Outside href={finding.url}>{rule}</Outside>,
          'Also known as': finding.aliases.join(', '),
          Weakness: finding.cwes.join(', '),
          Kind: words(finding.kind),
          Image: finding.image,
          'Used in': finding.usage && words(finding.usage),
          'Fixed in': finding.fixedImage ?? finding.fixedIn,
          EPSS: epss !== null && `${percent(epss)} in 30 days`,
          Ticket: ticket && <Outside href={ticket.url}>{ticket.key}</Outside>,
          Opened: <Time at={finding.openedAt} />,
          Due: finding.dueAt && <Due of={finding} />,
          'Found by': finding.scanners.join(', '),
          Elsewhere: (
            <>
              <div>
                <To to={`/findings?${new URLSearchParams({ rule })}`}>Findings like it</To>
              </div>
              {found && (
                <To to={`/inventory?${new URLSearchParams({ package: found.name })}`}>Who uses {found.name}</To>
              )}
            </>
          ),
        }}
      />
    </Section>
  );
}
