import { NativeSelect, SegmentedControl, Text, TextInput } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { Ticket } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api/use-action.js';
import { useRead } from '../api/use-read.js';
import { Dialog, DialogButton } from '../ui/dialog.js';
import { Loaded } from '../ui/states.js';
import type { Chosen } from './dismissal.js';
import {
  CreateTicketDocument,
  LinkTicketDocument,
  TrackerChoicesDocument,
  UnlinkTicketsDocument,
} from './operations.generated.js';

const WAYS = {
  Create: 'One ticket is made for those that have none.',
  Link: 'Suture checks that the ticket exists, and links it in place of any other.',
  Unlink: 'The tickets themselves stay as they are.',
};

type Way = keyof typeof WAYS;

export function TicketButton(chosen: Chosen): ReactNode {
  return (
    <DialogButton icon={Ticket} needs="START_FIXES" dialog={(close) => <TicketDialog {...chosen} close={close} />}>
      Ticket
    </DialogButton>
  );
}

function TicketDialog({ ids, onDone, close }: Chosen & { readonly close: () => void }): ReactNode {
  const [way, setWay] = useState<Way>('Create');
  const [key, setKey] = useState('');
  const [picked, setTracker] = useState<string>();
  // A second press after a lost answer must make no second ticket.
  const [attempt] = useState(() => crypto.getRandomValues(new Uint32Array(4)).join('-'));
  const trackers = useRead(TrackerChoicesDocument, {}, { on: ['TRACKER'] });
  // It is named even when it is the default: the server never takes the repository's own issues unasked.
  const tracker = picked ?? trackers.data?.trackers.find(({ isDefault }) => isDefault)?.id;
  const options = {
    inline: true,
    onDone({ pending, ticket }: { pending: boolean; ticket?: { key: string } | null }): void {
      const message = pending
        ? 'The ticket is linked once the tracker has made it.'
        : ticket
          ? `Linked ${ticket.key}.`
          : 'Unlinked.';
      notifications.show({ message, role: 'status' });
      close();
      onDone?.();
    },
  };
  const actions = {
    Create: useAction(CreateTicketDocument, options),
    Link: useAction(LinkTicketDocument, options),
    Unlink: useAction(UnlinkTicketsDocument, options),
  };
  const confirm = (): void => {
    if (way === 'Create') actions.Create.run({ ids, tracker, idempotencyKey: attempt });
    else if (way === 'Link') actions.Link.run({ ids, tracker, key: key.trim() });
    else actions.Unlink.run({ ids });
  };
  return (
    <Dialog
      title="Ticket"
      confirm={`${way} ticket`}
      obstacle={way !== 'Unlink' && !trackers.data && 'The trackers have not been read yet.'}
      action={actions[way]}
      onConfirm={confirm}
      onClose={close}
    >
      <SegmentedControl
        aria-label="What to do"
        data={Object.keys(WAYS)}
        value={way}
        onChange={(chosen) => setWay(chosen as Way)}
      />
      <Text size="sm" c="dimmed">
        {WAYS[way]}
      </Text>
      {way !== 'Unlink' && (
        <Loaded read={trackers} rows={1}>
          {({ trackers: all }) => (
            <NativeSelect
              label="Tracker"
              data={all.map(({ id, kind, project }) => ({
                value: id,
                label: kind === 'FORGE' ? "The repository's own issues" : `${id} (${project})`,
              }))}
              value={tracker}
              onChange={({ target }) => setTracker(target.value)}
            />
          )}
        </Loaded>
      )}
      {way === 'Link' && (
        <TextInput
          label="Key"
          placeholder="ENG-123 or #12"
          required
          value={key}
          onChange={({ target }) => setKey(target.value)}
        />
      )}
    </Dialog>
  );
}
