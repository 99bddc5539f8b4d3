import {
  Avatar,
  Box,
  Kbd,
  type MantineColorScheme,
  Menu,
  Text,
  UnstyledButton,
  useMantineColorScheme,
} from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { spotlight } from '@mantine/spotlight';
import { Check, Keyboard, LogOut, Monitor, Moon, Search, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'react-router';
import type { Liveness } from '../api/use-live.js';
import { useRead } from '../api/use-read.js';
import { useMe } from '../session/me.js';
import { Brand } from '../ui/brand.js';
import { words } from '../ui/words.js';
import { WaitingApprovalsDocument } from './operations.generated.js';
import { PLACES } from './places.js';
import classes from './shell.module.css';

export const THEMES = [
  { scheme: 'light', label: 'Light theme', icon: Sun },
  { scheme: 'dark', label: 'Dark theme', icon: Moon },
  { scheme: 'auto', label: "The system's theme", icon: Monitor },
] satisfies { scheme: MantineColorScheme; [more: string]: unknown }[];

const LIVENESS = {
  connecting: ['Connecting', 'var(--neutral)'],
  live: ['Live', 'var(--good)'],
  lost: ['Reconnecting', 'var(--warning)'],
} as const;

export function Navigation({
  liveness,
  showKeys,
}: {
  readonly liveness: Liveness;
  readonly showKeys: () => void;
}): ReactNode {
  const section = `/${useLocation().pathname.split('/')[1]}`;
  const [state, color] = LIVENESS[liveness];
  return (
    <>
      <Box px={8} pt={6} pb={14} visibleFrom="sm">
        <Brand />
      </Box>
      <UnstyledButton className={`${classes['item']} ${classes['search']}`} onClick={spotlight.open} visibleFrom="sm">
        <Search size={15} aria-hidden />
        Search
        <Kbd size="xs" ml="auto">
          {navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl'} K
        </Kbd>
      </UnstyledButton>
      {PLACES.filter(({ key }) => key).map(({ label, to, icon: Icon, covers = [] }) => (
        <Link
          key={to}
          to={to}
          className={classes['item']}
          aria-current={[to, ...covers].includes(section) ? 'page' : undefined}
        >
          <Icon size={16} aria-hidden />
          {label}
          {to === '/approvals' && <WaitingCount />}
        </Link>
      ))}
      <Text size="xs" c="dimmed" mt="auto" px={10} py={6}>
        <Box component="span" display="inline-block" w={7} h={7} bdrs={7} ml={4} mr={8} bg={color} />
        {state}
      </Text>
      <Account showKeys={showKeys} />
    </>
  );
}

function WaitingCount(): ReactNode {
  const { data } = useRead(WaitingApprovalsDocument, {}, { on: ['APPROVAL', 'CASE', 'ACTION'] });
  const lists = data ? [data.approvals, data.cases, data.actions] : [];
  const waiting = lists.reduce((sum, { nodes }) => sum + nodes.length, 0);
  if (waiting === 0) return null;
  return (
    <Text span size="xs" fw={650} c="var(--waiting)" ml="auto">
      {waiting}
      {lists.some(({ pageInfo }) => pageInfo.hasNextPage) && '+'}
    </Text>
  );
}

function Account({ showKeys }: { readonly showKeys: () => void }): ReactNode {
  const { name, role } = useMe();
  const { colorScheme, setColorScheme } = useMantineColorScheme({ keepTransitions: true });
  return (
    <Menu position="top-start" width={220}>
      <Menu.Target>
        <UnstyledButton className={classes['item']} py={6} px={6}>
          <Avatar size={26} variant="filled" color="brand" aria-hidden>
            {[...name][0]?.toUpperCase()}
          </Avatar>
          <Box miw={0}>
            <Text size="sm" fw={550} c="var(--mantine-color-text)" truncate>
              {name}
            </Text>
            <Text size="xs" truncate>
              {words(role ?? 'no role')}
            </Text>
          </Box>
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        {THEMES.map(({ scheme, label, icon: Icon }) => (
          <Menu.Item
            key={scheme}
            leftSection={<Icon size={15} />}
            rightSection={scheme === colorScheme && <Check size={14} aria-label="chosen" />}
            onClick={() => setColorScheme(scheme)}
          >
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item leftSection={<Keyboard size={15} />} onClick={showKeys}>
          Keyboard shortcuts
        </Menu.Item>
        <Menu.Item leftSection={<LogOut size={15} />} onClick={() => void signOut()}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

/** Loading the page anew leaves nothing of the session in memory. */
export async function signOut(): Promise<void> {
  const response = await fetch('/auth/sign-out', { method: 'POST' }).catch(() => undefined);
  if (response?.ok) location.assign('/sign-in');
  else notifications.show({ color: 'red', message: 'You are still signed in: Suture did not answer. Try again.' });
}
