import { Code, Group, Radio, Text, Textarea } from '@mantine/core';
import { Check, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api/use-action.js';
import { Dialog, DialogButton } from '../ui/dialog.js';
import { ActionButton } from '../ui/guarded.js';
import { Facts } from '../ui/page.js';
import { Command } from './command.js';
import {
  type CaseActionFragment as Action,
  ApproveActionDocument,
  CancelActionDocument,
  RejectActionDocument,
  SettleActionDocument,
} from './operations.generated.js';

export const PROPOSERS = ['START_FIXES', 'MANAGE_CONNECTIONS'] as const;
const APPROVERS = { needs: 'APPROVE', size: 'xs' } as const;

interface Deciding {
  readonly action: Action;
  readonly close: () => void;
}

export function Decisions({ action }: { readonly action: Action }): ReactNode {
  const { id, status } = action;
  const cancel = useAction(CancelActionDocument, { done: 'Withdrawn.' });
  if (!['PROPOSED', 'APPROVED', 'UNKNOWN'].includes(status)) return null;
  return (
    <Group gap="xs" justify="end">
      {(status === 'PROPOSED' || status === 'APPROVED') && (
        <ActionButton size="xs" needs={PROPOSERS} loading={cancel.pending} onClick={() => cancel.run({ id })}>
          Withdraw
        </ActionButton>
      )}
      {status === 'PROPOSED' && (
        <>
          <DialogButton {...APPROVERS} icon={X} dialog={(close) => <Reject action={action} close={close} />}>
            Reject
          </DialogButton>
          <DialogButton
            {...APPROVERS}
            icon={Check}
            variant="filled"
            dialog={(close) => <Approve action={action} close={close} />}
          >
            Approve
          </DialogButton>
        </>
      )}
      {status === 'UNKNOWN' && (
        <DialogButton {...APPROVERS} variant="filled" dialog={(close) => <Settle action={action} close={close} />}>
          Settle
        </DialogButton>
      )}
    </Group>
  );
}

function Approve({
  action: { id, digest, command, runnerName, timeoutSeconds, windowHours },
  close,
}: Deciding): ReactNode {
  const approve = useAction(ApproveActionDocument, { inline: true, done: 'Approved.', onDone: close });
  return (
    <Dialog
      size="lg"
      title={`Run this on ${runnerName}?`}
      confirm="Approve and run"
      action={approve}
      onConfirm={() => approve.run({ id, digest })}
      onClose={close}
    >
      <Command>{command}</Command>
      <Facts
        of={{
          Timeout: `${timeoutSeconds} s`,
          Afterwards: windowHours && `Its success opens a recovery window of ${windowHours} h.`,
          Digest: <Code style={{ overflowWrap: 'anywhere' }}>{digest}</Code>,
        }}
      />
      <Text size="sm" c="dimmed">
        It runs once, exactly as shown, as soon as the runner picks it up.
      </Text>
    </Dialog>
  );
}

function Reject({ action: { id }, close }: Deciding): ReactNode {
  const [reason, setReason] = useState('');
  const reject = useAction(RejectActionDocument, { inline: true, done: 'Rejected.', onDone: close });
  return (
    <Dialog
      danger
      title="Reject this action?"
      confirm="Reject the action"
      action={reject}
      onConfirm={() => reject.run({ id, reason })}
      onClose={close}
    >
      <Text size="sm">Its runner never hears of it.</Text>
      <Textarea label="Reason" data-autofocus value={reason} onChange={({ target }) => setReason(target.value)} />
    </Dialog>
  );
}

function Settle({ action: { id, command }, close }: Deciding): ReactNode {
  const [result, setResult] = useState<string | null>(null);
  const [note, setNote] = useState('');
  const settle = useAction(SettleActionDocument, { inline: true, done: 'Settled.', onDone: close });
  return (
    <Dialog
      title="How did it come out?"
      confirm="Record"
      action={settle}
      obstacle={result === null && 'Say whether it succeeded.'}
      onConfirm={() => settle.run({ input: { id, succeeded: result === 'succeeded', note } })}
      onClose={close}
    >
      <Command>{command}</Command>
      <Radio.Group label="Result" required value={result} onChange={setResult}>
        <Group mt={4}>
          <Radio value="succeeded" label="It succeeded" />
          <Radio value="failed" label="It failed" />
        </Group>
      </Radio.Group>
      <Textarea
        label="What you found"
        description="Recording it runs nothing."
        required
        value={note}
        onChange={({ target }) => setNote(target.value)}
      />
    </Dialog>
  );
}
