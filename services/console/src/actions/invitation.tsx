import { Text, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api/use-action.js';
import { SecretDialog } from '../settings/secret-dialog.js';
import { Dialog } from '../ui/dialog.js';
import { AddRunnerDocument, RenewRunnerDocument } from './operations.generated.js';

interface Closable {
  readonly close: () => void;
}

export function AddRunner({ close }: Closable): ReactNode {
  const [name, setName] = useState('');
  const [token, setToken] = useState<string | null>(null);
  const add = useAction(AddRunnerDocument, { inline: true, onDone: (runner) => setToken(runner.token) });
  if (token) return <Invitation token={token} close={close} />;
  return (
    <Dialog
      title="Add a runner"
      confirm="Add"
      action={add}
      onClose={close}
      onConfirm={() => add.run({ name: name.trim() })}
    >
      <TextInput
        label="Name"
        description="Approvers see it beside each command, so say where it runs."
        placeholder="production-cluster"
        required
        data-autofocus
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
    </Dialog>
  );
}

export function RenewRunner({ id, name, close }: Closable & { readonly id: string; readonly name: string }): ReactNode {
  const [token, setToken] = useState<string | null>(null);
  const renew = useAction(RenewRunnerDocument, { inline: true, onDone: (runner) => setToken(runner.token) });
  if (token) return <Invitation token={token} close={close} />;
  return (
    <Dialog
      danger
      title={`Make a new token for “${name}”?`}
      confirm="Make a token"
      action={renew}
      onClose={close}
      onConfirm={() => renew.run({ id })}
    >
      <Text size="sm">
        Its present credential stops working, and its actions that have yet to start are cancelled. Its catalog stays.
      </Text>
    </Dialog>
  );
}

function Invitation({ token, close }: Closable & { readonly token: string }): ReactNode {
  return (
    <SecretDialog
      title="Run this within a day, where your tools work"
      secret={`suture runner --url ${location.origin} --token ${token} --allow kubectl --data ~/.suture-runner`}
      close={close}
    />
  );
}
