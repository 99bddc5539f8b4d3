import { styleText } from 'node:util';
import { printable } from '#reports';

export interface FormatOptions {
  readonly format: 'text' | 'json';
}

export type Columns<Row> = Readonly<Record<string, (row: Row) => string | number | null>>;

const ENUM_FIELDS = new Set([
  'band',
  'phase',
  'fixClass',
  'level',
  'levelInForce',
  'floor',
  'minimumSeverity',
  'cause',
  'events',
  'forge',
  'holds',
  'state',
  'mode',
  'goal',
  'status',
  'stage',
  'kind',
  'kinds',
  'severity',
  'severities',
  'step',
  'outcome',
  'type',
  'scope',
  'source',
  'role',
  'state',
  'usage',
  'closedAs',
  'notAffected',
]);
const COLOURS: Readonly<Record<string, Parameters<typeof styleText>[0]>> = {
  critical: 'magenta',
  high: 'red',
  medium: 'yellow',
  failed: 'red',
  'could-not-fix': 'red',
  cancelled: 'yellow',
  running: 'cyan',
  completed: 'green',
  fixed: 'green',
  ok: 'green',
  stale: 'yellow',
  failing: 'red',
};

/** GraphQL's `COULD_NOT_FIX` is the `could-not-fix` of every other report. */
export function word(value: string): string {
  return value.toLowerCase().replaceAll('_', '-');
}

export function yesOrNo(value: boolean): string {
  return value ? 'yes' : 'no';
}

/** An amount under a cent must not read as free. */
export function dollars(amount: number): string {
  return amount > 0 && amount < 0.01 ? '<$0.01' : `$${amount.toFixed(2)}`;
}

/** Untrusted text, with its lines, spaces and tabs. */
export function printableLines(text: string): string[] {
  return text.split('\n').map((line) => line.replaceAll(/[^ \t]+/g, printable));
}

export function printJson(value: unknown): void {
  const spell = (key: string, inner: unknown): unknown =>
    isEnum(key, inner) ? (Array.isArray(inner) ? inner.map(word) : word(inner)) : inner;
  process.stdout.write(`${JSON.stringify(value, spell, 2)}\n`);
}

/** A scanner's `type` is an enum's value, and an event's is its name. */
function isEnum(key: string, value: unknown): value is string | string[] {
  return ENUM_FIELDS.has(key) && [value].flat().every((each) => typeof each === 'string' && /^[A-Z_]+$/.test(each));
}

export function printRows<Row>(
  rows: readonly Row[],
  columns: Columns<Row>,
  options: FormatOptions,
  none: string,
): void {
  if (options.format === 'json') return printJson(rows);
  process.stdout.write(rows.length === 0 ? `${none}\n` : table(rows, columns));
}

export function printRow<Row>(row: Row, columns: Columns<Row>, options: FormatOptions): void {
  if (options.format === 'json') return printJson(row);
  process.stdout.write(table([row], columns));
}

/** One field a line, for a row too wide for a table. */
export function printDetails<Row>(row: Row, fields: Columns<Row>, options: FormatOptions): void {
  if (options.format === 'json') return printJson(row);
  const width = Math.max(...Object.keys(fields).map((label) => label.length)) + 2;
  for (const [label, field] of Object.entries(fields)) {
    const lines = printableLines(String(field(row)));
    process.stdout.write(`${styleText('dim', label.padEnd(width))}${lines.join(`\n${' '.repeat(width)}`)}\n`);
  }
}

export function table<Row>(rows: readonly Row[], columns: Columns<Row>): string {
  const titles = Object.keys(columns);
  const cells = rows.map((row) => Object.values(columns).map((cell) => printable(String(cell(row) ?? ''))));
  const widths = titles.map((title, column) =>
    cells.reduce((widest, line) => Math.max(widest, line[column]?.length ?? 0), title.length),
  );
  const pad = (text: string, column: number): string =>
    column < titles.length - 1 ? text.padEnd(widths[column] ?? 0) : text;
  const paint = (text: string, column: number): string => {
    const colour = Object.hasOwn(COLOURS, text) ? COLOURS[text] : undefined;
    return colour ? styleText(colour, pad(text, column)) : pad(text, column);
  };
  const lines = [styleText('dim', titles.map(pad).join('  ')), ...cells.map((line) => line.map(paint).join('  '))];
  return `${lines.join('\n')}\n`;
}
