import { Group, NumberInput, Text, Textarea, TextInput } from '@mantine/core';
import { ClipboardCheck, Eye, Rocket, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../../api/use-action.js';
import { Dialog, DialogButton } from '../../ui/dialog.js';
import { numberIn, useDraft, withoutBlanks } from '../../ui/use-draft.js';
import { type Result, ResultFields } from '../result-fields.js';
import {
  ConfirmDeploymentDocument,
  OpenWindowDocument,
  RecordRollbackDocument,
  RecordWindowCheckDocument,
  type ShownWindowFragment as Window,
  type WindowCheckStatus,
} from '../operations.generated.js';

const STATUSES: readonly WindowCheckStatus[] = ['PASS', 'FAIL', 'INCONCLUSIVE', 'DID_NOT_RUN', 'NOT_APPLICABLE'];
const BUTTON = { size: 'xs', needs: 'APPROVE' } as const;

interface OfWindow {
  readonly windowId: string;
  readonly close: () => void;
}

interface OfCase {
  readonly caseId: string;
  /** That of its last window, or empty. */
  readonly digest: string;
}

export function WindowActions({ of: { id, state, deployedAt } }: { readonly of: Window }): ReactNode {
  if (state === 'ROLLED_BACK') return null;
  return (
    <Group gap="xs">
      {state === 'WATCHING' && !deployedAt && (
        <DialogButton {...BUTTON} icon={Rocket} dialog={(close) => <Deployment windowId={id} close={close} />}>
          Confirm the deployment
        </DialogButton>
      )}
      {state === 'WATCHING' && (
        <DialogButton {...BUTTON} icon={ClipboardCheck} dialog={(close) => <Check windowId={id} close={close} />}>
          Record a check
        </DialogButton>
      )}
      <DialogButton {...BUTTON} icon={Undo2} dialog={(close) => <Rollback windowId={id} close={close} />}>
        Record a rollback
      </DialogButton>
    </Group>
  );
}

export function OpenWindowButton(props: OfCase): ReactNode {
  return (
    <DialogButton {...BUTTON} icon={Eye} dialog={(close) => <Open {...props} close={close} />}>
      Open a window
    </DialogButton>
  );
}

function Open({ caseId, digest, close }: OfCase & Pick<OfWindow, 'close'>): ReactNode {
  const { values, text, field } = useDraft({ digest, pointer: '', hours: '' as number | string });
  const open = useAction(OpenWindowDocument, { inline: true, onDone: close });
  return (
    <Dialog
      title="Open a recovery window"
      confirm="Start watching"
      action={open}
      onConfirm={() => open.run({ input: { caseId, ...withoutBlanks(values), hours: numberIn(values.hours) } })}
      onClose={close}
    >
      <TextInput
        label="Digest"
        description="What was deployed. It counts as deployed from now."
        required
        data-autofocus
        {...text('digest')}
      />
      <NumberInput
        label="Hours"
        description="From 1 to 336."
        placeholder="As the policy says"
        hideControls
        allowDecimal={false}
        {...field('hours')}
      />
      <TextInput label="Where the deployment can be seen" {...text('pointer')} />
    </Dialog>
  );
}

function Deployment({ windowId, close }: OfWindow): ReactNode {
  const { values, text } = useDraft({ pointer: '' });
  const confirm = useAction(ConfirmDeploymentDocument, { inline: true, onDone: close });
  return (
    <Dialog
      title="Is the fix deployed?"
      confirm="It is deployed"
      action={confirm}
      onConfirm={() => confirm.run({ input: { windowId, ...withoutBlanks(values) } })}
      onClose={close}
    >
      <Text size="sm">You vouch for it, and the probes' readings count from now.</Text>
      <TextInput label="Where the deployment can be seen" data-autofocus {...text('pointer')} />
    </Dialog>
  );
}

function Check({ windowId, close }: OfWindow): ReactNode {
  const { values, text } = useDraft<Result<WindowCheckStatus | ''> & { name: string }>({
    name: '',
    status: '',
    pointer: '',
    seen: '',
  });
  const { name, status, pointer, seen: summary } = values;
  const record = useAction(RecordWindowCheckDocument, { inline: true, onDone: close });
  return (
    <Dialog
      title="Record a check"
      confirm="Record it"
      action={record}
      onConfirm={() =>
        status && record.run({ input: { windowId, name: name.trim(), status, ...withoutBlanks({ pointer, summary }) } })
      }
      onClose={close}
    >
      <TextInput label="What you looked at" required data-autofocus {...text('name')} />
      <ResultFields statuses={STATUSES} status={status} text={text} />
      {status === 'FAIL' && <Text size="sm">A failure fails the window, and cannot be taken back.</Text>}
    </Dialog>
  );
}

function Rollback({ windowId, close }: OfWindow): ReactNode {
  const { values, text } = useDraft({ digest: '', reason: '', pointer: '' });
  const { digest, reason, pointer } = values;
  const record = useAction(RecordRollbackDocument, { inline: true, onDone: close });
  return (
    <Dialog
      danger
      title="Record a rollback"
      confirm="Record the rollback"
      action={record}
      onConfirm={() =>
        record.run({ input: { windowId, digest: digest.trim(), reason, ...withoutBlanks({ pointer }) } })
      }
      onClose={close}
    >
      <Text size="sm">
        This pushes nothing. The case will need attention, and its class of fix no longer merges alone.
      </Text>
      <TextInput
        label="Digest"
        description="What is in the environment now: a commit, or an image's digest."
        required
        data-autofocus
        {...text('digest')}
      />
      <Textarea label="Reason" required rows={2} {...text('reason')} />
      <TextInput label="Where the revert is" {...text('pointer')} />
    </Dialog>
  );
}
