import { TextInput } from '@mantine/core';
import { Plus, Users } from 'lucide-react';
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
  AddMemberDocument,
  EditMemberDocument,
  type ShownMemberFragment,
  MembersDocument,
  RemoveMemberDocument,
} from './operations.generated.js';

export function Members(): ReactNode {
  const pages = usePages(MembersDocument, {}, { on: ['PEOPLE'], size: 20 });
  return (
    <Section
      title="Members"
      description="People appear when they sign in. Add any other member, such as a build server, and make it a token."
      actions={
        <DialogButton icon={Plus} needs="MANAGE_MEMBERS" dialog={(close) => <MemberDialog close={close} />}>
          Add a member
        </DialogButton>
      }
    >
      <PagedTable
        label="Members"
        pages={pages}
        empty={
          <Empty icon={Users} title="Only the built-in owner so far">
            Map a group below to let people sign in.
          </Empty>
        }
        columns={[
          {
            title: 'Member',
            main: true,
            cell: ({ name, groups }) => (
              <Named detail={groups.length > 0 && `By the groups ${groups.join(', ')}`}>{name}</Named>
            ),
          },
          { title: 'Role', cell: ({ role }) => words(role ?? 'no role') },
          { title: 'Teams', wraps: true, cell: ({ teams }) => namesOf(teams) },
          {
            ...ACTIONS,
            cell: (member) => (
              <RowActions>
                <DialogButton
                  size="compact-sm"
                  needs="MANAGE_MEMBERS"
                  dialog={(close) => <MemberDialog member={member} close={close} />}
                >
                  Edit
                </DialogButton>
                <ConfirmButton
                  verb="Remove"
                  name={member.name}
                  needs="MANAGE_MEMBERS"
                  operation={RemoveMemberDocument}
                  variables={{ member: member.id }}
                >
                  Their tokens and sessions stop working at once.
                </ConfirmButton>
              </RowActions>
            ),
          },
        ]}
      />
    </Section>
  );
}

function MemberDialog({
  member,
  close,
}: {
  readonly member?: ShownMemberFragment;
  readonly close: () => void;
}): ReactNode {
  const { values, changes, text, field } = useDraft({
    name: '',
    role: member?.role ?? 'VIEWER',
    teams: member?.teams.map(({ id }) => id) ?? [],
  });
  const add = useAction(AddMemberDocument, { inline: true, onDone: close });
  const edit = useAction(EditMemberDocument, { inline: true, onDone: close });
  return (
    <Dialog
      title={member?.name ?? 'Add a member'}
      confirm="Save"
      action={member ? edit : add}
      onClose={close}
      onConfirm={() =>
        member
          ? edit.run({ input: { member: member.id, role: values.role, teams: changes.teams } })
          : add.run({ input: values })
      }
    >
      {!member && <TextInput label="Name" required data-autofocus {...text('name')} />}
      <RoleSelect {...text('role')} />
      <TeamsSelect {...field('teams')} />
    </Dialog>
  );
}
