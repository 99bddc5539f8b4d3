import { NativeSelect, TextInput } from '@mantine/core';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../../api/use-action.js';
import { useRead } from '../../api/use-read.js';
import { ConfirmButton } from '../../ui/confirm-button.js';
import { Dialog, DialogButton } from '../../ui/dialog.js';
import { ActionButton } from '../../ui/guarded.js';
import { Named } from '../../ui/named.js';
import { Section } from '../../ui/page.js';
import { ACTIONS, RowActions } from '../../ui/row-actions.js';
import { Loaded } from '../../ui/states.js';
import { Badge } from '../../ui/status.js';
import { Table } from '../../ui/table.js';
import { useDraft } from '../../ui/use-draft.js';
import { CONNECTORS } from '../frame.js';
import {
  ChooseDefaultTrackerDocument,
  ConnectTrackerDocument,
  DisconnectTrackerDocument,
  TestTrackerDocument,
  type TrackerKind,
  TrackersDocument,
} from './operations.generated.js';

const KINDS: Readonly<Record<TrackerKind, string>> = {
  FORGE: "Each repository's own issues",
  JIRA_CLOUD: 'Jira Cloud',
  JIRA_DATA_CENTER: 'Jira Data Center',
  LINEAR: 'Linear',
};

export function Trackers(): ReactNode {
  const read = useRead(TrackersDocument, {}, { on: ['TRACKER'] });
  const choose = useAction(ChooseDefaultTrackerDocument);
  return (
    <Section
      title="Trackers"
      description="Where tickets are made."
      actions={
        <DialogButton icon={Plus} needs={CONNECTORS} dialog={(close) => <Connect close={close} />}>
          Connect a tracker
        </DialogButton>
      }
    >
      <Loaded read={read} rows={2}>
        {({ trackers }) => (
          <Table
            label="Trackers"
            rows={trackers}
            columns={[
              {
                title: 'Tracker',
                main: true,
                cell: ({ id, kind, project, site, account }) => (
                  <Named detail={[KINDS[kind], project, site, account].filter(Boolean).join(' · ')}>{id}</Named>
                ),
              },
              {
                title: 'Default',
                cell: ({ id, isDefault }) =>
                  isDefault ? (
                    <Badge plain>Default</Badge>
                  ) : (
                    <ActionButton size="compact-sm" needs={CONNECTORS} onClick={() => choose.run({ id })}>
                      Make default
                    </ActionButton>
                  ),
              },
              {
                ...ACTIONS,
                cell: ({ id, kind }) =>
                  kind !== 'FORGE' && (
                    <RowActions>
                      <TestButton id={id} />
                      <ConfirmButton
                        verb="Disconnect"
                        name={id}
                        needs={CONNECTORS}
                        operation={DisconnectTrackerDocument}
                        variables={{ id }}
                      >
                        Its token is deleted. Links to its tickets stay.
                      </ConfirmButton>
                    </RowActions>
                  ),
              },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}

function TestButton({ id }: { readonly id: string }): ReactNode {
  const test = useAction(TestTrackerDocument, { done: `${id} accepts its token.` });
  return (
    <ActionButton size="compact-sm" needs={CONNECTORS} loading={test.pending} onClick={() => test.run({ id })}>
      Test
    </ActionButton>
  );
}

function Connect({ close }: { readonly close: () => void }): ReactNode {
  const { values, text } = useDraft({
    kind: 'JIRA_CLOUD' as TrackerKind,
    name: '',
    project: '',
    token: '',
    url: '',
    email: '',
    issueType: '',
    fields: '',
  });
  const connect = useAction(ConnectTrackerDocument, { inline: true, done: 'The tracker is connected.', onDone: close });
  const { kind, name, project, token, url, email, issueType, fields } = values;
  const isJira = kind !== 'LINEAR';
  const jira = {
    url,
    email: kind === 'JIRA_CLOUD' ? email : undefined,
    issueType: issueType || undefined,
    fields: fields || undefined,
  };
  return (
    <Dialog
      title="Connect a tracker"
      confirm="Test and connect"
      action={connect}
      onClose={close}
      onConfirm={() => connect.run({ input: { kind, name, project, token, ...(isJira && jira) } })}
    >
      <NativeSelect
        label="Kind"
        data={Object.entries(KINDS).flatMap(([value, label]) => (value === 'FORGE' ? [] : { value, label }))}
        {...text('kind')}
      />
      <TextInput
        label="Name"
        description="What Suture calls it. A tracker of that name is replaced."
        required
        data-autofocus
        {...text('name')}
      />
      {isJira && <TextInput label="Site" placeholder="https://acme.atlassian.net" required {...text('url')} />}
      <TextInput label={isJira ? 'Project key' : 'Team key'} placeholder="ENG" required {...text('project')} />
      {kind === 'JIRA_CLOUD' && (
        <TextInput label="Email of the token's account" type="email" required {...text('email')} />
      )}
      <TextInput
        label="Token"
        description="Stored encrypted, and never shown again."
        type="password"
        autoComplete="off"
        required
        {...text('token')}
      />
      {isJira && <TextInput label="Issue type" placeholder="Task" {...text('issueType')} />}
      {isJira && (
        <TextInput
          label="More fields"
          description="A JSON object, for those that the project requires."
          {...text('fields')}
        />
      )}
    </Dialog>
  );
}
