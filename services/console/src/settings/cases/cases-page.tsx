import { NativeSelect, NumberInput, SimpleGrid, Stack, Switch } from '@mantine/core';
import type { ReactNode } from 'react';
import { useAction } from '../../api/use-action.js';
import { useRead } from '../../api/use-read.js';
import { To } from '../../ui/links.js';
import { Section } from '../../ui/page.js';
import { Loaded } from '../../ui/states.js';
import { SEVERITIES } from '../../ui/status.js';
import { useDraft } from '../../ui/use-draft.js';
import { optionsOf } from '../../ui/words.js';
import { SettingsPage } from '../frame.js';
import { SettingsForm } from '../settings-form.js';
import { AutoRemediation, Classes, type Policy } from './classes.js';
import { Narrowings } from './narrowings.js';
import { CasePolicyDocument, ConfigureCasePolicyDocument } from './operations.generated.js';

const WHOLE = { required: true, withAsterisk: false, hideControls: true, allowDecimal: false, allowNegative: false };
const GRID = { cols: { base: 2, sm: 3 }, maw: 640, style: { alignItems: 'end' } };

export function Component(): ReactNode {
  return (
    <SettingsPage>
      <Loaded read={useRead(CasePolicyDocument, {}, { on: ['CASE_POLICY', 'CASE'] })}>
        {({ casePolicy }) => (
          <>
            <Limits saved={casePolicy} />
            <AutoRemediation of={casePolicy} />
            <Classes of={casePolicy} />
            <Narrowings floor={casePolicy.floor} />
          </>
        )}
      </Loaded>
    </SettingsPage>
  );
}

function Limits({ saved }: { readonly saved: Policy }): ReactNode {
  const draft = useDraft(saved);
  const { flag, field, text } = draft;
  const save = useAction(ConfigureCasePolicyDocument, {
    inline: true,
    done: 'The policy is saved.',
    onDone: draft.reset,
  });
  return (
    <SettingsForm draft={draft} action={save} onSave={() => save.run({ input: draft.changes })}>
      <Section title="Unattended" description="Each step can also be taken by hand, on a case's page.">
        <Stack gap="xs">
          <Switch
            label="Open cases"
            description="A finding of the minimum severity or above opens one."
            {...flag('autoOpen')}
          />
          <Switch
            label="Write briefs"
            description="A model is called only where a brief cannot be derived."
            {...flag('autoScope')}
          />
          <Switch
            label="Build fixes"
            description="For the classes at build or auto. A build opens a pull request."
            {...flag('autoBuild')}
          />
        </Stack>
        <SimpleGrid {...GRID} mt={4}>
          <NumberInput label="Opening at once" {...WHOLE} {...field('maxOpening')} />
          <NumberInput label="Scoping at once" {...WHOLE} {...field('maxScoping')} />
          <NumberInput label="Building at once" {...WHOLE} {...field('maxBuilding')} />
          <NativeSelect label="Minimum severity" data={optionsOf(SEVERITIES)} {...text('minimumSeverity')} />
        </SimpleGrid>
      </Section>
      <Section
        title="Limits"
        description={
          <>
            They hold whoever asks, as does the <To to="/settings/policy">daily budget</To>. The policy is at version{' '}
            {saved.version}.
          </>
        }
      >
        <SimpleGrid {...GRID}>
          <NativeSelect label="Build floor" data={optionsOf(SEVERITIES)} {...text('floor')} />
          <NumberInput label="Minutes for a build" {...WHOLE} {...field('buildMinutes')} />
          <NumberInput label="Briefs by a model a day" {...WHOLE} {...field('briefsADay')} />
          <NumberInput label="Merges alone a day" {...WHOLE} {...field('autoMergesADay')} />
          <NumberInput label="Hours of a window" {...WHOLE} {...field('windowHours')} />
        </SimpleGrid>
      </Section>
    </SettingsForm>
  );
}
