import { Checkbox, NativeSelect, Stack, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useAction } from '../../api/use-action.js';
import { Dialog } from '../../ui/dialog.js';
import { ActionButton } from '../../ui/guarded.js';
import { RepositoriesSelect } from '../../ui/repositories-select.js';
import { useDraft } from '../../ui/use-draft.js';
import { SecretDialog } from '../secret-dialog.js';
import {
  AddChannelDocument,
  type ShownChannelFragment,
  EditChannelDocument,
  type NotificationEvent,
  RotateSecretDocument,
} from './operations.generated.js';

const EVENTS: Readonly<Record<NotificationEvent, string>> = {
  CASE_FAILING: 'A case needs attention',
  CASE_WAITING: 'A case waits for a decision',
  CRITICAL_FINDING: 'A critical finding opens',
  FIX_WAITING: 'A fix waits for approval',
  HOLD_EXPIRING: 'A held fix is about to expire',
  RUN_FAILED: 'A run fails',
};

export function ChannelDialog({
  channel,
  close,
}: {
  readonly channel?: ShownChannelFragment;
  readonly close: () => void;
}): ReactNode {
  const [secret, setSecret] = useState<string | null>(null);
  const {
    name = '',
    kind = 'SLACK',
    events = Object.keys(EVENTS) as NotificationEvent[],
    repositoryIds = [],
  } = channel ?? {};
  const { values, changes, text, field } = useDraft({ name, kind, events, repositoryIds, url: '' });
  const add = useAction(AddChannelDocument, {
    inline: true,
    onDone: (added) => (added.secret ? setSecret(added.secret) : close()),
  });
  const edit = useAction(EditChannelDocument, { inline: true, onDone: close });
  const rotate = useAction(RotateSecretDocument, { onDone: (rotated) => setSecret(rotated.secret) });
  if (secret) return <SecretDialog title="The webhook's signing secret" secret={secret} close={close} />;
  return (
    <Dialog
      title={channel?.name ?? 'Add a channel'}
      confirm="Save"
      action={channel ? edit : add}
      onClose={close}
      onConfirm={() => (channel ? edit.run({ input: { ...changes, id: channel.id } }) : add.run({ input: values }))}
    >
      <TextInput label="Name" required data-autofocus {...text('name')} />
      {!channel && (
        <NativeSelect
          label="Kind"
          data={[
            { value: 'SLACK', label: 'Slack' },
            { value: 'WEBHOOK', label: 'Signed webhook' },
          ]}
          {...text('kind')}
        />
      )}
      <TextInput
        label="URL"
        type="url"
        autoComplete="off"
        description={
          channel
            ? `Leave it empty to keep the one at ${channel.origin}.`
            : 'Stored encrypted. Only its host is shown again.'
        }
        required={!channel}
        {...text('url')}
      />
      <Checkbox.Group
        label="Tell it when"
        description="With none, only workflows tell it anything."
        {...field('events')}
      >
        <Stack gap={8} mt={8}>
          {Object.entries(EVENTS).map(([value, label]) => (
            <Checkbox key={value} radius={4} value={value} label={label} />
          ))}
        </Stack>
      </Checkbox.Group>
      <RepositoriesSelect description="With none, all of them." {...field('repositoryIds')} />
      {channel?.kind === 'WEBHOOK' && (
        <ActionButton w="fit-content" loading={rotate.pending} onClick={() => rotate.run({ id: channel.id })}>
          Make a new signing secret
        </ActionButton>
      )}
    </Dialog>
  );
}
