import { type ChangeEvent, useState } from 'react';

type Keys<Values, Value> = { [Key in keyof Values]: Values[Key] extends Value ? Key : never }[keyof Values];

export interface Draft<Values> {
  readonly values: Values;
  /** Only these are sent, so that saving never undoes what someone else changed meanwhile. */
  readonly changes: Partial<Values>;
  readonly isChanged: boolean;
  readonly set: (changes: Partial<Values>) => void;
  readonly reset: () => void;
  /** The properties that tie a field to a value. */
  readonly text: (key: Keys<Values, string>) => {
    value: string;
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement>) => void;
  };
  readonly flag: (key: Keys<Values, boolean>) => {
    checked: boolean;
    onChange: (event: ChangeEvent<HTMLInputElement>) => void;
  };
  readonly field: <Key extends keyof Values>(key: Key) => { value: Values[Key]; onChange: (value: unknown) => void };
}

/** A form's edits, laid over what is saved. A field that was not edited follows live updates. */
export function useDraft<Values extends object>(saved: Values): Draft<Values> {
  const [edits, setEdits] = useState<Partial<Values>>({});
  const values = { ...saved, ...edits };
  const changed = Object.entries(edits).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(saved[key as keyof Values]),
  );
  const set = (changes: object): void => setEdits((before) => ({ ...before, ...changes }));
  return {
    values,
    changes: Object.fromEntries(changed) as Partial<Values>,
    isChanged: changed.length > 0,
    set,
    reset: () => setEdits({}),
    text: (key) => ({ value: values[key] as string, onChange: ({ target }) => set({ [key]: target.value }) }),
    flag: (key) => ({ checked: values[key] as boolean, onChange: ({ target }) => set({ [key]: target.checked }) }),
    field: (key) => ({ value: values[key], onChange: (value) => set({ [key]: value }) }),
  };
}

/** A field that was left blank is left out, so that the server's default applies. Other text is trimmed. */
export function withoutBlanks<Values extends object>(values: Values): Partial<Values> {
  const trimmed = Object.entries(values).map(([key, value]: [string, unknown]) => [
    key,
    typeof value === 'string' ? value.trim() : value,
  ]);
  return Object.fromEntries(trimmed.filter(([, value]) => value !== '')) as Partial<Values>;
}

/** A number's field holds text while it is empty, and for a number such as `0.050`. */
export function numberIn(value: number | string): number | null {
  return value === '' ? null : Number(value);
}
