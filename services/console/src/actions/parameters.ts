import type { ActionParameterInput, EntryFragment } from './operations.generated.js';

export type Parameter = EntryFragment['parameters'][number];

/** What a form holds of a parameter. Only the fields of its kind are saved. */
export interface Narrowing {
  readonly kind: 'any' | 'values' | 'range' | 'pattern';
  readonly values: string;
  readonly min: number | string;
  readonly max: number | string;
  readonly pattern: string;
}

/** In the order of their first use. The server reads the command again, and has the last word. */
export function placeholdersIn(command: string): string[] {
  return [...new Set([...command.matchAll(/\\[{\\]|\{([A-Za-z][\w-]*)\}/g)].flatMap(([, name]) => name ?? []))];
}

export function narrowingOf(parameter: Parameter | undefined): Narrowing {
  const { values = [], min = null, max = null, pattern = null } = parameter ?? {};
  const kind = values.length > 0 ? 'values' : min === null ? (pattern ? 'pattern' : 'any') : 'range';
  return { kind, values: values.join(', '), min: min ?? '', max: max ?? '', pattern: pattern ?? '' };
}

export function parameterOf(name: string, { kind, values, min, max, pattern }: Narrowing): ActionParameterInput {
  // A list of nothing but commas must be refused, and not read as any value.
  const listed = values.match(/[^\s,]+/g) ?? [''];
  return {
    name,
    ...{ any: {}, values: { values: listed }, range: { min: Number(min), max: Number(max) }, pattern: { pattern } }[
      kind
    ],
  };
}
