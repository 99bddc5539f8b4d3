import { Fieldset, Group, NativeSelect, NumberInput, SimpleGrid, Stack, Textarea, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api/use-action.js';
import { useAll } from '../api/use-all.js';
import { Dialog } from '../ui/dialog.js';
import { Notice, Problem } from '../ui/states.js';
import { useDraft } from '../ui/use-draft.js';
import {
  ActionCatalogDocument,
  DefineActionDocument,
  type EntryFragment as Entry,
  RunnersDocument,
} from './operations.generated.js';
import { type Narrowing, narrowingOf, parameterOf, placeholdersIn } from './parameters.js';

const WHOLE = { hideControls: true, allowDecimal: false, allowNegative: false };
const KINDS = [
  { value: 'any', label: 'Any value' },
  { value: 'values', label: 'One of a list' },
  { value: 'range', label: 'A whole number' },
  { value: 'pattern', label: 'A pattern' },
];

export function EntryDialog({ entry, close }: { readonly entry?: Entry; readonly close: () => void }): ReactNode {
  const runners = useAll(RunnersDocument, {}, { on: ['RUNNER'] });
  const usable = (runners.data ?? []).filter(({ status }) => status !== 'REVOKED');
  const { values, text, field, set } = useDraft({
    runnerId: entry?.runnerId ?? usable[0]?.id ?? '',
    name: entry?.name ?? '',
    platform: entry?.platform ?? '',
    description: entry?.description ?? '',
    command: entry?.command ?? '',
    timeoutSeconds: entry?.timeoutSeconds ?? 300,
    approvalMinutes: entry?.approvalMinutes ?? 60,
    windowHours: entry?.windowHours ?? ('' as number | string),
    rollback: entry?.rollback ?? '',
  });
  const { runnerId, name, windowHours } = values;
  const catalog = useAll(ActionCatalogDocument, { runnerId }, { on: ['RUNNER'], enabled: runnerId !== '' });
  const names = catalog.data?.map((each) => each.name) ?? [];
  const [narrowings, setNarrowings] = useState(new Map(entry?.parameters.map((it) => [it.name, narrowingOf(it)])));
  const slots = placeholdersIn(values.command).map((it) => [it, narrowings.get(it) ?? narrowingOf(undefined)] as const);
  const define = useAction(DefineActionDocument, { inline: true, done: 'Saved.', onDone: close });
  const input = {
    ...values,
    platform: values.platform.trim() || null,
    windowHours: windowHours === '' ? null : Number(windowHours),
    rollback: (windowHours !== '' && values.rollback) || null,
    parameters: slots.map(([slot, narrowing]) => parameterOf(slot, narrowing)),
  };
  return (
    <Dialog
      size="lg"
      title={entry ? `Edit “${entry.name}” on ${entry.runnerName}` : 'Define an action'}
      confirm="Save"
      action={define}
      obstacle={!entry && names.includes(name) && 'This runner has an action of that name. Edit that one.'}
      onClose={close}
      onConfirm={() => define.run({ input })}
    >
      <Problem error={runners.error ?? catalog.error} />
      {entry ? (
        <Notice>Any change cancels the proposals of it that have yet to start, approved or not.</Notice>
      ) : (
        <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
          <NativeSelect
            label="Runner"
            required
            data={usable.map((each) => ({ value: each.id, label: each.name }))}
            value={runnerId}
            onChange={({ target }) => set({ runnerId: target.value, rollback: '' })}
          />
          <TextInput label="Name" placeholder="restart" required data-autofocus {...text('name')} />
        </SimpleGrid>
      )}
      <Textarea
        label="Command"
        description="Each {placeholder} is a parameter. No shell reads it."
        placeholder="kubectl rollout restart deployment/{deployment} -n {namespace}"
        required
        rows={2}
        spellCheck={false}
        styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
        {...text('command')}
      />
      {slots.length > 0 && (
        <Fieldset legend="Parameters" p="sm" miw={0}>
          <Stack gap="xs">
            {slots.map(([slot, narrowing]) => (
              <NarrowingFields
                key={slot}
                name={slot}
                of={narrowing}
                change={(changes) => setNarrowings(new Map(narrowings).set(slot, { ...narrowing, ...changes }))}
              />
            ))}
          </Stack>
        </Fieldset>
      )}
      <Textarea
        label="Description"
        description="What it does, and when to use it. The model chooses by this."
        rows={2}
        {...text('description')}
      />
      <SimpleGrid cols={{ base: 1, xs: 3 }} spacing="sm">
        <TextInput label="Platform" placeholder="kubernetes" {...text('platform')} />
        <NumberInput label="Timeout in seconds" required {...WHOLE} {...field('timeoutSeconds')} />
        <NumberInput label="Minutes to pick it up" required {...WHOLE} {...field('approvalMinutes')} />
      </SimpleGrid>
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
        <NumberInput
          label="Recovery window in hours"
          description="Its success opens one."
          placeholder="None"
          {...WHOLE}
          {...field('windowHours')}
        />
        <NativeSelect
          label="Rollback"
          description="Proposed if that window fails."
          disabled={windowHours === ''}
          data={[{ value: '', label: 'None' }, ...names]}
          {...text('rollback')}
        />
      </SimpleGrid>
    </Dialog>
  );
}

function NarrowingFields({
  name,
  of: narrowing,
  change,
}: {
  readonly name: string;
  readonly of: Narrowing;
  readonly change: (changes: Partial<Narrowing>) => void;
}): ReactNode {
  const { kind } = narrowing;
  const end = (key: 'min' | 'max', label: string): ReactNode => (
    <NumberInput
      aria-label={`${label} of ${name}`}
      placeholder={label}
      required
      flex={1}
      {...WHOLE}
      value={narrowing[key]}
      onChange={(value) => change({ [key]: value })}
    />
  );
  return (
    <Group gap="xs" align="end">
      <NativeSelect
        label={name}
        w={170}
        data={KINDS}
        value={kind}
        onChange={({ target }) => change({ kind: target.value as Narrowing['kind'] })}
      />
      {kind === 'range' && end('min', 'Least')}
      {kind === 'range' && end('max', 'Greatest')}
      {(kind === 'values' || kind === 'pattern') && (
        <TextInput
          aria-label={`${kind === 'values' ? 'Values' : 'Pattern'} of ${name}`}
          placeholder={kind === 'values' ? 'staging, production' : 'web-[a-z]+'}
          required
          flex="1 1 10rem"
          value={narrowing[kind]}
          onChange={({ target }) => change({ [kind]: target.value })}
        />
      )}
    </Group>
  );
}
