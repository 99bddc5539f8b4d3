import { NativeSelect, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { Outside } from '../ui/links.js';
import { statusLabel } from '../ui/status.js';
import type { Draft } from '../ui/use-draft.js';

export interface Result<Status> {
  status: Status;
  pointer: string;
  seen: string;
}

/** What a person found. No result is chosen for them. */
export function ResultFields({
  statuses,
  status,
  text,
}: Pick<Draft<Result<string>>, 'text'> & { readonly statuses: readonly string[]; readonly status: string }): ReactNode {
  return (
    <>
      <NativeSelect
        label="Result"
        required
        data={[{ value: '', label: 'Choose one' }, ...statuses.map((value) => ({ value, label: statusLabel(value) }))]}
        {...text('status')}
      />
      <TextInput
        label="Evidence"
        description="A link, or where it is. A pass needs one."
        required={status === 'PASS'}
        {...text('pointer')}
      />
      <Textarea label="What you saw" rows={2} {...text('seen')} />
    </>
  );
}

/** Where evidence is: a link if it is a web address. */
export function Pointer({ to }: { readonly to: string | null | undefined }): ReactNode {
  return (
    to && (
      <div>
        <Outside href={to}>{to}</Outside>
      </div>
    )
  );
}
