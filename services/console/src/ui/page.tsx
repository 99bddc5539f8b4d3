import { Box, Group, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { ChevronLeft } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { NavLink } from 'react-router';
import { To } from './links.js';
import classes from './page.module.css';

interface Heading {
  readonly title: string;
  readonly description?: ReactNode;
  readonly actions?: ReactNode;
  readonly children?: ReactNode;
}

export interface Destination {
  readonly label: string;
  readonly to: string;
}

/** `parent` is the list that a page belongs to, and `tabs` are its sibling pages. */
export function Page({
  title,
  description,
  actions,
  parent,
  tabs,
  children,
}: Heading & {
  readonly parent?: Destination;
  readonly tabs?: readonly Destination[];
}): ReactNode {
  useDocumentTitle(`${title} · Suture`);
  return (
    <Stack gap="md" maw={1440} mx="auto">
      <Group justify="space-between" align="end" gap="sm">
        <Box flex="1 1 20rem" miw={0}>
          {parent && (
            <To to={parent.to} className={classes['parent']}>
              <ChevronLeft size={14} aria-hidden />
              {parent.label}
            </To>
          )}
          <Title order={1}>{title}</Title>
          {description && (
            <Text component="div" c="dimmed" size="sm" mt={4}>
              {description}
            </Text>
          )}
        </Box>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {tabs && (
        <nav className={classes['tabs']} aria-label={title}>
          {tabs.map(({ label, to }) => (
            <NavLink key={to} to={to} end>
              {label}
            </NavLink>
          ))}
        </nav>
      )}
      {children}
    </Stack>
  );
}

export function Section({ title, description, actions, children }: Heading): ReactNode {
  const id = useId();
  return (
    <Stack component="section" aria-labelledby={id} gap="xs" miw={0}>
      <Group justify="space-between" gap="xs">
        <Box flex={description ? '1 1 18rem' : '1 1 10rem'}>
          <Title order={2} id={id}>
            {title}
          </Title>
          {description && (
            <Text c="dimmed" size="sm">
              {description}
            </Text>
          )}
        </Box>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {children}
    </Stack>
  );
}

/** The aside goes below on a narrow screen. */
export function WithAside({ aside, children }: { readonly aside: ReactNode; readonly children: ReactNode }): ReactNode {
  return (
    <div className={classes['columns']}>
      <Stack gap="lg" miw={0}>
        {children}
      </Stack>
      <Stack gap="lg" miw={0}>
        {aside}
      </Stack>
    </div>
  );
}

/** Terms and their values. One with no value is left out. */
export function Facts({ of }: { readonly of: Readonly<Record<string, ReactNode>> }): ReactNode {
  const given = Object.entries(of).filter(([, value]) => Boolean(value) || value === 0);
  return (
    <dl className={classes['facts']}>
      {given.map(([term, value]) => (
        <div key={term}>
          <dt>{term}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
