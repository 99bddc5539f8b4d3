import { NativeSelect } from '@mantine/core';
import type { ComponentProps, ReactNode } from 'react';
import { words } from '../../ui/words.js';
import type { MemberRole } from './operations.generated.js';

const ROLES: Readonly<Record<MemberRole, string>> = {
  VIEWER: 'Sees findings and runs.',
  TEAM_CONTRIBUTOR: "Starts scans and fixes, and sees only their teams' repositories.",
  ORGANISATION_CONTRIBUTOR: 'Starts scans and fixes.',
  READ_ONLY_ADMINISTRATOR: 'Sees everything, and changes nothing.',
  ENGINEER: 'Sees the settings, and manages connections.',
  ADMINISTRATOR: 'Settings, connections, approvals, dismissals and fixes.',
  OWNER: 'Everything, including members.',
};

export function RoleSelect(props: Pick<ComponentProps<'select'>, 'onChange'> & { readonly value: string }): ReactNode {
  return (
    <NativeSelect
      label="Role"
      description={ROLES[props.value as MemberRole]}
      data={Object.keys(ROLES).map((value) => ({ value, label: words(value) }))}
      {...props}
    />
  );
}

export function namesOf(teams: readonly { name: string }[]): string {
  return teams.map(({ name }) => name).join(', ');
}
