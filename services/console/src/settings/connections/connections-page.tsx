import { Group, NativeSelect, SimpleGrid, Text, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useDraft } from '../../ui/use-draft.js';
import { SettingsPage } from '../frame.js';
import { Connection } from './connection.js';
import { SetUp } from './set-up.js';
import { Snyk } from './snyk.js';
import { Trackers } from './trackers.js';

export function Component(): ReactNode {
  const registry = useDraft({ ecosystem: 'npm', package: '' });
  return (
    <SettingsPage>
      <Text size="sm" c="dimmed" mb={-16}>
        Forges, the model and registries are set where Suture runs, so that their credentials never pass through a
        browser. Set them as shown, start Suture again, and test them here.
      </Text>
      <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: 'start' }}>
        <Connection title="Forges" input={{ kind: 'FORGES' }}>
          <Text size="sm" c="dimmed">
            Where pull requests are opened. The test lists each forge's repositories.
          </Text>
          <SetUp of="forges" />
        </Connection>
        <Connection title="Model" input={{ kind: 'MODEL' }}>
          <Text size="sm" c="dimmed">
            For fixes to code that no rule can make. Upgrades need none. The test asks it to “Say OK”, once.{' '}
            <b>The provider bills that call</b>, and no budget counts it.
          </Text>
          <SetUp of="model" />
        </Connection>
        <Connection
          title="Registries"
          input={{ kind: 'REGISTRY', ...registry.values }}
          obstacle={!registry.values.package.trim() && 'Name a package to look up.'}
        >
          <Text size="sm" c="dimmed">
            The public ones need no set-up. Look up a private package to test its credentials.
          </Text>
          <Group gap="xs" wrap="nowrap">
            <NativeSelect
              aria-label="Ecosystem"
              data={['npm', 'PyPI', 'Go', 'crates.io']}
              {...registry.text('ecosystem')}
            />
            <TextInput aria-label="Package" placeholder="A package's name" flex={1} {...registry.text('package')} />
          </Group>
          <SetUp of="registries" />
        </Connection>
        <Snyk />
      </SimpleGrid>
      <Trackers />
    </SettingsPage>
  );
}
