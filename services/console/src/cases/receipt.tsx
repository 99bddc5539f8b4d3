import { Group, Modal, Stack, Text } from '@mantine/core';
import { Download, KeyRound, ReceiptText } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRead } from '../api/use-read.js';
import { DialogButton } from '../ui/dialog.js';
import { Verbatim } from '../ui/disclosure.js';
import { download } from '../ui/download.js';
import { ActionButton } from '../ui/guarded.js';
import { Problem } from '../ui/states.js';
import { ReceiptKeyDocument } from './operations.generated.js';

interface Signed {
  /** A DSSE envelope. */
  readonly text: string;
  /** That of the file which it is saved as. */
  readonly name: string;
}

export function Receipt(signed: Signed): ReactNode {
  return (
    <DialogButton
      icon={ReceiptText}
      size="xs"
      w="fit-content"
      dialog={(close) => <Statement {...signed} close={close} />}
    >
      Show the receipt
    </DialogButton>
  );
}

function Statement({ text, name, close }: Signed & { readonly close: () => void }): ReactNode {
  const { data, error } = useRead(ReceiptKeyDocument, {}, { on: [] });
  return (
    <Modal opened title="Receipt" size="xl" onClose={close} returnFocus={false}>
      <Stack gap="sm">
        <Verbatim>{statementIn(text)}</Verbatim>
        <Text size="sm" c="dimmed">
          This page does not check its signature. To do that offline, in a clone of the repository:
        </Text>
        <Verbatim>{`suture receipt verify ${name}.json --key suture.pub`}</Verbatim>
        <Problem error={error} title="The public key could not be read" />
        <Group justify="end" gap="xs">
          <ActionButton
            icon={KeyRound}
            obstacle={!data && 'It has not been read yet.'}
            onClick={() => data && download('suture.pub', [data.receiptKey])}
          >
            Download the key
          </ActionButton>
          <ActionButton
            icon={Download}
            variant="filled"
            onClick={() => download(`${name}.json`, [text], 'application/json')}
          >
            Download the receipt
          </ActionButton>
        </Group>
      </Stack>
    </Modal>
  );
}

function statementIn(envelope: string): string {
  const { payload } = JSON.parse(envelope) as { payload: string };
  const bytes = Uint8Array.from(atob(payload), (byte) => byte.charCodeAt(0));
  return JSON.stringify(JSON.parse(new TextDecoder().decode(bytes)), null, 2);
}
