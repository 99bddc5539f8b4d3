import * as fc from 'fast-check';
import { memoryAdvisories } from '#advisories';
import { osvRecord } from '#testing';
import { memoryTree } from '#workspace';
import { isDependencyFile, scanDependencies } from './index.js';

const advisories = memoryAdvisories([osvRecord({ id: 'FLAW', name: 'leaf', fixed: '2.0.0' })]);
const scan = (files, only) => scanDependencies(memoryTree(files), advisories, only);
const project = (manifest, packages, dir = '') => ({
  [`${dir}package.json`]: JSON.stringify(manifest),
  [`${dir}package-lock.json`]: JSON.stringify({ lockfileVersion: 3, packages }),
});
const vulnerable = (dir) =>
  project({ dependencies: { leaf: '1' } }, { 'node_modules/leaf': { version: '1.0.0' } }, dir);

it('gives one finding for all the copies of a version, and tells development from production', async () => {
  const { findings } = await scan(
    project(
      { dependencies: { top: '1', alias: 'npm:leaf@1.0.0' }, devDependencies: { leaf: '1.1.0' } },
      {
        'node_modules/alias': { name: 'leaf', version: '1.0.0' },
        'node_modules/leaf': { version: '1.1.0' },
        'node_modules/top': { version: '1.0.0', dependencies: { leaf: '1.0.0' } },
        'node_modules/top/node_modules/leaf': { version: '1.0.0' },
      },
    ),
  );
  expect(findings).toMatchObject([
    { package: { version: '1.0.0' }, usage: 'production', paths: [['leaf@1.0.0'], ['top@1.0.0', 'leaf@1.0.0']] },
    { package: { version: '1.1.0' }, usage: 'development', direct: true },
  ]);
});

it('gives first the path that ships a package, though one through a development tool is shorter', async () => {
  const needing = (name) => ({ version: '1.0.0', dependencies: { [name]: '1' } });
  const { findings } = await scan(
    project(
      { dependencies: { top: '1' }, devDependencies: { tool: '1' } },
      {
        'node_modules/leaf': { version: '1.0.0' },
        'node_modules/mid': needing('leaf'),
        'node_modules/tool': needing('leaf'),
        'node_modules/top': needing('mid'),
      },
    ),
  );
  expect(findings[0].paths.map(([first]) => first)).toEqual(['top@1.0.0', 'tool@1.0.0']);
});

it.each([
  ['git+https://git.example/leaf.git', 'git+https://git.example/leaf.git#abc'],
  ['file:leaf.tgz', 'file:leaf.tgz'],
  ['https://files.example/leaf.tgz', 'https://files.example/leaf.tgz'],
])("does not take %s for the registry's package, and says so", async (spec, resolved) => {
  const report = await scan(
    project({ dependencies: { leaf: spec } }, { 'node_modules/leaf': { version: '1.0.0', resolved } }),
  );
  expect(report).toMatchObject({ findings: [], warnings: [{ reason: expect.stringMatching(/^Not checked.*leaf/) }] });
});

it('warns of a lockfile that is out of step with its manifest', async () => {
  const { warnings } = await scan(project({ dependencies: { leaf: '1' } }, {}));
  expect(warnings[0].reason).toContain('package.json needs leaf 1, and the lockfile has none');
});

it('lists what it did not scan, and scans the rest', async () => {
  const files = {
    ...vulnerable('good/'),
    ...vulnerable('good/node_modules/installed/'),
    'broken/npm-shrinkwrap.json': '{"lockfileVersion":',
    'deep/package-lock.json': `{"a":${'['.repeat(5000)}${']'.repeat(5000)}}`,
    'future/package-lock.json': '{"lockfileVersion":9}',
    'unlocked/package.json': '{}',
    'Gemfile.lock': '',
    'README.md': '',
  };
  const report = await scan(files);
  expect(report.scanned).toEqual(['good/package-lock.json']);
  expect(report.notScanned.map(({ file, supported, reason }) => `${file} ${supported} ${reason}`)).toEqual([
    expect.stringMatching(/^broken.* true .*not valid JSON/),
    expect.stringMatching(/^deep.* true .*200 levels/),
    expect.stringMatching(/^future.* true .*version 9/),
    expect.stringMatching(/^Gemfile.lock false .*Ruby/),
    expect.stringMatching(/^unlocked.* false No lockfile/),
  ]);
  expect(await scan(files, ['good/package-lock.json'])).toMatchObject({ findings: report.findings, notScanned: [] });
  expect(['README.md', 'a/go.mod', 'package.json'].map(isDependencyFile)).toEqual([false, true, true]);
});

it('does not call a lockfile clean without advisories', async () => {
  const none = memoryAdvisories([osvRecord({ id: 'OTHER', name: 'leaf', ecosystem: 'PyPI' })]);
  expect(await scanDependencies(memoryTree(vulnerable()), none)).toMatchObject({
    scanned: [],
    notScanned: [{ file: 'package-lock.json', supported: true }],
  });
});

it('scans or lists any JSON, and never throws', async () => {
  const keys = [
    '',
    'node_modules/leaf',
    '../x',
    '__proto__',
    'leaf',
    'version',
    'dependencies',
    'requires',
    'link',
    'resolved',
    'overrides',
  ];
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('1.0.0', 'npm:', 'leaf', true, null, 1),
      fc.dictionary(fc.constantFrom(...keys), tie('value')),
    ),
  }));
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 3 }), value, value, async (lockfileVersion, section, manifest) => {
      const lockfile = JSON.stringify({ lockfileVersion, packages: section, dependencies: section });
      const { scanned, notScanned } = await scan({
        'package-lock.json': lockfile,
        'package.json': JSON.stringify(manifest),
      });
      expect([...scanned, ...notScanned.map(({ file }) => file)]).toContain('package-lock.json');
    }),
    { seed: 1, numRuns: 300 },
  );
});
