import { Stack, Text } from '@mantine/core';
import { ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRead } from '../api/use-read.js';
import { Capped } from '../ui/capped.js';
import { To } from '../ui/links.js';
import { Empty, Loaded } from '../ui/states.js';
import { Badge, SeverityLabel, Status } from '../ui/status.js';
import { Table } from '../ui/table.js';
import { type RunDetailsFragment as Run, RunFindingsDocument } from './operations.generated.js';

export function RunFindings({ run }: { readonly run: Run }): ReactNode {
  // They change only with the status, and are costly to read.
  return run.status === 'RUNNING' ? (
    <Empty icon={ShieldAlert} title="Its findings appear when it ends or is held" />
  ) : (
    <Reported key={run.status} run={run} />
  );
}

function Reported({ run: { id, status, repository, notScanned } }: { readonly run: Run }): ReactNode {
  const isWhole = status === 'COMPLETED' && notScanned.length === 0;
  return (
    <Loaded read={useRead(RunFindingsDocument, { id }, { on: [] })}>
      {({ run }) =>
        run?.findings.length ? (
          <Stack gap="xs">
            <Capped items={run.findings}>
              {(shown) => (
                <Table
                  label="Findings of this run"
                  rows={shown}
                  columns={[
                    { title: 'Severity', cell: ({ severity }) => <SeverityLabel of={severity} /> },
                    {
                      title: 'Finding',
                      main: true,
                      cell: ({ title, rule, file, line, reason, package: found }) => (
                        <>
                          <Text size="sm" fw={550}>
                            {title || rule}
                          </Text>
                          <Text size="xs" c="dimmed">
                            {found ? `${found.name} ${found.version}` : `${file}:${line}`} ·{' '}
                            <To
                              to={`/findings?${new URLSearchParams({ repository: repository.id, rule, status: 'any' })}`}
                            >
                              {rule}
                            </To>
                          </Text>
                          {reason && (
                            <Text size="xs" mt={2}>
                              {reason}
                            </Text>
                          )}
                        </>
                      ),
                    },
                    {
                      title: 'Outcome',
                      cell: ({ outcome, verified }) => {
                        if (outcome !== 'FIXABLE') return <Status of={outcome} />;
                        if (verified)
                          return (
                            <Badge tone="waiting">
                              {status === 'AWAITING_APPROVAL' ? 'In the held fix' : 'Verified, not pushed'}
                            </Badge>
                          );
                        return (
                          <Badge tone="busy" plain>
                            Fixable
                          </Badge>
                        );
                      },
                    },
                  ]}
                />
              )}
            </Capped>
          </Stack>
        ) : (
          <Empty
            icon={ShieldAlert}
            title={isWhole ? 'It found nothing' : 'It reported nothing, which does not mean that all is well'}
          >
            {!isWhole && 'The run did not examine everything.'}
          </Empty>
        )
      }
    </Loaded>
  );
}
