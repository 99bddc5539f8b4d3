import { NumberInput, Select, TextInput } from '@mantine/core';
import { KeyRound, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction } from '../../api/use-action.js';
import { useAll } from '../../api/use-all.js';
import { usePages } from '../../api/use-pages.js';
import { useDenial, useMe } from '../../session/me.js';
import { ConfirmButton } from '../../ui/confirm-button.js';
import { Dialog, DialogButton } from '../../ui/dialog.js';
import { Named } from '../../ui/named.js';
import { Section } from '../../ui/page.js';
import { choicesOf } from '../../ui/repositories-select.js';
import { ACTIONS } from '../../ui/row-actions.js';
import { Empty } from '../../ui/states.js';
import { Status } from '../../ui/status.js';
import { PagedTable } from '../../ui/table.js';
import { TeamsSelect } from '../../ui/teams-select.js';
import { DAY_MS, Time } from '../../ui/time.js';
import { useDraft } from '../../ui/use-draft.js';
import { words } from '../../ui/words.js';
import { SettingsPage } from '../frame.js';
import { SecretDialog } from '../secret-dialog.js';
import { namesOf, RoleSelect } from './access.js';
import {
  CreateTokenDocument,
  type MemberRole,
  MembersDocument,
  RevokeTokenDocument,
  TokensDocument,
} from './operations.generated.js';

export function Component(): ReactNode {
  const pages = usePages(TokensDocument, {}, { on: ['TOKEN', 'PEOPLE'] });
  const me = useMe();
  return (
    <SettingsPage>
      <Section
        title="Tokens"
        description="For the command line, the API and coding agents."
        actions={
          <DialogButton variant="filled" icon={Plus} dialog={(close) => <Create close={close} />}>
            Create a token
          </DialogButton>
        }
      >
        <PagedTable
          label="Tokens"
          pages={pages}
          empty={
            <Empty icon={KeyRound} title="No token yet">
              Create one, and give it to a program as SUTURE_TOKEN.
            </Empty>
          }
          columns={[
            {
              title: 'Token',
              main: true,
              cell: ({ id, label, teams }) => <Named detail={namesOf(teams)}>{label || id}</Named>,
            },
            { title: 'Holder', cell: ({ holder }) => holder },
            { title: 'Role', cell: ({ role }) => words(role) },
            { title: 'Status', cell: ({ status }) => <Status of={status} /> },
            { title: 'Expires', phone: 'labelled', cell: ({ expiresAt }) => <Time at={expiresAt} /> },
            {
              ...ACTIONS,
              cell: ({ id, label, holder, status }) =>
                status === 'ACTIVE' && (
                  <ConfirmButton
                    verb="Revoke"
                    name={label || id}
                    needs={holder === me.name ? undefined : 'MANAGE_MEMBERS'}
                    operation={RevokeTokenDocument}
                    variables={{ id }}
                  >
                    It stops working at once, and so does every token that was made with it.
                  </ConfirmButton>
                ),
            },
          ]}
        />
      </Section>
    </SettingsPage>
  );
}

function Create({ close }: { readonly close: () => void }): ReactNode {
  const [secret, setSecret] = useState<string | null>(null);
  const isOwner = !useDenial('MANAGE_MEMBERS');
  const members = useAll(MembersDocument, {}, { on: ['PEOPLE'], enabled: isOwner });
  const role: MemberRole = useMe().role === 'TEAM_CONTRIBUTOR' ? 'TEAM_CONTRIBUTOR' : 'VIEWER';
  const {
    values: { days, teams, ...values },
    text,
    field,
  } = useDraft({ label: '', role: role as MemberRole, days: 90, member: null as string | null, teams: [] as string[] });
  const create = useAction(CreateTokenDocument, { inline: true, onDone: ({ token }) => setSecret(token) });
  if (secret) return <SecretDialog title="The new token" secret={secret} close={close} />;
  const hasTeams = values.role === 'TEAM_CONTRIBUTOR';
  const input = {
    ...values,
    member: values.member ?? undefined,
    lifetimeSeconds: (days * DAY_MS) / 1000,
    teams: hasTeams && teams.length > 0 ? teams : undefined,
  };
  return (
    <Dialog
      title="Create a token"
      confirm="Create"
      action={create}
      onClose={close}
      onConfirm={() => create.run({ input })}
    >
      <TextInput label="What it is for" required data-autofocus {...text('label')} />
      {isOwner && (
        <Select
          label="Holder"
          placeholder="You"
          searchable
          clearable
          limit={50}
          data={choicesOf(members.data)}
          {...field('member')}
        />
      )}
      <RoleSelect {...text('role')} />
      {hasTeams && <TeamsSelect description="With none, those of its holder." {...field('teams')} />}
      <NumberInput
        label="Days until it expires"
        required
        hideControls
        allowDecimal={false}
        min={1}
        max={366}
        {...field('days')}
      />
    </Dialog>
  );
}
