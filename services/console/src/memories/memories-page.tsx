import { Box } from '@mantine/core';
import { Brain, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../api/use-action.js';
import { usePages } from '../api/use-pages.js';
import { useRead } from '../api/use-read.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { DialogButton } from '../ui/dialog.js';
import { FilterRow, useFilters } from '../ui/filters.js';
import { Page } from '../ui/page.js';
import { useRepositoryNames } from '../ui/repository-select.js';
import { RowSwitch } from '../ui/row-switch.js';
import { Empty, Notice, Problem } from '../ui/states.js';
import { Badge } from '../ui/status.js';
import { PagedTable, RowLink } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { useAddress } from '../ui/use-address.js';
import { words } from '../ui/words.js';
import { MemoryDialog } from './memory-dialog.js';
import {
  DeleteMemoryDocument,
  EditMemoryDocument,
  MemoriesDocument,
  MemoryByIdDocument,
} from './operations.generated.js';
import { Usage } from './usage.js';

const CHOICES = { scope: ['GLOBAL', 'REPOSITORY'] } as const;

export function Component(): ReactNode {
  const [address, change] = useAddress();
  const openId = address.get('memory');
  const { scope, isFiltered, ...chosen } = useFilters(CHOICES);
  // The global ones are every repository's.
  const repositoryId = scope === 'GLOBAL' ? null : chosen.repositoryId;
  const pages = usePages(MemoriesDocument, { repositoryId, scope }, { on: ['MEMORY'] });
  const names = new Map(useRepositoryNames().data?.map(({ id, name }) => [id, name]));
  const edit = useAction(EditMemoryDocument);
  return (
    <Page
      title="Memories"
      description="Short facts that agents carry between runs. A run loads the global ones and those of its repository."
      actions={
        <DialogButton
          variant="filled"
          icon={Plus}
          needs="MANAGE_MEMORIES"
          dialog={(close) => <MemoryDialog repositoryId={repositoryId} close={close} />}
        >
          Add a memory
        </DialogButton>
      }
    >
      <FilterRow label="Memories" choices={CHOICES}>
        <Box w={{ base: '100%', sm: 280 }} ml="auto">
          <Usage repositoryId={repositoryId} />
        </Box>
      </FilterRow>
      {openId && <OpenMemory key={openId} id={openId} close={() => change({ memory: null })} />}
      <PagedTable
        label="Memories"
        pages={pages}
        columns={[
          {
            title: 'Memory',
            main: true,
            cell: ({ id, title, description }) => (
              <RowLink
                to={`?${new URLSearchParams({ ...Object.fromEntries(address), memory: id })}`}
                detail={description}
              >
                {title}
              </RowLink>
            ),
          },
          { title: 'Scope', cell: ({ repositoryId: id }) => (id ? (names.get(id) ?? 'One repository') : 'Global') },
          {
            title: 'Source',
            cell: ({ source }) => (
              <Badge plain tone={source === 'AGENT' ? 'waiting' : 'neutral'}>
                {words(source)}
              </Badge>
            ),
          },
          { title: 'Changed', phone: 'hidden', cell: ({ updatedAt }) => <Time at={updatedAt} /> },
          {
            title: 'Persistent',
            phone: 'labelled',
            cell: ({ id, title, persistent }) => (
              <RowSwitch
                label={`Persistent: ${title}`}
                needs="MANAGE_MEMORIES"
                checked={persistent}
                onChange={(checked) => edit.run({ input: { id, persistent: checked } })}
              />
            ),
          },
          {
            title: 'Actions',
            untitled: true,
            end: true,
            cell: ({ id, title }) => (
              <ConfirmButton
                verb="Delete"
                name={title}
                needs="MANAGE_MEMORIES"
                operation={DeleteMemoryDocument}
                variables={{ id }}
              >
                Its text is erased for good, also from the runs that read it.
              </ConfirmButton>
            ),
          },
        ]}
        empty={
          <Empty icon={Brain} title={isFiltered ? 'No memory in this scope' : 'No memory yet'}>
            Add what a fix must respect, such as “Change the manifest only; CI regenerates the lockfile”. Agents add
            their own as they work.
          </Empty>
        }
      />
    </Page>
  );
}

function OpenMemory({ id, close }: { readonly id: string; readonly close: () => void }): ReactNode {
  const { data, error } = useRead(MemoryByIdDocument, { id }, { on: ['MEMORY'] });
  if (!data) return <Problem error={error} title="That memory could not be loaded" />;
  return data.memory ? (
    <MemoryDialog memory={data.memory} close={close} />
  ) : (
    <Notice>That memory was deleted, or is not yours to see.</Notice>
  );
}
