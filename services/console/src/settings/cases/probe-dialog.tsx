import { Checkbox, NativeSelect, NumberInput, SimpleGrid, Text, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useAction } from '../../api/use-action.js';
import { Dialog } from '../../ui/dialog.js';
import { RepositoriesSelect } from '../../ui/repositories-select.js';
import { numberIn, useDraft, withoutBlanks } from '../../ui/use-draft.js';
import { SaveProbeDocument, type SaveProbeInput, type ShownProbeFragment as Probe } from './operations.generated.js';

type Values = ReturnType<typeof valuesOf>;

const WHOLE = { hideControls: true, allowDecimal: false, allowNegative: false };

export function ProbeDialog({ probe, close }: { readonly probe?: Probe; readonly close: () => void }): ReactNode {
  const { values, text, field, flag } = useDraft(valuesOf(probe));
  const save = useAction(SaveProbeDocument, { inline: true, onDone: close });
  const isHttp = values.kind === 'HTTP';
  return (
    <Dialog
      size="lg"
      title={probe?.name ?? 'Add a probe'}
      confirm="Save"
      action={save}
      onConfirm={() => save.run({ input: { id: probe?.id, ...inputOf(values) } })}
      onClose={close}
    >
      <SimpleGrid cols={2} spacing="sm">
        <TextInput label="Name" required data-autofocus {...text('name')} />
        <NativeSelect label="Kind" data={['HTTP', { value: 'PROMETHEUS', label: 'Prometheus' }]} {...text('kind')} />
      </SimpleGrid>
      <TextInput
        label="URL"
        description={`${isHttp ? 'What to get' : 'Where Prometheus is'}. It is shown, so it must hold no secret.`}
        type="url"
        required
        {...text('url')}
      />
      {isHttp ? (
        <SimpleGrid cols={2} spacing="sm">
          <NumberInput label="Expected status" placeholder="Any 2xx" {...WHOLE} {...field('expectedStatus')} />
          <TextInput label="Expected text" {...text('expectedText')} />
        </SimpleGrid>
      ) : (
        <>
          <Textarea
            label="Query"
            description="In PromQL. A series outside the bounds fails, and no data is inconclusive."
            required
            rows={2}
            {...text('query')}
          />
          <SimpleGrid cols={2} spacing="sm">
            <NumberInput label="At least" hideControls {...field('atLeast')} />
            <NumberInput label="At most" hideControls {...field('atMost')} />
          </SimpleGrid>
        </>
      )}
      <TextInput
        label="Authorization header"
        description={
          probe?.hasAuthorization
            ? 'Leave it empty to keep the one that is stored.'
            : 'Stored encrypted, and never shown.'
        }
        type="password"
        autoComplete="off"
        placeholder="Bearer …"
        disabled={values.forget}
        {...text('authorization')}
      />
      {probe?.hasAuthorization && <Checkbox radius={4} label="Remove the stored header" {...flag('forget')} />}
      <RepositoriesSelect description="With none, all of them." {...field('repositoryIds')} />
      <SimpleGrid cols={2} spacing="sm" style={{ alignItems: 'end' }}>
        <TextInput label="Environment" placeholder="All" {...text('environment')} />
        <TextInput label="Service" placeholder="All" {...text('service')} />
        <NumberInput label="Seconds between readings" {...WHOLE} {...field('intervalSeconds')} />
        <NumberInput label="Seconds to settle" {...WHOLE} {...field('settleSeconds')} />
      </SimpleGrid>
      <Text size="xs" c="dimmed">
        A probe that is added or measures anew after a deployment can fail that window, and cannot pass it.
      </Text>
    </Dialog>
  );
}

// oxlint-disable-next-line typescript/explicit-function-return-type
function valuesOf(probe: Probe | undefined) {
  const number = (value: number | null | undefined): number | string => value ?? '';
  return {
    name: probe?.name ?? '',
    kind: probe?.kind ?? 'HTTP',
    url: probe?.url ?? '',
    authorization: '',
    forget: false,
    expectedStatus: number(probe?.expectedStatus),
    expectedText: probe?.expectedText ?? '',
    query: probe?.query ?? '',
    atLeast: number(probe?.atLeast),
    atMost: number(probe?.atMost),
    repositoryIds: probe?.repositoryIds ?? [],
    environment: probe?.environment ?? '',
    service: probe?.service ?? '',
    intervalSeconds: number(probe?.intervalSeconds ?? 60),
    settleSeconds: number(probe?.settleSeconds ?? 0),
  };
}

/** The fields of the other kind are left out, as the server refuses them. */
function inputOf(values: Values): SaveProbeInput {
  const { name, kind, url, repositoryIds, environment, service, authorization } = values;
  return {
    name: name.trim(),
    kind,
    url,
    repositoryIds,
    ...withoutBlanks({ environment, service, authorization }),
    ...(values.forget && { authorization: '' }),
    intervalSeconds: numberIn(values.intervalSeconds),
    settleSeconds: numberIn(values.settleSeconds),
    ...(kind === 'HTTP'
      ? { expectedStatus: numberIn(values.expectedStatus), expectedText: values.expectedText || null }
      : { query: values.query, atLeast: numberIn(values.atLeast), atMost: numberIn(values.atMost) }),
  };
}
