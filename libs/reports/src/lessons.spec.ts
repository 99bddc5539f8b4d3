import * as fc from 'fast-check';
import { hasLessons, withLessons } from './lessons.js';

const LESSON = {
  title: 'Merging',
  description: 'When objects are merged.',
  content: 'Skip `__proto__`.\n\n    a[key] = b',
};
const write = (before, lessons = [LESSON]) => withLessons('AGENTS.md', before, lessons);
const [BEGIN, END] = ['begin', 'end'].map((which) => `<!-- suture:lessons:${which} -->`);

it('adds its block after what the file says, and later replaces the block alone', () => {
  const first = write('# Rules\n\nBe kind.');
  expect(first).toMatch(/^# Rules\n\nBe kind\.\n\n<!-- suture:lessons:begin -->\n/);
  expect(first).toContain(
    `### Merging\n\n> When objects are merged.\n>\n> Skip \`__proto__\`.\n>\n>     a[key] = b\n\n${END}\n`,
  );
  const other = { ...LESSON, title: 'Other' };
  expect(write(`${first}\nMore, with no line end`, [other])).toBe(
    `${first.replace('Merging', 'Other')}\nMore, with no line end`,
  );
});

it.each(['', '# Rules\n', `${BEGIN}\nOld.\n${END}\nAfter.\n`])('keeps the BOM and CRLF of %j', (plain) => {
  const windows = (text) => `\uFEFF${plain ? text.replaceAll('\n', '\r\n') : text}`;
  expect(write(windows(plain))).toBe(windows(write(plain)));
});

it('knows its markers after an editor has indented them, and not in an example', () => {
  expect(write(`\t<!--SUTURE:Lessons:Begin-->  \nOld.\n ${END}\n`)).toBe(write(''));
  const example = `\`\`\`md\n${BEGIN}\n\`\`\`\n`;
  expect([hasLessons(example), write(example)]).toEqual([false, `${example}\n${write('')}`]);
});

it.each([
  [`${BEGIN}\n`, 'BAD_BLOCK', 'line 1'],
  [`${END}\n${BEGIN}\n`, 'BAD_BLOCK', 'line 1, 2'],
  [`${BEGIN}\n${END}\n${BEGIN}\n${END}\n`, 'BAD_BLOCK', 'line 1, 2, 3, 4'],
  ['Caf\uFFFD', 'NOT_UTF8', 'not UTF-8'],
])('refuses %j', (before, code, cause) => {
  expect(() => write(before)).toThrow(expect.objectContaining({ code, message: expect.stringContaining(cause) }));
});

it('lets no lesson close the block, hide words or import a file', async () => {
  const words = (...more) =>
    fc.array(fc.constantFrom('\n', '\r', '\r\n', '\u2028', '```', '~~~', ' ', 'a', ...more)).map((it) => it.join(''));
  const hostile = words(END, BEGIN, '<!', '--', '\0', '\uFFFD', '@~/notes');
  const property = fc.property(
    words(),
    fc.record({ title: hostile, description: hostile, content: hostile }),
    (before, lesson) => {
      const written = write(before, [lesson]);
      expect(written.match(/<!--/g)).toHaveLength(2);
      expect(written).not.toMatch(/\s@/);
      expect(write(written)).toBe(write(before));
    },
  );
  await fc.assert(property, { seed: 9, numRuns: 300 });
});
