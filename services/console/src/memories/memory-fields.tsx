import { Switch, type SwitchProps, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { charactersIn, counted } from '../ui/counter.js';
import type { Draft } from '../ui/use-draft.js';

const LIMITS = { title: 120, description: 300, content: 4096 };

type Text = Record<keyof typeof LIMITS, string>;

/** Why it cannot be saved, if a part is past its limit. */
export function tooLongIn(values: Text): string | undefined {
  const part = (Object.keys(LIMITS) as (keyof Text)[]).find((name) => charactersIn(values[name]) > LIMITS[name]);
  return part && `The ${part} is too long.`;
}

export function MemoryText({
  values,
  text,
  readOnly,
}: Pick<Draft<Text>, 'values' | 'text'> & { readonly readOnly?: boolean }): ReactNode {
  const field = (name: keyof Text): object => ({
    required: true,
    readOnly,
    ...text(name),
    ...counted(values[name], LIMITS[name]),
  });
  return (
    <>
      <TextInput label="Title" data-autofocus {...field('title')} />
      <TextInput
        label="Description"
        description="When it applies. An agent decides by this whether to read it."
        {...field('description')}
      />
      <Textarea label="Content" rows={7} resize="vertical" {...field('content')} />
    </>
  );
}

export function PersistentSwitch(props: SwitchProps): ReactNode {
  return (
    <Switch
      mt={4}
      label="Persistent"
      description="Every agent is given it whole, and dependency fixes are checked against it."
      {...props}
    />
  );
}
