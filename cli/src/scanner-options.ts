import { type Command, InvalidArgumentError } from 'commander';
import { DEFAULT_SETTINGS, FINDING_KINDS } from '#domain';
import { create, type ScannerChoice, ScannerChoiceSchema, ScannerType, valueFor, wordFor } from '#events';

const TYPES = ['builtin', 'snyk', 'semgrep', 'dependabot', 'sarif'];
const QUOTED = /"([^"]*)"|'([^']*)'/g;
const WORD = /(?:[^\s"']|"[^"]*"|'[^']*')+/g;

/** Values for the scanner of that name. */
type Named = readonly (readonly [name: string, values: string[]])[];

export interface ScannerOptions {
  readonly scanner?: string[];
  readonly rules?: string[];
  readonly semgrep?: string[];
  readonly sarif?: Named;
  readonly sarifFiles?: Named;
  readonly allowUrl?: Named;
  readonly kinds?: Named;
}

export function addScannerOptions(command: Command): Command {
  return command
    .optionsGroup('Scanners (each option can be repeated):')
    .option(
      '--scanner <list>',
      `which to use, of ${TYPES.join(', ')}; by default, builtin`,
      Object.assign(repeatable(listOf(TYPES)), { words: TYPES }),
    )
    .option('--rules <path>', 'your own rules for the built-in scanner', repeatable(one))
    .option('--semgrep <rules>', 'also use Semgrep, with these rules', repeatable(one))
    .option('--sarif <name=command>', 'also use a program that writes SARIF', repeatable(named(wordsOf)))
    .option('--sarif-files <name=glob>', 'the files that the program reads; by default, all', repeatable(named(one)))
    .option('--allow-url <scanner=url>', 'a URL prefix that Snyk or the program may read from', repeatable(named(one)))
    .option(
      '--kinds <scanner=list>',
      `keep a scanner to some of ${FINDING_KINDS.join(', ')}`,
      repeatable(named(listOf(FINDING_KINDS))),
    )
    .optionsGroup('Options:');
}

/** The current scanners as the options change them, or undefined if no option was given. */
export function scannersFrom(
  options: ScannerOptions,
  current: readonly ScannerChoice[] = DEFAULT_SETTINGS.scanners,
): ScannerChoice[] | undefined {
  const { scanner, rules, semgrep, sarif, sarifFiles, allowUrl, kinds } = options;
  if (!(scanner ?? rules ?? semgrep ?? sarif ?? sarifFiles ?? allowUrl ?? kinds)) return undefined;
  const kept = current.filter(({ type }) => scanner?.includes(wordFor(ScannerType, type)) ?? true);
  const byName = new Map(kept.map((choice) => [nameOf(choice), choice]));
  const set = (type: string, change: Partial<ScannerChoice> = {}): void => {
    const blank = create(ScannerChoiceSchema, { type: valueFor(ScannerType, type), name: change.name });
    const known = byName.get(nameOf(blank)) ?? blank;
    if (known.type !== blank.type)
      throw new Error(`${nameOf(blank)} is another scanner's name. Choose a different one.`);
    byName.set(nameOf(blank), { ...known, ...change });
  };

  for (const type of scanner ?? []) if (type !== 'sarif') set(type);
  if (rules) set('builtin', { rules });
  if (semgrep) set('semgrep', { rules: semgrep });
  for (const [name, command] of sarif ?? []) {
    set('sarif', { name, command });
    if (command.length === 0) byName.delete(name.toLowerCase());
  }
  for (const [field, given = []] of Object.entries({ files: sarifFiles, hosts: allowUrl, kinds })) {
    for (const [name, entries] of Map.groupBy(given, ([each]) => each.toLowerCase())) {
      const known = byName.get(name);
      if (!known) throw new Error(`No scanner is named ${name}. Those in use are: ${[...byName.keys()].join(', ')}.`);
      byName.set(name, { ...known, [field]: entries.flatMap(([, values]) => values) });
    }
  }
  const choices = [...byName.values()];
  if (scanner?.includes('sarif') && !choices.some(({ type }) => type === ScannerType.SARIF)) {
    throw new Error("Say which program writes SARIF, with --sarif '<name>=<command>'.");
  }
  return choices;
}

export function repeatable<Item>(parse: (text: string) => Item[]): (text: string, earlier?: Item[]) => Item[] {
  return (text, earlier = []) => [...earlier, ...parse(text)];
}

export function commaSeparated(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

function nameOf({ type, name }: ScannerChoice): string {
  return (name || wordFor(ScannerType, type)).toLowerCase();
}

/** An empty value clears a list. */
function one(text: string): string[] {
  return text ? [text] : [];
}

function listOf(allowed: readonly string[]): (text: string) => string[] {
  return (text) => {
    const words = commaSeparated(text.toLowerCase());
    if (words.every((word) => allowed.includes(word))) return words;
    throw new InvalidArgumentError(`Choose from ${allowed.join(', ')}.`);
  };
}

function named(parse: (text: string) => string[]): (text: string) => Named[number][] {
  return (text) => {
    const [, name, value] = /^(\w[\w.-]*)=(.*)$/s.exec(text) ?? [];
    if (name === undefined || value === undefined)
      throw new InvalidArgumentError("Begin with the scanner's name and =.");
    return [[name, parse(value)]];
  };
}

/** Quotes group words, as in a shell. Nothing is expanded. */
function wordsOf(command: string): string[] {
  if (command.replaceAll(WORD, '').trim()) throw new InvalidArgumentError('A quote in the command is not closed.');
  return (command.match(WORD) ?? []).map((word) => word.replaceAll(QUOTED, '$1$2'));
}
