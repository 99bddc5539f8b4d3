import { Code } from '@mantine/core';
import { Plus, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePages } from '../api/use-pages.js';
import { CONNECTORS } from '../settings/frame.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { DialogButton } from '../ui/dialog.js';
import { Named } from '../ui/named.js';
import { Section } from '../ui/page.js';
import { ACTIONS, RowActions } from '../ui/row-actions.js';
import { Empty } from '../ui/states.js';
import { type Column, PagedTable } from '../ui/table.js';
import { EntryDialog } from './entry-dialog.js';
import { ActionCatalogDocument, DeleteActionDocument, type EntryFragment as Entry } from './operations.generated.js';

const COLUMNS: readonly Column<Entry>[] = [
  {
    title: 'Action',
    main: true,
    cell: ({ name, description, command }) => (
      <>
        <Named detail={description}>{name}</Named>
        {command && <Code style={{ overflowWrap: 'anywhere' }}>{command}</Code>}
      </>
    ),
  },
  { title: 'Runner', phone: 'labelled', cell: ({ runnerName }) => runnerName },
  { title: 'Platform', cell: ({ platform }) => platform },
  {
    title: 'Afterwards',
    phone: 'hidden',
    cell: ({ windowHours, rollback }) =>
      windowHours && `Watch for ${windowHours} h${rollback ? `; rollback: ${rollback}` : ''}`,
  },
  {
    ...ACTIONS,
    cell: (entry) => (
      <RowActions>
        <DialogButton
          size="compact-sm"
          needs={CONNECTORS}
          aria-label={`Edit ${entry.name}`}
          dialog={(close) => <EntryDialog entry={entry} close={close} />}
        >
          Edit
        </DialogButton>
        <ConfirmButton
          verb="Delete"
          name={entry.name}
          needs={CONNECTORS}
          operation={DeleteActionDocument}
          variables={{ runnerId: entry.runnerId, name: entry.name }}
        >
          Proposals of it that have yet to start are cancelled, approved or not.
        </ConfirmButton>
      </RowActions>
    ),
  },
];

export function Catalog(): ReactNode {
  const pages = usePages(ActionCatalogDocument, {}, { on: ['RUNNER'] });
  return (
    <Section
      title="Catalog"
      description="All that can be proposed. The model sees names, descriptions and parameters, and never a command."
      actions={
        <DialogButton icon={Plus} needs={CONNECTORS} dialog={(close) => <EntryDialog close={close} />}>
          Define an action
        </DialogButton>
      }
    >
      <PagedTable
        label="Catalog"
        pages={pages}
        columns={COLUMNS}
        empty={
          <Empty icon={SquareTerminal} title="No action yet">
            Define a command with a placeholder for each value that a proposal gives.
          </Empty>
        }
      />
    </Section>
  );
}
