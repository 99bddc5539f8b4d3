import { NativeSelect, NumberInput, Switch } from '@mantine/core';
import { Funnel, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction } from '../../api/use-action.js';
import { useRead } from '../../api/use-read.js';
import { ConfirmButton } from '../../ui/confirm-button.js';
import { Dialog, DialogButton } from '../../ui/dialog.js';
import { ActionButton } from '../../ui/guarded.js';
import { Named } from '../../ui/named.js';
import { Section } from '../../ui/page.js';
import { RepositorySelect } from '../../ui/repository-select.js';
import { ACTIONS, RowActions } from '../../ui/row-actions.js';
import { Empty, Loaded } from '../../ui/states.js';
import { SEVERITIES, type Severity } from '../../ui/status.js';
import { Table } from '../../ui/table.js';
import { numberIn, useDraft } from '../../ui/use-draft.js';
import { optionsOf } from '../../ui/words.js';
import { NarrowingsDocument, type NarrowingsQuery, NarrowRepositoryDocument } from './operations.generated.js';

type Narrowing = NarrowingsQuery['casePolicy']['narrowings']['nodes'][number];

/** `floor` is the organisation's. */
export function Narrowings({ floor }: { readonly floor: Severity }): ReactNode {
  const [after, setAfter] = useState<string | null>(null);
  const read = useRead(NarrowingsDocument, { after }, { on: ['CASE_POLICY', 'REPOSITORY'] });
  return (
    <Section
      title="Narrowed repositories"
      description="A repository's policy can be stricter than the organisation's, and never looser."
      actions={
        <DialogButton icon={Plus} needs="CHANGE_SETTINGS" dialog={(close) => <Narrow floor={floor} close={close} />}>
          Narrow a repository
        </DialogButton>
      }
    >
      <Loaded read={read} rows={2}>
        {({
          casePolicy: {
            narrowings: { nodes, pageInfo },
          },
        }) => (
          <>
            {nodes.length === 0 ? (
              <Empty icon={Funnel} title="None is narrowed" />
            ) : (
              <Table
                label="Narrowed repositories"
                rows={nodes.map((it) => ({ id: it.repositoryId, ...it }))}
                columns={[
                  {
                    title: 'Repository',
                    main: true,
                    cell: (row) => <Named detail={describe(row)}>{row.repository.name}</Named>,
                  },
                  { ...ACTIONS, cell: (row) => <Actions of={row} floor={floor} /> },
                ]}
              />
            )}
            {(after ?? pageInfo.hasNextPage) && (
              <ActionButton w="fit-content" onClick={() => setAfter(pageInfo.hasNextPage ? pageInfo.endCursor : null)}>
                {pageInfo.hasNextPage ? 'Next page' : 'First page'}
              </ActionButton>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function describe({ watchOnly, floor, capPercent }: Narrowing): string {
  return [
    watchOnly && 'Watch only',
    floor && `Floor: ${floor.toLowerCase()}`,
    capPercent !== null && `${capPercent}% of the daily budget`,
  ]
    .filter(Boolean)
    .join(' · ');
}

function Actions({ of, floor }: { readonly of: Narrowing; readonly floor: Severity }): ReactNode {
  return (
    <RowActions>
      <DialogButton
        size="compact-sm"
        needs="CHANGE_SETTINGS"
        dialog={(close) => <Narrow of={of} floor={floor} close={close} />}
      >
        Edit
      </DialogButton>
      <ConfirmButton
        verb="Reset"
        name={of.repository.name}
        needs="CHANGE_SETTINGS"
        operation={NarrowRepositoryDocument}
        variables={{ input: { repositoryId: of.repositoryId, floor: null, capPercent: null, watchOnly: false } }}
      >
        Its cases follow the organisation's policy again.
      </ConfirmButton>
    </RowActions>
  );
}

function Narrow({
  of,
  floor,
  close,
}: {
  readonly of?: Narrowing;
  readonly floor: Severity;
  readonly close: () => void;
}): ReactNode {
  const { values, changes, text, field, flag } = useDraft({
    repositoryId: of?.repositoryId ?? null,
    floor: (of?.floor ?? '') as Severity | '',
    capPercent: (of?.capPercent ?? '') as number | string,
    watchOnly: of?.watchOnly ?? false,
  });
  const narrow = useAction(NarrowRepositoryDocument, { inline: true, onDone: close });
  const { repositoryId } = values;
  const change = {
    watchOnly: changes.watchOnly,
    floor: changes.floor === '' ? null : changes.floor,
    capPercent: changes.capPercent === undefined ? undefined : numberIn(changes.capPercent),
  };
  const floors = SEVERITIES.filter((it, at) => at <= SEVERITIES.indexOf(floor) || it === of?.floor);
  return (
    <Dialog
      title={of?.repository.name ?? 'Narrow a repository'}
      confirm="Save"
      obstacle={!repositoryId && 'Choose a repository.'}
      action={narrow}
      onConfirm={() => repositoryId && narrow.run({ input: { repositoryId, ...change } })}
      onClose={close}
    >
      {!of && <RepositorySelect label="Repository" placeholder="Choose one" {...field('repositoryId')} />}
      <NativeSelect
        label="Build floor"
        data={[{ value: '', label: "The organisation's" }, ...optionsOf(floors)]}
        {...text('floor')}
      />
      <NumberInput
        label="Share of the daily budget"
        placeholder="100%"
        suffix="%"
        hideControls
        allowDecimal={false}
        allowNegative={false}
        {...field('capPercent')}
      />
      <Switch label="Watch only" description="Its cases open, and are never built." {...flag('watchOnly')} />
    </Dialog>
  );
}
