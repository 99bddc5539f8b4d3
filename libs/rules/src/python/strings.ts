import type { SgNode } from '@ast-grep/napi';
import { holeUnit, literalUnit, type Operand, type Text, type Unit, valueOperand } from '../code/text.js';
import { kindOf, partsOf, termsOf } from '../grammars.js';
import { type Span, spanOf } from '../spans.js';

/** How a format writes its holes, and which value each takes. */
interface Format {
  readonly token: string;
  unitFor(token: string, place: Span): Unit;
}

const STRING = /^(concatenated_)?string$/;

/** Undefined for an expression that builds no string. */
export function textOf(node: SgNode, bare: (node: SgNode) => SgNode): Text | undefined {
  if (STRING.test(kindOf(node))) return { is: 'text', operands: operandsOf(node) };
  const operator = node.is('binary_operator') ? node.field('operator')?.text() : undefined;
  if (operator === '+') return { is: 'text', operands: termsOf(node).flatMap((term) => operandsOf(term)) };

  const isFormatCall = node.is('call') && node.field('function')?.field('attribute')?.text() === 'format';
  const left =
    operator === '%' ? node.field('left') : isFormatCall ? node.field('function')?.field('object') : undefined;
  const right = node.field(isFormatCall ? 'arguments' : 'right');
  if (!left || !right) return undefined;
  const list = isFormatCall ? right : bare(right);
  const given = /^(argument_list|tuple|dictionary)$/.test(kindOf(list)) ? partsOf(list) : [list];
  const values = given.map(
    (value) => value.field(/^(pair|keyword_argument)$/.test(kindOf(value)) ? 'value' : '') ?? value,
  );
  const keys = given.map((value) =>
    /^(pair|keyword_argument)$/.test(kindOf(value)) ? (partsOf(value)[0]?.text().replaceAll(/['"]/g, '') ?? '') : '',
  );

  const operands = operandsOf(bare(left), (isFormatCall ? braces : percent)(values, keys, list));
  const used = new Set(operands.flatMap(({ units }) => units.flatMap(({ hole }) => hole?.id() ?? [])));
  // Where the format is not written here, only what goes into it is known.
  if (!STRING.test(kindOf(bare(left))) || !values.every((value) => used.has(value.id()))) {
    return {
      is: 'text',
      operands: [left, ...values].map((value) => ({
        ...valueOperand(value),
        units: [holeUnit(value, spanOf(value), 'other')],
      })),
    };
  }
  return { is: 'text', operands, tail: { start: spanOf(left).end, end: spanOf(node).end } };
}

function percent(values: readonly SgNode[], keys: readonly string[], all: SgNode): Format {
  let next = 0;
  return {
    token: String.raw`%(?:\(\w+\))?[-+ #\d.]*[a-zA-Z%]`,
    unitFor(token, place) {
      if (token === '%%') return { ...place, char: '%', written: '%' };
      const key = /\((\w+)\)/.exec(token)?.[1];
      const value = values[key ? keys.indexOf(key) : next++];
      return holeUnit(
        value ?? all,
        place,
        /[difx]$/.test(token) ? 'number' : value && /^%(\(\w+\))?s$/.test(token) ? undefined : 'other',
      );
    },
  };
}

function braces(values: readonly SgNode[], keys: readonly string[], all: SgNode): Format {
  let next = 0;
  return {
    token: String.raw`\{\{|\}\}|\{[^{}]*\}`,
    unitFor(token, place) {
      if (token === '{{' || token === '}}') return { ...place, char: token.charAt(0), written: token.charAt(0) };
      const [, key = '', rest = ''] = /^\{(\w*)([^]*)\}$/.exec(token) ?? [];
      const value = values[key === '' ? next++ : /^\d/.test(key) ? Number(key) : keys.indexOf(key)];
      return holeUnit(value ?? all, place, value && !value.text().startsWith('*') ? formatOf(rest) : 'other');
    },
  };
}

function formatOf(specifier: string): Unit['format'] {
  return specifier === '' ? undefined : /:.*[dfx]$/.test(specifier) ? 'number' : 'other';
}

function operandsOf(node: SgNode, format?: Format): Operand[] {
  if (node.is('concatenated_string')) return partsOf(node).flatMap((part) => operandsOf(part, format));
  if (kindOf(node) !== 'string') return [valueOperand(node)];
  const parts = partsOf(node);
  const [open = '', close = ''] = [parts[0]?.text(), parts.at(-1)?.text()];
  const own = /f/i.test(open) ? { ...braces([], [], node), token: String.raw`\{\{|\}\}` } : format;
  const tokens = new RegExp(`(${own?.token ?? '(?!)'})|${/r/i.test(open) ? '' : String.raw`\\\r\n|\\?`}[^]`, 'g');
  const units = parts.slice(1, -1).flatMap((part): Unit[] => {
    const span = spanOf(part);
    const hole = part.is('interpolation') ? part.field('expression') : null;
    if (hole)
      return [
        holeUnit(
          hole,
          span,
          formatOf(
            part
              .text()
              .slice(spanOf(hole).end - span.start, -1)
              .trim(),
          ),
        ),
      ];
    return [...part.text().matchAll(tokens)].map(({ 0: written, 1: token, index }) => {
      const start = span.start + index;
      return token && own ? own.unitFor(token, { start, end: start + token.length }) : literalUnit(written, start);
    });
  });
  return [{ ...spanOf(node), open, close, units }];
}

/** The expression as text, as a format would have written it. */
export function asText(value: SgNode): string {
  return value.is('call') && value.field('function')?.text() === 'str' ? value.text() : `str(${value.text()})`;
}
