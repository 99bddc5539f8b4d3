import { derivedBrief, widened } from '#briefs';
import { caseBuilds, inSandbox } from './fixtures/case-build.js';

const PASS = expect.stringMatching(/^pass: /);
const PROVEN = { scope: PASS, rescan: PASS, build: PASS, tests: PASS, regression: PASS, guard: PASS };
const FAILURE = 'an empty list must average to zero';
const TEST_FILE = 'test/empty.test.js';
const FAULT = 'sum(list) / list.length';
/** Spares npm's start, twice in each job. */
const QUICK = { recipe: { install: 'true', test: 'node --test' } };

const manifest = { name: 'app', scripts: { test: 'node --test' } };
const PROJECT = {
  'package.json': JSON.stringify(manifest),
  'test/old.test.js': "require('node:test')('adds', () => require('assert').equal(1 + 1, 2));\n",
};
const stats = (average, more = '') => `const sum = (list) => list.reduce((a, b) => a + b, 0);
exports.average = (list) => ${average};\n${more}`;
const testOf = (body, name = 'averages') => `const assert = require('assert');
const stats = require('../stats.js');
require('node:test')('${name}', () => {
  ${body}
});\n`;
const TEST = testOf(`assert.equal(stats.average([]), 0, '${FAILURE}');`);

const briefOf = (fields) => ({
  method: 'agent',
  report: { title: 'The average is NaN', text: '' },
  rootCause: 'It divides by zero.',
  files: ['stats.js'],
  testFile: TEST_FILE,
  doneWhen: 'It is 0.',
  notInScope: [],
  withheld: [],
  allowances: [],
  rejections: [],
  ...fields,
});
const edit = (path, old_text, new_text) => ({ tool: 'edit_file', input: { path, old_text, new_text } });
const work = ({ test = TEST, fix = 'sum(list) / (list.length || 1)', proof, more = [] } = {}) => [
  [
    edit('stats.js', FAULT, fix),
    ...more,
    ...(test ? [{ tool: 'write_file', input: { path: TEST_FILE, content: test } }] : []),
    { tool: 'submit_proof', input: { failure: FAILURE, guard_file: 'stats.js', guard_text: FAULT, ...proof } },
  ],
  'Fixed.',
];

inSandbox("a case's build", () => {
  const world = caseBuilds();
  const faulty = () =>
    world.repository(
      { ...PROJECT, 'stats.js': stats('(list.length ? sum(list) / list.length : 0)') },
      { 'stats.js': stats(FAULT) },
      { 'README.md': 'Later.' },
    );
  const script = (...replies) => world.model.script('Build to this brief', ...replies);
  const prompts = () => [...new Set(world.model.requests.map(({ messages }) => messages[0].text))];

  it("proves an incident's fix on the commit that blame finds, and tells the agent of a rejection", async () => {
    const repository = faulty();
    script(...work());
    const { attempts, result } = await world.build(repository, () => briefOf({ rejections: ['Do not throw.'] }));
    expect(attempts).toMatchObject([{ ...PROVEN, introducedIn: { commit: repository.commits[1], foundBy: 'blame' } }]);
    expect(attempts[0].exhibits.map(({ title, text }) => [title, text.includes(FAILURE) || text])).toEqual([
      [expect.stringMatching(/the install in .* succeeded/), expect.any(String)],
      [expect.stringMatching(/the test run in .* succeeded/), expect.stringMatching(/pass 2/)],
      ['The test on the old code', true],
      ['The test on the fix', expect.stringMatching(/pass 2/)],
      ['The test on the introducing commit', true],
      ['The guard on the old code', `stats.js:2 ${FAULT}`],
      ['The guard on the fix', 'Nothing.'],
    ]);
    expect(result.fix.files).toEqual(['stats.js', TEST_FILE]);
    expect(prompts()).toEqual([expect.stringContaining('["Do not throw."]')]);
    expect(world.model.requests[0].tools).not.toContain('save_memory');
  });

  it('bisects where the blamed line became a fault only later', async () => {
    const repository = world.repository(
      {
        ...PROJECT,
        'stats.js': stats(FAULT, 'const raw = exports.average;\nexports.average = (it) => raw(it) || 0;\n'),
      },
      { a: '1' },
      { 'stats.js': stats(FAULT) },
      { a: '2' },
      { a: '3' },
    );
    script(...work());
    const { attempts } = await world.build(repository, briefOf.bind(null, {}), QUICK);
    expect(attempts).toMatchObject([
      { ...PROVEN, introducedIn: { commit: repository.commits[2], foundBy: 'bisection' } },
    ]);
  });

  it('retries once with the failure attached, and then offers the attempt that misses least', async () => {
    script(
      ...work({ test: testOf(`assert.ok(stats, '${FAILURE}');`) }),
      ...work({ test: null, proof: { guard_text: 'never there' } }),
      ...work(),
    );
    const { attempts, result } = await world.build(faulty(), () => briefOf(), QUICK);
    expect(attempts).toMatchObject([
      { ...PROVEN, regression: expect.stringMatching(/^fail: .*does not fail on the old code/) },
      {
        regression: expect.stringMatching(/^fail: .*is missing/),
        guard: expect.stringMatching(/^fail: .*does not fire on the old code/),
      },
    ]);
    expect(prompts()[1]).toContain('does not fail on the old code');
    expect(result).toMatchObject({ attempts: 2, fix: { files: ['stats.js', TEST_FILE] } });
  });

  const withHelper = [edit('stats.js', 'const sum', 'exports.isEmpty = (it) => !it.length;\nconst sum')];
  it.each([
    [
      'needs what the fix adds',
      { more: withHelper, test: testOf(`assert.ok(stats.isEmpty, '${FAILURE}');`) },
      /^fail: .*uses isEmpty/,
    ],
    [
      'fails by an error',
      { test: testOf(`assert.ok(stats.average([]) === 0 || null.a, '${FAILURE}');`) },
      /^fail: .*not for the reason intended/,
    ],
    ['lacks its message', { proof: { failure: 'some other words' } }, /^fail: .*needs a message/],
    ['fails on the fix too', { fix: 'sum(list) / Number(list.length)' }, /^fail: .*still fails with the fix/],
  ])('does not take a test that %s', async (_, fields, said) => {
    script(...work(fields), 'I cannot.');
    const { attempts } = await world.build(faulty(), () => briefOf(), QUICK);
    expect(attempts[0].regression).toMatch(said);
  });

  it('does not take a missing import on the introducing commit for the fault', async () => {
    const repository = world.repository(
      { ...PROJECT, 'stats.js': stats(FAULT) },
      { 'index.js': "module.exports = require('./stats.js');" },
    );
    script(...work({ test: TEST.replace('../stats.js', '../index.js') }), ...work());
    const { attempts } = await world.build(repository, () => briefOf(), QUICK);
    expect(attempts).toMatchObject([
      { regression: expect.stringMatching(/^fail: .*introducing commit.*an import is missing/) },
      PROVEN,
    ]);
  });

  it.each([
    ['still fires', { guard_text: 'exports.average' }, /still fires with the fix, at stats.js:2/],
    ['is too short', { guard_text: ') / l' }, /would match by chance/],
    [
      'is on a file that the fix leaves',
      { guard_file: 'README.md', guard_text: 'Later.' },
      /not code that the fix changes/,
    ],
  ])('does not take a guard that %s', async (_, proof, said) => {
    script(...work({ proof }), 'I cannot.');
    const { attempts } = await world.build(faulty(), () => briefOf(), { wantedChecks: ['guard'] });
    expect(attempts[0].guard).toMatch(said);
  });

  it('says that the checks did not run in a project with no tests, and still offers the fix', async () => {
    script(...work(), ...work());
    const { attempts, result } = await world.build(world.repository({ 'stats.js': stats(FAULT) }), () => briefOf());
    const unrun = expect.stringMatching(/^did-not-run: .*knows no project/);
    expect(attempts).toMatchObject(Array(2).fill({ tests: unrun, regression: unrun, guard: PASS }));
    expect(prompts()[1]).toContain('knows no project');
    expect(result.fix).not.toBeNull();
  });

  it('lets the agent write nothing outside the brief, and refutes code that does not parse', async () => {
    const more = [edit('test/old.test.js', '2', '3'), { tool: 'write_file', input: { path: 'new.js', content: '1' } }];
    script(...work({ more, fix: 'sum(list / (' }), 'I cannot.');
    const { attempts, result } = await world.build(faulty(), () => briefOf(), QUICK);
    expect(JSON.stringify(world.model.requests[1].messages)).toMatch(/You may edit only.*You may write only/);
    expect(attempts[0]).toMatchObject({ scope: PASS, code: expect.stringMatching(/^fail: .*does not parse/) });
    expect(result).toMatchObject({ fix: null, failure: 'The agent made no fix. I cannot.' });
  });

  it("proves a code finding's fix by its test, with the rule as its guard", async () => {
    const code = "require('http').createServer((exports.handle = (req, res) => res.end(`${eval(req.url)}`)));\n";
    const repository = world.repository(PROJECT, { 'stats.js': code }, { a: '1' });
    const test = testOf(`try { stats.handle({ url: 'globalThis.ran = 1' }, { end() {} }); } catch {}
  assert.ok(!globalThis.ran, 'the request was run as code');`);
    script(
      [
        edit('stats.js', 'eval(req.url)', 'JSON.parse(req.url)'),
        { tool: 'write_file', input: { path: TEST_FILE, content: test } },
        { tool: 'submit_proof', input: { failure: 'the request was run as code' } },
      ],
      'Fixed.',
    );
    const { attempts } = await world.build(repository, () => briefOf({ report: null }), QUICK);
    expect(attempts).toMatchObject([
      { ...PROVEN, guards: [{ kind: 'rule' }], introducedIn: { commit: repository.commits[1] } },
    ]);
  });

  async function locked() {
    const { tarball: resolved, integrity } = (await (await fetch(`${world.registry.url}merge`)).json()).versions[
      '1.0.0'
    ].dist;
    const root = { ...manifest, dependencies: { merge: '^1.0.0' } };
    const packages = { '': root, 'node_modules/merge': { version: '1.0.0', resolved, integrity } };
    return world.repository({
      ...PROJECT,
      'package.json': JSON.stringify(root),
      'package-lock.json': JSON.stringify({ name: 'app', lockfileVersion: 3, packages }, null, 2),
    });
  }
  const derived =
    ({ tree, head }, rejections = []) =>
    (subjects) =>
      derivedBrief(subjects, tree, { commit: head, rejections });

  it('proves an upgrade by its advisory, both ways, with no model, and owns that it could not read a rejection', async () => {
    const repository = await locked();
    const { brief, attempts, result } = await world.build(repository, derived(repository, ['Too new.']), {
      withModel: false,
    });
    expect(brief).toMatchObject({
      method: 'upgrade',
      testFile: null,
      rootCause: expect.stringContaining('merge@1.0.0'),
    });
    expect(attempts).toMatchObject([
      { ...PROVEN, guards: [{ kind: 'range', spans: [{ from: '1.0.0', below: '1.0.1' }] }] },
    ]);
    expect(attempts[0].exhibits.slice(-4).map(({ text }) => text.includes('merge@1.0.0') || text)).toEqual([
      true,
      'Nothing.',
      true,
      'Nothing.',
    ]);
    expect(result.warnings).toContainEqual(expect.objectContaining({ reason: expect.stringContaining('Too new.') }));
  });

  it('gives the reason for which an upgrade was rejected to the agent', async () => {
    const repository = await locked();
    world.model.script('Too new.', 'It is the only fixed version.');
    const { result } = await world.build(repository, derived(repository, ['Too new.']), { wantedChecks: [] });
    expect([world.model.requests.length, result.fix.upgrades]).toMatchObject([1, [{ to: '1.0.1' }]]);
  });

  it("makes a rule's fix of a workflow only once a person has allowed CI files", async () => {
    const file = '.github/workflows/greet.yml';
    const workflow =
      'on: issues\njobs:\n  greet:\n    runs-on: ubuntu-latest\n    steps:\n      - run: echo "${{ github.event.issue.title }}"\n';
    const repository = world.repository(PROJECT, { [file]: workflow }, { a: '1' });
    const options = { withModel: false, wantedChecks: ['regression', 'guard'] };
    const { brief, result } = await world.build(repository, derived(repository), options);
    expect(brief).toMatchObject({ method: 'codemod', files: [], withheld: [{ path: file, needs: 'ci-files' }] });
    expect(result).toMatchObject({ fix: null, failure: expect.stringContaining('widen the brief to ci-files') });

    const wider = () => widened(brief, { allowances: ['ci-files'], paths: [] }, repository.tree);
    expect((await world.build(repository, wider, options)).attempts).toMatchObject([
      { scope: PASS, regression: PASS, guard: PASS, introducedIn: { commit: repository.commits[1] } },
    ]);
  });

  it('adds a dependency that a person has allowed, with its lockfile', async () => {
    const repository = world.repository({
      ...PROJECT,
      'stats.js': stats(FAULT),
      'package-lock.json': JSON.stringify(
        { name: 'app', lockfileVersion: 3, packages: { '': { name: 'app' } } },
        null,
        2,
      ),
    });
    script(...work({ more: [edit('package.json', '"scripts"', '"dependencies":{"merge":"1.0.1"},"scripts"')] }));
    const wider = () =>
      widened(briefOf(), { allowances: ['new-dependencies'], paths: ['package.json'] }, repository.tree);
    const { attempts, result } = await world.build(repository, wider, { wantedChecks: [] });
    expect(attempts).toMatchObject([{ scope: PASS, lockfile: PASS }]);
    expect(result.fix.files).toContain('package-lock.json');
  });
});
