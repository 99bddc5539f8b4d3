import { Button, Center, Code, Paper, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle, useWindowEvent } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { replace, useLoaderData, useLocation } from 'react-router';
import { INSTALL } from '../api/install.js';
import { Brand } from '../ui/brand.js';
import { Problem } from '../ui/states.js';

/** Follows the one-time link in the address, and gives the reason if that fails. */
export async function followLink(): Promise<Response | string | null> {
  const code = /^#([\w-]+)$/.exec(location.hash)?.[1];
  if (!code) return null;
  const response = await fetch('/auth/link', { method: 'POST', headers: { 'Suture-Link': code } });
  return response.ok ? replace('/') : response.text();
}

/** It stands in for whatever page was asked for, so that the address survives. */
export function SignInPage(): ReactNode {
  const refusal = useLoaderData<string | null | undefined>();
  const { pathname, search } = useLocation();
  const next = pathname === '/sign-in' ? '/' : pathname + search;
  useDocumentTitle('Sign in · Suture');
  // A link that is pasted over this page changes only the fragment, which runs no loader.
  useWindowEvent('hashchange', () => location.reload());
  return (
    <Center component="main" mih="100dvh" p="md">
      <Paper withBorder p="xl" w={420} maw="100%">
        <Stack>
          <Brand />
          <Title order={1}>Sign in</Title>
          {refusal && <Problem error={new Error(refusal)} />}
          {INSTALL.hasIdentityProvider && (
            <Button component="a" size="md" href={`/auth/sign-in?${new URLSearchParams({ next })}`}>
              Continue with single sign-on
            </Button>
          )}
          <Text c="dimmed">
            {INSTALL.hasIdentityProvider ? 'Or, with a token, open' : 'Open'} the one-time link that this command
            prints:
          </Text>
          <Code block>suture console</Code>
        </Stack>
      </Paper>
    </Center>
  );
}
