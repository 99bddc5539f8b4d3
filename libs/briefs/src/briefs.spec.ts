import { briefing } from '#domain';
import { memoryTree } from '#workspace';
import { grounded, groundedTestFile } from './grounding.js';
import { trespassesOf } from './trespasses.js';
import { widened } from './widen.js';

const MANIFEST = { scripts: { postinstall: 'node tools/fetch' }, dependencies: { merge: '1' } };
const FILES = {
  'package.json': JSON.stringify(MANIFEST),
  'src/app.js': 'a',
  'src/other.js': 'a',
  'tools/fetch.js': 'a',
  'test/old.test.js': 'a',
  'requirements.txt': 'a',
  '.github/workflows/test.yml': 'a',
};
const tree = memoryTree(FILES);
const BRIEF = { method: 'agent', allowances: [], files: ['src/app.js'], withheld: [], testFile: 'test/new.test.js' };
const codeOf = (promise) =>
  promise.then(
    () => undefined,
    ({ code }) => code,
  );
const reasonsAgainst = async (brief, path, content = 'b') =>
  (await trespassesOf([{ path, content }], brief, tree)).map(({ reason }) => reason);

it.each(['src/gone.js', 'SRC/app.js', 'src', 'src/*.js', '../app.js', '/src/app.js', '.git/config', ' '])(
  'refuses a brief that names %j',
  async (path) => {
    expect(await codeOf(grounded(['./src/app.js', path], tree, BRIEF))).toBe('NOT_GROUNDED');
  },
);

it('takes only a new file with the name of a test for the regression test', async () => {
  const others = ['test/old.test.js', 'test/OLD.test.js', 'src/new.js', 'test/conftest.py', '.github/a.test.js'];
  for (const path of others) expect(await codeOf(groundedTestFile(path, tree))).toBe('NOT_GROUNDED');
  expect(await groundedTestFile('./test/new.test.js', tree)).toBe('test/new.test.js');
});

it.each([
  ['.github/workflows/test.yml', 'ci-files'],
  ['tools/fetch.js', 'install-scripts'],
  ['requirements.txt', 'new-dependencies'],
  ['test/old.test.js', 'existing-tests'],
])('keeps a fix from %s until the brief is widened to %s', async (path, needs) => {
  const brief = { ...BRIEF, ...(await grounded(['src/app.js', path], tree, BRIEF)) };
  expect(brief).toMatchObject({ files: ['src/app.js'], withheld: [{ path, needs }] });
  expect(await reasonsAgainst({ ...brief, files: [path] }, path)).toEqual([expect.stringContaining(needs)]);
  expect(await codeOf(widened(brief, { allowances: [], paths: [path] }, tree))).toBe('NOT_ALLOWED');
  const wider = await widened(brief, { allowances: [needs], paths: [] }, tree);
  expect([wider.withheld, await reasonsAgainst(wider, path)]).toEqual([[], []]);
  expect(await codeOf(widened(wider, { allowances: [needs], paths: [path] }, tree))).toBe('NOTHING_TO_WIDEN');
});

it("keeps a fix to the files that are listed, and an upgrade from a manifest's scripts and new dependencies", async () => {
  expect(await reasonsAgainst(BRIEF, 'src/other.js')).toEqual([expect.stringContaining('does not list')]);
  const upgrade = { ...BRIEF, method: 'upgrade', files: ['package.json'] };
  const against = (change) => reasonsAgainst(upgrade, 'package.json', JSON.stringify({ ...MANIFEST, ...change }));
  expect([
    await against({ dependencies: { merge: '2' } }),
    await against({ devDependencies: { more: '1' } }),
    await against({ scripts: {} }),
  ]).toEqual([[], [expect.stringContaining('new-dependencies')], [expect.stringContaining('install-scripts')]]);
});

it('lets only a person widen a brief', () => {
  const widening = { briefBlob: 'wider' };
  const by = (kind) => briefing.decide({ type: 'Widen', widening }, briefing.initial, { actor: { kind } });
  expect([by('member'), by('service').code, by('forge-user').code]).toEqual([[widening], 'FORBIDDEN', 'FORBIDDEN']);
});
