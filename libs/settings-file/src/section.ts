import type { ZodType } from 'zod';
import { sha256 } from '#domain';
import type { Draft } from './draft.js';
import type { Install } from './install.js';

/** One top-level key of the file. It holds one entry, a map of entries by name, or a list of them. */
export interface Section<Values extends object = object> {
  readonly key: string;
  readonly shape: ZodType<Values>;
  /** What a key that is left out comes to, in a new entry and under `prune`. */
  readonly blank: Values;
  /** Left out where the section is its one entry. */
  names?(install: Install): readonly string[];
  /** Makes it a list, whose entries hold their own names. */
  nameIn?(values: Values): string;
  /** How the install spells a name that a file may spell otherwise. */
  spelling?(install: Install, name: string): string;
  /** Where a key that the file gives does not replace all of its value. */
  merge?(before: Values, given: Values): Values;
  /** As it is exported. */
  read(install: Install, name: string): Values | undefined;
  write(draft: Draft, name: string, wanted: Values): void;
  remove?(draft: Draft, name: string): void;
}

/** Without what is empty, which is the same as what is left out. */
export function filled<Values extends object>(values: Values): Partial<Values> {
  const isFilled = ([, value]: [string, unknown]): boolean =>
    value instanceof Object ? Object.keys(value).length > 0 : value !== '' && value !== undefined;
  return Object.fromEntries(Object.entries(values).filter(isFilled)) as Partial<Values>;
}

/** A name that a variable cannot spell gets a mark, to tell it from others. */
export function variableFor(kind: string, name: string): string {
  const marked = /^[a-z\d-]+$/i.test(name) ? name : `${name} ${sha256(name).slice(0, 6)}`;
  return `SUTURE_SECRET_${kind}_${marked.toUpperCase().replaceAll(/[^A-Z\d]/g, '_')}`;
}
