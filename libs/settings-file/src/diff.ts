import { isDeepStrictEqual } from 'node:util';
import { diffArrays } from 'diff';
import { asYaml } from './export.js';

const CONTEXT_LINES = 3;
/** A diff takes time by the square of this. */
const MAX_EDITS = 1000;

/** The keys that differ, as YAML whose lines begin with a space, a minus or a plus. */
export function diffOf(before: object = {}, after: object = {}): string {
  const keys = Object.keys({ ...before, ...after }).filter(
    (key) => !namesSecret(key) && !isDeepStrictEqual(Reflect.get(before, key), Reflect.get(after, key)),
  );
  return keys.flatMap((key) => differences(linesOf(before, key), linesOf(after, key))).join('\n');
}

/** Which variable holds a secret is the file's affair, and is not stored. */
export function namesSecret(key: string): boolean {
  return ['urlFrom', 'tokenFrom', 'authorizationFrom'].includes(key);
}

function linesOf(values: object, key: string): string[] {
  const value: unknown = Reflect.get(values, key);
  return value === undefined
    ? []
    : asYaml({ [key]: value })
        .replace(/\n$/, '')
        .split('\n');
}

function differences(old: string[], fresh: string[]): string[] {
  const marked = (mark: string, lines: readonly string[]): string[] => lines.map((line) => `${mark} ${line}`);
  const parts = diffArrays(old, fresh, { maxEditLength: MAX_EDITS });
  if (!parts) return [...marked('-', old), ...marked('+', fresh)];
  return parts.flatMap(({ added, removed, value }) => {
    if (added || removed) return marked(added ? '+' : '-', value);
    const isLong = value.length > 2 * CONTEXT_LINES + 1;
    return marked(' ', isLong ? [...value.slice(0, CONTEXT_LINES), '…', ...value.slice(-CONTEXT_LINES)] : value);
  });
}
