import { NativeSelect, Textarea, TextInput } from '@mantine/core';
import { type ChangeEvent, type ReactNode, useState } from 'react';
import { useAction } from '../api/use-action.js';
import { useAll } from '../api/use-all.js';
import { Dialog } from '../ui/dialog.js';
import { Problem } from '../ui/states.js';
import { useDraft } from '../ui/use-draft.js';
import { ActionCatalogDocument, ProposeActionDocument } from './operations.generated.js';
import type { Parameter } from './parameters.js';

export function ProposeDialog({ caseId, close }: { readonly caseId: string; readonly close: () => void }): ReactNode {
  const { data: entries = [], error } = useAll(ActionCatalogDocument, {}, { on: ['RUNNER'] });
  const { values: draft, text } = useDraft({ entryId: '', rationale: '' });
  const [given, setGiven] = useState(new Map<string, string>());
  const propose = useAction(ProposeActionDocument, { inline: true, onDone: close });
  const entry = entries.find(({ id }) => id === draft.entryId);
  const send = (): void => {
    if (!entry) return;
    const values = entry.parameters.map(({ name }) => ({ name, value: given.get(name)?.trim() ?? '' }));
    propose.run({ input: { caseId, runnerId: entry.runnerId, name: entry.name, values, rationale: draft.rationale } });
  };
  return (
    <Dialog title="Propose an action" confirm="Propose" action={propose} onConfirm={send} onClose={close}>
      <Problem error={error} />
      <NativeSelect
        label="Action"
        description={entry?.description || 'Nothing runs until an administrator has seen the command and approved it.'}
        required
        data-autofocus
        data={[
          { value: '', label: 'Choose one' },
          ...entries.map((it) => ({ value: it.id, label: `${it.name} on ${it.runnerName}` })),
        ]}
        {...text('entryId')}
      />
      {entry?.parameters.map((parameter) => (
        <ValueField
          key={parameter.name}
          of={parameter}
          value={given.get(parameter.name) ?? ''}
          onChange={({ target }) => setGiven(new Map(given).set(parameter.name, target.value))}
        />
      ))}
      <Textarea label="Why" description="For the approver." {...text('rationale')} />
    </Dialog>
  );
}

function ValueField({
  of: { name, values, min, max, pattern },
  ...field
}: {
  readonly of: Parameter;
  readonly value: string;
  readonly onChange: (event: ChangeEvent<HTMLInputElement | HTMLSelectElement>) => void;
}): ReactNode {
  if (values.length > 0) {
    return (
      <NativeSelect label={name} required data={[{ value: '', label: 'Choose one' }, ...new Set(values)]} {...field} />
    );
  }
  const rule = pattern ? `It has to match ${pattern}` : 'ASCII letters, digits and _.:/=-';
  return (
    <TextInput
      label={name}
      description={min === null ? rule : `A whole number from ${min} to ${max}`}
      required
      autoCapitalize="none"
      spellCheck={false}
      {...field}
    />
  );
}
