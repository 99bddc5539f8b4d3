import { TextInput } from '@mantine/core';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../../api/use-action.js';
import { usePages } from '../../api/use-pages.js';
import { ConfirmButton } from '../../ui/confirm-button.js';
import { Dialog, DialogButton } from '../../ui/dialog.js';
import { Named } from '../../ui/named.js';
import { Section } from '../../ui/page.js';
import { ACTIONS, RowActions } from '../../ui/row-actions.js';
import { Empty } from '../../ui/states.js';
import { PagedTable } from '../../ui/table.js';
import { TeamsSelect } from '../../ui/teams-select.js';
import { useDraft } from '../../ui/use-draft.js';
import { words } from '../../ui/words.js';
import { namesOf, RoleSelect } from './access.js';
import {
  GroupMappingsDocument,
  MapGroupDocument,
  type MemberRole,
  UnmapGroupDocument,
} from './operations.generated.js';

export function Groups(): ReactNode {
  const pages = usePages(GroupMappingsDocument, {}, { on: ['PEOPLE'], size: 20 });
  return (
    <Section
      title="Groups"
      description="The identity provider's groups, and what each gives to those who sign in."
      actions={
        <DialogButton
          icon={Plus}
          needs="MANAGE_MEMBERS"
          dialog={(close) => <GroupDialog saved={{ group: '', role: 'VIEWER', teams: [] }} close={close} />}
        >
          Map a group
        </DialogButton>
      }
    >
      <PagedTable
        label="Groups"
        pages={pages}
        empty={
          <Empty title="No group is mapped">Until one is, nobody can sign in through the identity provider.</Empty>
        }
        columns={[
          { title: 'Group', main: true, cell: ({ group }) => <Named>{group}</Named> },
          { title: 'Role', cell: ({ role }) => words(role) },
          { title: 'Teams', wraps: true, cell: ({ teams }) => namesOf(teams) },
          {
            ...ACTIONS,
            cell: ({ group, role, teams }) => (
              <RowActions>
                <DialogButton
                  size="compact-sm"
                  needs="MANAGE_MEMBERS"
                  dialog={(close) => (
                    <GroupDialog saved={{ group, role, teams: teams.map(({ id }) => id) }} close={close} />
                  )}
                >
                  Edit
                </DialogButton>
                <ConfirmButton
                  verb="Unmap"
                  name={group}
                  needs="MANAGE_MEMBERS"
                  operation={UnmapGroupDocument}
                  variables={{ group }}
                >
                  Its people lose what it gave them.
                </ConfirmButton>
              </RowActions>
            ),
          },
        ]}
      />
    </Section>
  );
}

function GroupDialog({
  saved,
  close,
}: {
  readonly saved: { group: string; role: MemberRole; teams: string[] };
  readonly close: () => void;
}): ReactNode {
  const { values, text, field } = useDraft(saved);
  const map = useAction(MapGroupDocument, { inline: true, onDone: close });
  return (
    <Dialog
      title={saved.group || 'Map a group'}
      confirm="Save"
      action={map}
      onClose={close}
      onConfirm={() => map.run({ input: values })}
    >
      {!saved.group && (
        <TextInput
          label="Group"
          description="As the identity provider names it."
          required
          data-autofocus
          {...text('group')}
        />
      )}
      <RoleSelect {...text('role')} />
      <TeamsSelect {...field('teams')} />
    </Dialog>
  );
}
