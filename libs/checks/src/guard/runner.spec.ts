import { memoryTree } from '#workspace';
import { GuardRunner } from './runner.js';

const GUARD = { kind: 'text', file: 'app.js', text: 'eval(order)', unless: null };
const [OLD, FIXED] = ['const total = eval( order );\n', 'const total = JSON.parse(order);\n'];
const runner = new GuardRunner();
const run = (files, base, guards = [GUARD]) =>
  runner.run(guards, { tree: memoryTree(files), choices: [] }, base && memoryTree({ 'app.js': base }));

it.each([
  ['pass', FIXED, undefined],
  ['pass', `// eval(order)\n${FIXED}`, FIXED],
  ['fail', OLD, undefined],
  ['fail', `\uFEFF${OLD.replace('\n', '\r\n')}`, FIXED],
  ['not-applicable', OLD, OLD],
  ['fail', OLD + OLD, OLD],
])('says %s of %j on the base %j', async (status, code, base) => {
  expect((await run({ 'app.js': code }, base)).status).toBe(status);
});

it('calls no file that is gone or cannot be read a pass', async () => {
  expect(await run({})).toEqual({ status: 'not-applicable', summary: 'app.js is not there.' });
  const unreadable = { kind: 'range', file: 'app.js', ecosystem: 'npm', name: 'merge' };
  expect(await run({ 'app.js': FIXED }, undefined, [GUARD, unreadable])).toEqual({
    status: 'did-not-run',
    summary: 'app.js could not be read as a lockfile.',
  });
});
