import { Text, Textarea } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Operation } from '../api/request.js';
import { useAction } from '../api/use-action.js';
import { Dialog } from './dialog.js';

/** For a mutation that takes `$id` and `$reason`. `children` say what follows from it. */
export function ReasonDialog({
  title,
  confirm,
  operation,
  id,
  optional,
  close,
  children,
}: {
  readonly title: string;
  readonly confirm: string;
  readonly operation: Operation<{ result: { code: string; message: string } | object }, { id: string; reason: string }>;
  readonly id: string;
  readonly optional?: boolean;
  readonly close: () => void;
  readonly children: ReactNode;
}): ReactNode {
  const [reason, setReason] = useState('');
  const action = useAction(operation, { inline: true, onDone: close });
  return (
    <Dialog
      danger
      title={title}
      confirm={confirm}
      action={action}
      obstacle={!optional && !reason.trim() && 'It needs a reason.'}
      onConfirm={() => action.run({ id, reason: reason.trim() })}
      onClose={close}
    >
      <Text size="sm">{children}</Text>
      <Textarea
        label="Reason"
        required={!optional}
        data-autofocus
        rows={3}
        value={reason}
        onChange={({ target }) => setReason(target.value)}
      />
    </Dialog>
  );
}
