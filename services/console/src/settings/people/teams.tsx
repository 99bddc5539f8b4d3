import { TagsInput, TextInput } from '@mantine/core';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../../api/use-action.js';
import { usePages } from '../../api/use-pages.js';
import { ConfirmButton } from '../../ui/confirm-button.js';
import { Dialog, DialogButton } from '../../ui/dialog.js';
import { Named } from '../../ui/named.js';
import { Section } from '../../ui/page.js';
import { RepositoriesSelect } from '../../ui/repositories-select.js';
import { ACTIONS, RowActions } from '../../ui/row-actions.js';
import { Empty } from '../../ui/states.js';
import { PagedTable } from '../../ui/table.js';
import { useDraft } from '../../ui/use-draft.js';
import { count } from '../../ui/words.js';
import {
  AddTeamDocument,
  DeleteTeamDocument,
  EditTeamDocument,
  type ShownTeamFragment,
  TeamsDocument,
} from './operations.generated.js';

export function Teams(): ReactNode {
  const pages = usePages(TeamsDocument, {}, { on: ['PEOPLE'], size: 20 });
  return (
    <Section
      title="Teams"
      description="A finding goes to the teams that CODEOWNERS names, or else to those that own its repository."
      actions={
        <DialogButton icon={Plus} needs="CHANGE_SETTINGS" dialog={(close) => <TeamDialog close={close} />}>
          Add a team
        </DialogButton>
      }
    >
      <PagedTable
        label="Teams"
        pages={pages}
        empty={
          <Empty title="No team yet">Add one to route findings, or to keep a contributor to some repositories.</Empty>
        }
        columns={[
          { title: 'Team', main: true, cell: ({ name, handles }) => <Named detail={handles.join(', ')}>{name}</Named> },
          { title: 'Owns', cell: ({ repositoryIds }) => count(repositoryIds.length, 'repository', 'repositories') },
          {
            ...ACTIONS,
            cell: (team) => (
              <RowActions>
                <DialogButton
                  size="compact-sm"
                  needs="CHANGE_SETTINGS"
                  dialog={(close) => <TeamDialog team={team} close={close} />}
                >
                  Edit
                </DialogButton>
                <ConfirmButton
                  verb="Delete"
                  name={team.name}
                  needs="CHANGE_SETTINGS"
                  operation={DeleteTeamDocument}
                  variables={{ team: team.id }}
                >
                  Its team contributors lose its repositories.
                </ConfirmButton>
              </RowActions>
            ),
          },
        ]}
      />
    </Section>
  );
}

function TeamDialog({ team, close }: { readonly team?: ShownTeamFragment; readonly close: () => void }): ReactNode {
  const { values, changes, text, field } = useDraft<Omit<ShownTeamFragment, 'id'>>(
    team ?? { name: '', handles: [], repositoryIds: [] },
  );
  const add = useAction(AddTeamDocument, { inline: true, onDone: close });
  const edit = useAction(EditTeamDocument, { inline: true, onDone: close });
  const [before, after] = [new Set(team?.repositoryIds), new Set(values.repositoryIds)];
  const edits = {
    name: changes.name,
    handles: changes.handles,
    addedRepositoryIds: [...after.difference(before)],
    removedRepositoryIds: [...before.difference(after)],
  };
  return (
    <Dialog
      title={team?.name ?? 'Add a team'}
      confirm="Save"
      action={team ? edit : add}
      onClose={close}
      onConfirm={() => (team ? edit.run({ input: { team: team.id, ...edits } }) : add.run({ input: values }))}
    >
      <TextInput label="Name" required data-autofocus {...text('name')} />
      <RepositoriesSelect {...field('repositoryIds')} />
      <TagsInput label="Handles" description="As CODEOWNERS writes them, such as @acme/shop." {...field('handles')} />
    </Dialog>
  );
}
