import { useInterval } from '@mantine/hooks';
import { Plus, Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePages } from '../api/use-pages.js';
import { CONNECTORS, SettingsPage } from '../settings/frame.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { DialogButton } from '../ui/dialog.js';
import { Named } from '../ui/named.js';
import { Section } from '../ui/page.js';
import { ACTIONS, RowActions } from '../ui/row-actions.js';
import { Empty } from '../ui/states.js';
import { Badge } from '../ui/status.js';
import { type Column, PagedTable } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { Catalog } from './catalog.js';
import { AddRunner, RenewRunner } from './invitation.js';
import { RevokeRunnerDocument, RunnersDocument, type RunnersQuery } from './operations.generated.js';

type Runner = RunnersQuery['page']['nodes'][number];

/** No change tells of a runner's contact. */
const READ_AGAIN_MS = 20_000;

const COLUMNS: readonly Column<Runner>[] = [
  {
    title: 'Runner',
    main: true,
    cell: ({ name, programs, tokenExpiresAt }) => (
      <Named
        detail={
          tokenExpiresAt ? (
            <>
              Its token runs out <Time at={tokenExpiresAt} />
            </>
          ) : (
            programs.length > 0 && `Allows ${programs.join(', ')}`
          )
        }
      >
        {name}
      </Named>
    ),
  },
  { title: 'Status', cell: (runner) => <Standing of={runner} /> },
  {
    title: 'Last contact',
    phone: 'labelled',
    cell: ({ lastContactAt }) => (lastContactAt ? <Time at={lastContactAt} /> : 'Never'),
  },
  {
    ...ACTIONS,
    cell: ({ id, name, status }) => (
      <RowActions>
        <DialogButton
          size="compact-sm"
          needs={CONNECTORS}
          aria-label={`New token for ${name}`}
          dialog={(close) => <RenewRunner id={id} name={name} close={close} />}
        >
          New token
        </DialogButton>
        {status !== 'REVOKED' && (
          <ConfirmButton
            verb="Revoke"
            name={name}
            needs={CONNECTORS}
            operation={RevokeRunnerDocument}
            variables={{ id }}
          >
            Its credential stops working at once, and its actions that have yet to start are cancelled. A command that
            is running is not stopped.
          </ConfirmButton>
        )}
      </RowActions>
    ),
  },
];

export function Component(): ReactNode {
  const pages = usePages(RunnersDocument, {}, { on: ['RUNNER'] });
  useInterval(() => void pages.read.refetch(), READ_AGAIN_MS, { autoInvoke: true });
  return (
    <SettingsPage>
      <Section
        title="Runners"
        description="Each lives where your own tools work, only dials out, and runs what an administrator has approved."
        actions={
          <DialogButton variant="filled" icon={Plus} needs={CONNECTORS} dialog={(close) => <AddRunner close={close} />}>
            Add a runner
          </DialogButton>
        }
      >
        <PagedTable
          label="Runners"
          pages={pages}
          columns={COLUMNS}
          empty={
            <Empty icon={Server} title="No runner yet">
              Add one to restart a service or roll back a release from a case.
            </Empty>
          }
        />
      </Section>
      {Boolean(pages.read.data?.page.nodes.length) && <Catalog />}
    </SettingsPage>
  );
}

function Standing({ of: { status, online } }: { readonly of: Runner }): ReactNode {
  if (status === 'INVITED') return <Badge tone="waiting">Not enrolled</Badge>;
  if (status === 'REVOKED') return <Badge>Revoked</Badge>;
  return online ? <Badge tone="good">Online</Badge> : <Badge tone="warning">Offline</Badge>;
}
