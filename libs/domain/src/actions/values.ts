import type { ActionParameter, CatalogEntry } from '#events';
import { Refusal, refuse } from '../decider.js';
import { PARAMETER_NAME, textOf, wordsOf } from './template.js';

export const MAX_VALUE_LENGTH = 256;

/** Whether the whole of a value matches a parameter's pattern. */
export type Matcher = (pattern: string, value: string) => boolean;

export interface GivenValue {
  readonly name: string;
  readonly value: string;
}

/** The template is split before any value goes in, so a value is only ever part of the one argument of its slot. */
export function resolveCommand(
  { command, parameters }: Pick<CatalogEntry, 'command' | 'parameters'>,
  given: readonly GivenValue[],
  matches: Matcher,
): string[] | Refusal {
  const values = new Map<string, string>();
  for (const { name, value } of given) {
    const parameter = parameters.find((each) => each.name === name);
    if (!parameter) {
      const known = parameters.map((each) => each.name).join(', ') || 'none';
      return invalidValue(
        `It has no ${PARAMETER_NAME.test(name) ? `parameter ${name}` : 'such parameter'}, only: ${known}`,
      );
    }
    const fault = values.has(name) ? 'is given twice' : (faultOf(value) ?? misfitOf(parameter, value, matches));
    if (fault) return invalidValue(`The value of ${name} ${fault}`);
    values.set(name, value);
  }
  const missing = parameters.filter(({ name }) => !values.has(name)).map(({ name }) => name);
  if (missing.length > 0) return invalidValue(`It needs a value for ${missing.join(', ')}`);

  const words = wordsOf(command);
  if (words instanceof Refusal) return words;
  const argv = words.map((word) => textOf(word, (slot) => values.get(slot) ?? ''));
  // A dot can meet another at the edge of its slot.
  const climbs = words.some((word, index) => climbsIn(argv[index] ?? '') > climbsIn(textOf(word, () => 'x')));
  return climbs ? invalidValue('Together with the command, these values make a .. path segment') : argv;
}

/** What rules a value out, whatever its parameter. */
export function faultOf(value: string): string | undefined {
  if (value === '') return 'is empty';
  if (value.length > MAX_VALUE_LENGTH) return `is longer than ${MAX_VALUE_LENGTH} characters`;
  if (/[^\w.:/=-]/.test(value)) return 'may hold only ASCII letters, digits and _.:/=-';
  if (value.startsWith('-')) return 'starts with -, and would become an option';
  return climbsIn(value) > 0 ? 'has a .. path segment' : undefined;
}

function misfitOf({ values, min, max, pattern }: ActionParameter, value: string, matches: Matcher): string | undefined {
  if (values.length > 0 && !values.includes(value)) return `must be one of ${values.join(', ')}`;
  if (min !== undefined && max !== undefined) {
    const fits = /^(0|[1-9]\d*)$/.test(value) && Number(value) >= min && Number(value) <= max;
    if (!fits) return `must be a whole number from ${min} to ${max}`;
  }
  return pattern && !matches(pattern, value) ? `must match ${pattern}` : undefined;
}

/** A path can also begin after `=` or `:`, as in `file=../x`. */
function climbsIn(text: string): number {
  return text.split(/[/=:]/).filter((segment) => segment === '..').length;
}

function invalidValue(fault: string): Refusal {
  return refuse('INVALID_VALUE', `${fault}.`);
}
