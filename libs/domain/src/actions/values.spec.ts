import { execFileSync } from 'node:child_process';
import * as fc from 'fast-check';
import { CatalogEntrySchema, create } from '#events';
import { Refusal } from '../decider.js';
import { objectionToEntry } from './catalog.js';
import { commandLineOf, wordsOf } from './template.js';
import { resolveCommand } from './values.js';

const SEEDED = { seed: 10, numRuns: 1500 };
const matches = (pattern, value) => new RegExp(`^(?:${pattern})$`).test(value);
const entryOf = (command, ...parameters) =>
  create(CatalogEntrySchema, {
    command,
    parameters: parameters.map((each) => (typeof each === 'string' ? { name: each } : each)),
  });
function resolved(entry, values) {
  const given = Object.entries(values).map(([name, value]) => ({ name, value }));
  const result = resolveCommand(entry, given, matches);
  return result instanceof Refusal ? result.message : result;
}

describe('a value', () => {
  const NAMES = ['a', 'b', 'c'];
  const from = (characters, limits) => fc.string({ unit: fc.constantFrom(...characters), ...limits });
  const literal = from('xy-=/. \'"\\$;|*é', { minLength: 1, maxLength: 4 });
  const part = fc.oneof(literal, fc.constantFrom(...NAMES.map((slot) => ({ slot }))));
  const word = fc.record({ parts: fc.array(part, { maxLength: 4 }), quoted: fc.boolean() });
  const plain = from('az09AZ_.:/=-', { minLength: 1, maxLength: 8 });
  const hostile = fc.constantFrom(
    ...' \t\n\r\0\'"\\`$;&|<>(){}*?~#,@%+\u00A0\u2028\uFF0E\u212A',
    '{b}',
    '$&',
    '--',
    '..',
  );
  const value = fc.oneof(
    { weight: 6, arbitrary: plain },
    { weight: 2, arbitrary: fc.array(fc.oneof(plain, hostile), { maxLength: 3 }).map((it) => it.join('')) },
    { weight: 1, arbitrary: fc.string({ unit: 'binary' }) },
  );

  /** As an engineer would write that argument. */
  function written({ parts, quoted }) {
    const special = quoted ? /["\\]/g : /[ '"\\]/g;
    const text = parts.map((it) => (it.slot ? `{${it.slot}}` : it.replaceAll(special, '\\$&'))).join('');
    return quoted || !text ? `"${text}"` : text;
  }

  it('can never add, remove or split an argument, or make an option of one', async () => {
    const seen = { accepted: 0, rejected: 0 };
    const check = (words, gap, all) => {
      const names = NAMES.filter((name) => words.some(({ parts }) => parts.some(({ slot }) => slot === name)));
      const entry = entryOf(['tool', ...words.map(written)].join(gap), ...names);
      expect(objectionToEntry(entry)).toBeUndefined();
      const argv = resolved(entry, Object.fromEntries(names.map((name) => [name, all[name]])));
      if (typeof argv === 'string') {
        expect(argv).toMatch(/^The value of|a \.\. path segment/);
        seen.rejected++;
        return;
      }
      seen.accepted += Math.sign(names.length);
      expect(argv).toEqual(['tool', ...words.map(({ parts }) => parts.map((it) => all[it.slot] ?? it).join(''))]);
      for (const name of names) expect(all[name]).toMatch(/^[A-Za-z0-9_.:/=][A-Za-z0-9_.:/=-]*$/);
    };
    const gap = fc.constantFrom(' ', ' \t', '\r\n', ' \\\n  ');
    await fc.assert(
      fc.property(fc.array(word, { maxLength: 6 }), gap, fc.record({ a: value, b: value, c: value }), check),
      SEEDED,
    );
    expect(Math.min(seen.accepted, seen.rejected)).toBeGreaterThan(300);
  });

  it.each([
    ['', 'is empty'],
    ['x'.repeat(257), 'longer than 256'],
    ['-f', 'would become an option'],
    ['--all', 'would become an option'],
    ['a b', 'may hold only'],
    ['a\n', 'may hold only'],
    ['$(id)', 'may hold only'],
    ['é', 'may hold only'],
    ['..', '.. path segment'],
    ['a/../b', '.. path segment'],
    ['file=../b', '.. path segment'],
  ])('%j is rejected', (a, why) => {
    expect(resolved(entryOf('tool {a}', 'a'), { a })).toContain(why);
  });

  it.each(['x'.repeat(256), 'registry.example:5000/app:1.2-rc', 'a..b', 'KEY=v_1'])('%j is taken as it is', (a) => {
    expect(resolved(entryOf('tool {a}', 'a'), { a })).toEqual(['tool', a]);
  });

  it('cannot make a .. segment with its neighbour', () => {
    expect(resolved(entryOf('cat logs/{a}{b}/x', 'a', 'b'), { a: '.', b: '.' })).toContain('.. path segment');
    expect(resolved(entryOf('cat ../{a}', 'a'), { a: 'b' })).toEqual(['cat', '../b']);
  });

  it('is needed once for each parameter, and for no other', () => {
    const entry = entryOf('tool {a} {b}', 'a', 'b');
    expect(resolved(entry, { a: '1' })).toBe('It needs a value for b.');
    expect(resolved(entry, { a: '1', b: '2', c: '3' })).toBe('It has no parameter c, only: a, b.');
    const twice = ['a', 'b', 'a'].map((name) => ({ name, value: '1' }));
    expect(resolveCommand(entry, twice, matches).message).toContain('given twice');
  });

  it.each([
    [{ values: ['blue', 'green'] }, ['blue'], ['red', 'Blue']],
    [{ min: 0, max: 10 }, ['0', '10'], ['11', '01', '1e1', '1.0', '0x1']],
    [{ pattern: 'web-.+' }, ['web-1'], ['my-web-1', 'web- 1']],
  ])('is narrowed by %j', (narrowing, fitting, others) => {
    const entry = entryOf('tool {a}', { name: 'a', ...narrowing });
    expect([...fitting, ...others].filter((a) => Array.isArray(resolved(entry, { a })))).toEqual(fitting);
  });
});

describe('a template', () => {
  it.each([
    ['tool {a} {b}', ['a'], 'has {b}, which is not a parameter'],
    ['tool {a}', ['a', 'b'], 'has no {b}'],
    ['{a} now', ['a'], 'placeholder in its program'],
    ['"/bin/{a}"', ['a'], 'placeholder in its program'],
    ['  ', [], 'must start with a program'],
    ['KEY=1 tool', [], 'must start with a program'],
    ['tool "x', [], 'never closed'],
    ['tool a\u202Eb', [], 'U+202E'],
    ['tool {a}', ['a', 'a'], 'named twice'],
    ['tool {a}', [{ name: 'a', min: 2, max: 1 }], 'the lower one first'],
    ['tool {a}', [{ name: 'a', min: 2 }], 'both ends'],
    ['tool {a}', [{ name: 'a', values: ['x'], pattern: 'x' }], 'only one of those'],
    ['tool {a}', [{ name: 'a', values: ['-x'] }], 'would become an option'],
  ])('%j with %j is rejected when saved', (command, parameters, why) => {
    expect(objectionToEntry(entryOf(command, ...parameters)).message).toContain(why);
  });

  it("keeps JSON's braces, an escaped slot and a shell's signs as text", () => {
    const entry = entryOf(`\uFEFFkubectl patch -p '{"spec":{"replicas":{n}}}' \\{n} $HOME | *\r\n`, 'n');
    expect(resolved(entry, { n: '3' })).toEqual([
      'kubectl',
      'patch',
      '-p',
      '{"spec":{"replicas":3}}',
      '{n}',
      '$HOME',
      '|',
      '*',
    ]);
  });

  it('is split or refused, whatever it holds', async () => {
    const check = (text) => wordsOf(text) instanceof Refusal || wordsOf(text).every(({ length }) => length > 0);
    await fc.assert(fc.property(fc.string({ unit: fc.constantFrom(...'a{}\\\'" \n\0') }), check), SEEDED);
  });
});

it('shows a command as a line that a shell reads as the same arguments', async () => {
  const check = (argv) => {
    const printed = execFileSync('sh', ['-c', commandLineOf(['printf', '%s\\n', ...argv])], { encoding: 'utf8' });
    expect(printed.split('\n').slice(0, -1)).toEqual(argv);
  };
  await fc.assert(fc.property(fc.array(fc.string(), { minLength: 50 }), check), { seed: 10, numRuns: 5 });
});
