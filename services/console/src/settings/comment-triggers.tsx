import { NativeSelect, Text, TextInput } from '@mantine/core';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../api/use-action.js';
import { useRead } from '../api/use-read.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { Dialog, DialogButton } from '../ui/dialog.js';
import { Named } from '../ui/named.js';
import { Section } from '../ui/page.js';
import { ACTIONS, RowActions } from '../ui/row-actions.js';
import { RowSwitch } from '../ui/row-switch.js';
import { Loaded } from '../ui/states.js';
import { Table } from '../ui/table.js';
import { useDraft } from '../ui/use-draft.js';
import {
  AddCommentTriggerDocument,
  type CommentTriggerKind,
  CommentTriggersDocument,
  DeleteCommentTriggerDocument,
  EditCommentTriggerDocument,
  type ShownTriggerFragment,
} from './operations.generated.js';

const KINDS: Readonly<Record<CommentTriggerKind, string>> = {
  STARTS_WITH: 'Starts with',
  CONTAINS: 'Contains',
  USER: 'Is written by',
};

export function CommentTriggers(): ReactNode {
  const read = useRead(CommentTriggersDocument, {}, { on: ['ORGANISATION'] });
  const edit = useAction(EditCommentTriggerDocument);
  return (
    <Section
      title="Comment triggers"
      description="A matching comment on one of Suture's pull requests asks the agent to change the fix."
      actions={
        <DialogButton icon={Plus} needs="CHANGE_SETTINGS" dialog={(close) => <TriggerDialog close={close} />}>
          Add a trigger
        </DialogButton>
      }
    >
      <Loaded read={read} rows={2}>
        {({ commentTriggers }) =>
          commentTriggers.length === 0 ? (
            <Text size="sm" c="dimmed">
              There is none yet.
            </Text>
          ) : (
            <Table
              label="Comment triggers"
              rows={commentTriggers}
              columns={[
                {
                  title: 'Comment',
                  main: true,
                  cell: ({ kind, text }) => (
                    <Named>
                      {KINDS[kind]} “{text}”
                    </Named>
                  ),
                },
                {
                  title: 'On',
                  phone: 'labelled',
                  cell: ({ id, text, enabled }) => (
                    <RowSwitch
                      label={`On: ${text}`}
                      needs="CHANGE_SETTINGS"
                      checked={enabled}
                      onChange={(on) => edit.run({ input: { id, enabled: on } })}
                    />
                  ),
                },
                {
                  ...ACTIONS,
                  cell: (trigger) => (
                    <RowActions>
                      <DialogButton
                        size="compact-sm"
                        needs="CHANGE_SETTINGS"
                        dialog={(close) => <TriggerDialog trigger={trigger} close={close} />}
                      >
                        Edit
                      </DialogButton>
                      <ConfirmButton
                        verb="Delete"
                        name={trigger.text}
                        needs="CHANGE_SETTINGS"
                        operation={DeleteCommentTriggerDocument}
                        variables={{ id: trigger.id }}
                      >
                        Such comments will start nothing.
                      </ConfirmButton>
                    </RowActions>
                  ),
                },
              ]}
            />
          )
        }
      </Loaded>
    </Section>
  );
}

function TriggerDialog({
  trigger,
  close,
}: {
  readonly trigger?: ShownTriggerFragment;
  readonly close: () => void;
}): ReactNode {
  const { values, changes, text } = useDraft<Pick<ShownTriggerFragment, 'kind' | 'text'>>(
    trigger ?? { kind: 'STARTS_WITH', text: '' },
  );
  const add = useAction(AddCommentTriggerDocument, { inline: true, onDone: close });
  const edit = useAction(EditCommentTriggerDocument, { inline: true, onDone: close });
  return (
    <Dialog
      title="Comment trigger"
      confirm="Save"
      action={trigger ? edit : add}
      onClose={close}
      onConfirm={() => (trigger ? edit.run({ input: { ...changes, id: trigger.id } }) : add.run({ input: values }))}
    >
      <NativeSelect
        label="The comment"
        data={Object.entries(KINDS).map(([value, label]) => ({ value, label }))}
        {...text('kind')}
      />
      <TextInput label={values.kind === 'USER' ? 'Login' : 'Text'} required data-autofocus {...text('text')} />
    </Dialog>
  );
}
