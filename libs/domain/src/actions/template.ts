import { Refusal, refuse } from '../decider.js';

export const MAX_TEMPLATE_LENGTH = 4000;
export const PARAMETER_NAME = /^[A-Za-z][\w-]{0,59}$/;

/** One argument: its literal text, and the slots between. */
export type Word = readonly (string | { readonly slot: string })[];

const TOKEN = /\\\r?\n|\\[{'" \\]|\{[A-Za-z][\w-]*\}|[^]/gu;
/** What an approver could not see, or could take for the end of an argument. */
const INVISIBLE = /[\p{C}\p{Z}]/u;

/**
 * Splits at white space outside quotes, and knows nothing else of a shell. A slot counts inside quotes too, and a brace
 * that begins none, as in JSON, is text.
 */
export function wordsOf(template: string): Word[] | Refusal {
  const words: Word[number][][] = [];
  let word: Word[number][] | undefined;
  let quote: string | undefined;
  const add = (part: Word[number]): void => {
    if (!word) words.push((word = []));
    word.push(part);
  };
  const tokens = template.replace(/^\uFEFF/, '').match(TOKEN) ?? [];
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index] ?? '';
    if (!quote && /^([ \t\r]|(\\\r?)?\n)$/.test(token)) word = undefined;
    else if (INVISIBLE.test(token.replace(' ', ''))) return invalidTemplate(`has ${nameOf(token)} in an argument`);
    else if (token === quote) quote = undefined;
    else if (!quote && /^['"]$/.test(token)) {
      quote = token;
      add('');
    } else if (/^\{.+\}$/.test(token)) add({ slot: token.slice(1, -1) });
    else if (!/^\\./.test(token)) add(token);
    else if (token === '\\{' || !quote || (quote === '"' && /["\\]$/.test(token))) add(token.slice(1));
    else {
      // Here a backslash is text, so what follows it counts as usual.
      add('\\');
      tokens[index--] = token.slice(1);
    }
  }
  return quote ? invalidTemplate(`has a ${quote} that is never closed`) : words;
}

export function objectionToTemplate(template: string, parameters: readonly string[]): Refusal | undefined {
  const words = wordsOf(template);
  if (words instanceof Refusal) return words;
  const [program = []] = words;
  if (slotsOf([program]).length > 0) return invalidTemplate('has a placeholder in its program, which must be fixed');
  if (!/^[^=-][^=]*$/.test(textOf(program, () => ''))) {
    return invalidTemplate('must start with a program, and not with an option or a variable');
  }
  const slots = new Set(slotsOf(words));
  const [undeclared] = slots.difference(new Set(parameters));
  if (undeclared) {
    return invalidTemplate(`has {${undeclared}}, which is not a parameter. For a plain brace, write \\{`);
  }
  const unused = parameters.find((name) => !slots.has(name));
  return unused === undefined ? undefined : invalidTemplate(`has no {${unused}}, although that is a parameter`);
}

export function textOf(word: Word, valueOf: (slot: string) => string): string {
  return word.map((part) => (typeof part === 'string' ? part : valueOf(part.slot))).join('');
}

/** For people: a shell would read it as these same arguments. */
export function commandLineOf(argv: readonly string[]): string {
  return argv.map((each) => (/^[\w.:/=@%+,-]+$/.test(each) ? each : `'${each.replaceAll("'", `'\\''`)}'`)).join(' ');
}

function slotsOf(words: readonly Word[]): string[] {
  return words.flat().flatMap((part) => (typeof part === 'string' ? [] : [part.slot]));
}

function nameOf(token: string): string {
  const code = INVISIBLE.exec(token)?.[0].codePointAt(0) ?? 0;
  return `the invisible character U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
}

function invalidTemplate(fault: string): Refusal {
  return refuse('INVALID_TEMPLATE', `The command ${fault}.`);
}
