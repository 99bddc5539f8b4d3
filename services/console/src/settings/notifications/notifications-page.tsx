import { notifications } from '@mantine/notifications';
import { Bell, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../../api/use-action.js';
import { usePages } from '../../api/use-pages.js';
import { ConfirmButton } from '../../ui/confirm-button.js';
import { DialogButton } from '../../ui/dialog.js';
import { ActionButton } from '../../ui/guarded.js';
import { Named } from '../../ui/named.js';
import { Section } from '../../ui/page.js';
import { ACTIONS, RowActions } from '../../ui/row-actions.js';
import { RowSwitch } from '../../ui/row-switch.js';
import { Empty } from '../../ui/states.js';
import { Status } from '../../ui/status.js';
import { PagedTable } from '../../ui/table.js';
import { Time } from '../../ui/time.js';
import { count, words } from '../../ui/words.js';
import { CONNECTORS, SettingsPage } from '../frame.js';
import { ChannelDialog } from './channel-dialog.js';
import {
  ChannelsDocument,
  DeleteChannelDocument,
  DeliveriesDocument,
  EditChannelDocument,
  RedeliverDocument,
  TestChannelDocument,
} from './operations.generated.js';

export function Component(): ReactNode {
  const channels = usePages(ChannelsDocument, {}, { on: ['NOTIFICATION_CHANNEL'] });
  const deliveries = usePages(DeliveriesDocument, {}, { on: ['NOTIFICATION'], size: 20 });
  const edit = useAction(EditChannelDocument);
  return (
    <SettingsPage>
      <Section
        title="Channels"
        description="Where Suture says that something needs a person."
        actions={
          <DialogButton
            variant="filled"
            icon={Plus}
            needs={CONNECTORS}
            dialog={(close) => <ChannelDialog close={close} />}
          >
            Add a channel
          </DialogButton>
        }
      >
        <PagedTable
          label="Channels"
          pages={channels}
          empty={
            <Empty icon={Bell} title="No channel yet">
              Add a Slack channel or a webhook, to hear of critical findings and fixes that wait.
            </Empty>
          }
          columns={[
            {
              title: 'Channel',
              main: true,
              cell: ({ name, kind, origin, pauseReason }) => (
                <Named detail={pauseReason ?? `${words(kind)} · ${origin}`}>{name}</Named>
              ),
            },
            {
              title: 'Told of',
              cell: ({ events, repositoryIds: { length } }) =>
                `${count(events.length, 'event')} in ${length > 0 ? count(length, 'repository', 'repositories') : 'all repositories'}`,
            },
            {
              title: 'On',
              phone: 'labelled',
              cell: ({ id, name, pauseReason }) => (
                <RowSwitch
                  label={`On: ${name}`}
                  needs={CONNECTORS}
                  checked={pauseReason === null}
                  onChange={(on) => edit.run({ input: { id, paused: !on } })}
                />
              ),
            },
            {
              ...ACTIONS,
              cell: (channel) => (
                <RowActions>
                  <SendButton operation={TestChannelDocument} id={channel.id}>
                    Test
                  </SendButton>
                  <DialogButton
                    size="compact-sm"
                    needs={CONNECTORS}
                    dialog={(close) => <ChannelDialog channel={channel} close={close} />}
                  >
                    Edit
                  </DialogButton>
                  <ConfirmButton
                    verb="Delete"
                    name={channel.name}
                    needs={CONNECTORS}
                    operation={DeleteChannelDocument}
                    variables={{ id: channel.id }}
                  >
                    Its URL is erased, and nothing more is sent to it.
                  </ConfirmButton>
                </RowActions>
              ),
            },
          ]}
        />
      </Section>
      <Section title="Deliveries">
        <PagedTable
          label="Deliveries"
          pages={deliveries}
          empty={<Empty title="Nothing has been sent">Press “Test” on a channel to try it.</Empty>}
          columns={[
            { title: 'Status', cell: ({ status }) => <Status of={status} /> },
            {
              title: 'Notification',
              main: true,
              cell: ({ summary, attempts }) => <Named detail={attempts.at(-1)?.failure}>{summary}</Named>,
            },
            { title: 'Channel', cell: ({ channelName }) => channelName },
            { title: 'Queued', cell: ({ queuedAt }) => <Time at={queuedAt} /> },
            {
              ...ACTIONS,
              cell: ({ id }) => (
                <SendButton operation={RedeliverDocument} id={id}>
                  Send again
                </SendButton>
              ),
            },
          ]}
        />
      </Section>
    </SettingsPage>
  );
}

/** The mutation succeeds when it has tried, so the attempt says whether it arrived. */
function SendButton({
  operation,
  id,
  children,
}: {
  readonly operation: typeof TestChannelDocument;
  readonly id: string;
  readonly children: string;
}): ReactNode {
  const send = useAction(operation, {
    onDone({ attempts }) {
      const failure = attempts.length > 0 ? attempts.at(-1)?.failure : 'It has not been tried yet.';
      notifications.show(
        failure
          ? { color: 'red', title: 'Not delivered', message: failure, autoClose: 15_000 }
          : { role: 'status', message: 'Delivered.' },
      );
    },
  });
  return (
    <ActionButton size="compact-sm" needs={CONNECTORS} loading={send.pending} onClick={() => send.run({ id })}>
      {children}
    </ActionButton>
  );
}
