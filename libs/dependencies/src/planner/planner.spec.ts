import * as fc from 'fast-check';
import { NOW, remediate } from '../format.contract.js';
import { flatProject } from '../formats/npm/fixtures/npm-project.js';

const FLAW = { name: 'leaf', fixed: '1.0.1' };
const YESTERDAY = new Date(NOW.getTime() - 86_400_000);
const needs = (dependencies) => ({ dependencies });
const direct = (later, range = '^1.0.0') => ({ manifest: needs({ leaf: range }), locked: { 'leaf@1.0.0': {} }, later });
const pinned = (later) => ({
  manifest: needs({ top: '^1.0.0' }),
  locked: { 'top@1.0.0': needs({ leaf: '1.0.0' }), 'leaf@1.0.0': {} },
  later,
});

async function fix(setup, flaws = [FLAW], options = {}) {
  await using project = await flatProject(setup);
  return await remediate(project, flaws, options);
}

describe('the version that is taken', () => {
  it.each([
    ['has no advisory that a nearby one lacks', {}, [{ name: 'leaf', versions: ['1.0.1'] }]],
    ['is not deprecated', { deprecated: 'Broken.' }, []],
    ['does not need a later Node', { engines: { node: '>=30' } }, []],
    ['does not depend on its own workspace', needs({ kin: 'workspace:*' }), []],
    ['does not ship packages that cannot be seen', { bundleDependencies: ['hidden'] }, []],
  ])('%s', async (_, fields, flaws) => {
    const { versions } = await fix(direct({ 'leaf@1.0.1': fields, 'leaf@1.0.2': {}, 'leaf@1.0.3': {} }), [
      FLAW,
      ...flaws,
    ]);
    expect(versions).toEqual(['leaf@1.0.2']);
  });

  it("is not a parent's release that was replaced within hours", async () => {
    const at = (hour) => ({ ...needs({ leaf: '1.0.1' }), publishedAt: new Date(Date.UTC(2022, 0, 1, hour)) });
    const later = { 'top@1.0.1': at(0), 'top@1.0.2': at(1), 'top@1.0.3': at(20), 'leaf@1.0.1': {} };
    expect((await fix(pinned(later))).versions).toEqual(['leaf@1.0.1', 'top@1.0.2']);
  });

  it('is not one that an earlier attempt failed with', async () => {
    const avoid = [{ ecosystem: 'npm', name: 'leaf', version: '1.0.1' }];
    expect((await fix(direct({ 'leaf@1.0.1': {}, 'leaf@1.0.2': {} }), [FLAW], { avoid })).versions).toEqual([
      'leaf@1.0.2',
    ]);
  });

  it('is neither a pre-release nor unpublished', async () => {
    const { patch, left } = await fix(direct({ 'leaf@1.0.2-beta.1': {} }, '*'));
    expect(patch).toEqual([]);
    expect(left[0].reason).toContain('no stable release from 1.0.1 on');
  });

  it('is flagged when it needs a later Node and there is no choice', async () => {
    const { warnings } = await fix(direct({ 'leaf@1.0.1': { engines: { node: '>=30' } } }));
    expect(warnings).toMatchObject([{ reason: 'These need a later Node than before: leaf@1.0.1 (>=30).' }]);
  });

  it('is an earlier one only for a transitive package that turned malicious', async () => {
    const setup = {
      locked: { 'top@1.0.0': needs({ leaf: '^1.0.0' }), 'leaf@1.0.2': {} },
      later: { 'leaf@1.0.0': {}, 'leaf@1.0.1': {} },
    };
    const flaws = [{ id: 'MAL-2030-1', name: 'leaf', versions: ['1.0.2'], severity: 'low' }];
    const transitive = await fix({ ...setup, manifest: needs({ top: '*' }) }, flaws);
    expect(transitive).toMatchObject({
      versions: ['leaf@1.0.1', 'top@1.0.0'],
      report: { findings: [{ severity: 'critical' }] },
    });
    expect((await fix({ ...setup, manifest: needs({ top: '*', leaf: '^1.0.0' }) }, flaws)).patch).toEqual([]);
  });
});

describe('a new release', () => {
  it('is taken and flagged when the advisory names it', async () => {
    const { versions, warnings } = await fix(direct({ 'leaf@1.0.1': { publishedAt: YESTERDAY } }));
    expect(versions).toEqual(['leaf@1.0.1']);
    expect(warnings[0].reason).toMatch(/^Newly published.*leaf@1.0.1/);
  });

  it('is otherwise waited for, and the result says until when', async () => {
    const setup = pinned({ 'top@1.0.1': { publishedAt: YESTERDAY } });
    expect((await fix(setup)).left[0].reason).toMatch(/top@1.0.1 clears it.* from 2030-01-12 00:00 UTC/);
    expect((await fix(setup, [FLAW], { policy: { minimumReleaseAgeDays: 0 } })).versions).toEqual(['top@1.0.1']);
  });

  it('is waited for when it would come in with another', async () => {
    const { left } = await fix(
      direct({ 'leaf@1.0.1': needs({ extra: '*' }), 'extra@1.0.0': { publishedAt: YESTERDAY } }),
    );
    expect(left[0].reason).toContain('extra@1.0.0 is too new, and can be taken from 2030-01-12');
  });
});

describe('what a finding waits for', () => {
  const NO_OVERRIDES = { policy: { allowOverrides: false } };
  const OLD_ENOUGH = { waitsFor: 'age', maturesAtMs: YESTERDAY.getTime() + 3 * 86_400_000 };
  const UP_TO = { name: 'leaf', lastAffected: '1.0.0' };
  const [FIX, PARENT] = [
    { name: 'leaf', waitsFor: 'fix' },
    { name: 'top', waitsFor: 'parent' },
  ];

  it.each([
    ['a release past the last affected one', direct({}), UP_TO, [FIX]],
    ['a compatible one, where only a major has come', direct({ 'leaf@2.0.0': {} }), UP_TO, [FIX]],
    ['the named fix, where the registry lacks it', direct({}), FLAW, [FIX]],
    ['a parent that pins it', pinned({ 'leaf@1.0.1': {} }), FLAW, [PARENT]],
    ['the fix, or a parent that drops it', pinned({}), FLAW, [FIX, PARENT]],
    [
      'the age of a release that no advisory names',
      direct({ 'leaf@1.0.1': { publishedAt: YESTERDAY } }),
      UP_TO,
      [{ name: 'leaf', version: '1.0.1', ...OLD_ENOUGH }],
    ],
    [
      "the age of a parent's release",
      pinned({ 'leaf@1.0.1': {}, 'top@1.0.1': { publishedAt: YESTERDAY } }),
      FLAW,
      [{ name: 'top', version: '1.0.1', ...OLD_ENOUGH }],
    ],
    [
      'the age of what comes in with the fix',
      direct({ 'leaf@1.0.1': needs({ extra: '*' }), 'extra@1.0.0': { publishedAt: YESTERDAY } }),
      FLAW,
      [{ name: 'extra', ...OLD_ENOUGH }, FIX],
    ],
    [
      'nothing, where a person must decide on a major',
      direct({ 'leaf@2.0.0': {} }),
      { name: 'leaf', fixed: '2.0.0' },
      [],
    ],
  ])('is %s', async (_, setup, flaw, blockedBy) => {
    expect((await fix(setup, [flaw], NO_OVERRIDES)).left).toMatchObject([{ blockedBy }]);
  });
});

describe('parents', () => {
  it('move through several levels, and may take the package across a major', async () => {
    const { versions } = await fix({
      manifest: needs({ top: '^1.0.0' }),
      locked: { 'top@1.0.0': needs({ mid: '^1.0.0' }), 'mid@1.0.0': needs({ leaf: '^1.0.0' }), 'leaf@1.0.0': {} },
      later: {
        'top@1.1.0': needs({ mid: '^1.0.0 || ^2.0.0' }),
        'mid@2.0.0': needs({ leaf: '^1.0.0' }),
        'mid@2.1.0': needs({ leaf: '^2.0.0' }),
        'leaf@2.0.0': {},
      },
    });
    expect(versions).toEqual(['leaf@2.0.0', 'mid@2.1.0', 'top@1.1.0']);
  });

  it('go past a release that would bring in a new advisory', async () => {
    const later = {
      'top@1.0.1': needs({ via: '*' }),
      'via@1.0.0': needs({ bad: '*' }),
      'bad@1.0.0': {},
      'top@1.0.2': {},
    };
    expect((await fix(pinned(later), [FLAW, { name: 'bad' }])).versions).toEqual(['top@1.0.2']);
  });

  it('do not move so that something below them can go back to an older release', async () => {
    const { patch } = await fix({
      manifest: needs({ top: '^1.0.0' }),
      locked: { 'top@1.0.0': needs({ mid: '^1.1.0' }), 'mid@1.1.0': needs({ leaf: '1.0.0' }), 'leaf@1.0.0': {} },
      later: { 'top@1.0.1': needs({ mid: '^1.0.0' }), 'mid@1.0.0': {} },
    });
    expect(patch).toEqual([]);
  });

  it('are overridden where they are pinned themselves, and a compatible release lets go of the package', async () => {
    const setup = {
      manifest: needs({ top: '^1.0.0' }),
      locked: { 'top@1.0.0': needs({ mid: '1.0.0' }), 'mid@1.0.0': needs({ leaf: '^1.0.0' }), 'leaf@1.0.0': {} },
      later: { 'mid@1.1.0': needs({ leaf: '^2.0.0' }), 'leaf@2.0.0': {} },
    };
    const { files, versions } = await fix(setup);
    expect(versions).toEqual(['leaf@2.0.0', 'mid@1.1.0', 'top@1.0.0']);
    expect(JSON.parse(files['package.json']).overrides).toEqual({ top: { 'mid@>=1.0.0 <1.1.0+suture': '^1.1.0' } });
    const { left } = await fix(setup, [FLAW], { policy: { allowOverrides: false } });
    expect(left[0].reason).toContain('An override would clear it');
  });

  it('cross a major only when that is allowed, and no further than needed', async () => {
    const setup = pinned({
      'leaf@2.0.0': {},
      'top@2.0.0': needs({ leaf: '1.0.0' }),
      'top@3.0.0': needs({ leaf: '2.0.0' }),
      'top@4.0.0': {},
    });
    expect((await fix(setup)).left[0].reason).toBe(
      'It is fixed in 2.0.0, but top@1.0.0 asks for 1.0.0 (top@1.0.0 > leaf@1.0.0). ' +
        'The smallest breaking upgrade that clears it is top from 1.0.0 to 3.0.0; `suture fix --allow-major` takes it, or a later one that clears more.',
    );
    const { files } = await fix(setup, [FLAW], { policy: { allowMajor: true } });
    expect(JSON.parse(files['package.json'])).toEqual(needs({ top: '^3.0.0' }));
  });
});

describe('the entries that change', () => {
  const many = (count, prefix) => Array.from({ length: count }, (_, at) => `${prefix}${at}`);
  const asking = (names, others) => needs({ ...Object.fromEntries(names.map((name) => [name, '^1.0.0'])), ...others });
  const published = (names) => Object.fromEntries(names.map((name) => [`${name}@1.0.0`, {}]));
  const growing = (count) =>
    pinned({
      'leaf@1.0.1': {},
      'top@1.1.0': asking(many(count, 'new'), { leaf: '1.0.1' }),
      ...published(many(count, 'new')),
    });

  it('are spared by an override only where the parent would bring many', async () => {
    expect((await fix(growing(2))).versions).toContain('top@1.1.0');
    expect((await fix(growing(12))).versions).toEqual(['leaf@1.0.1', 'top@1.0.0']);
    expect((await fix(growing(12), [FLAW], { policy: { allowOverrides: false } })).versions).toContain('top@1.1.0');
  });

  it('need no override where the parent has to move anyway', async () => {
    const { files, versions } = await fix(growing(12), [FLAW, { name: 'top', fixed: '1.1.0' }]);
    expect(versions).toContain('top@1.1.0');
    expect(files['package.json']).not.toContain('overrides');
  });

  it('are spared by a release beyond the nearest only where that brings clearly fewer', async () => {
    const setup = (names) => direct({ 'leaf@1.0.1': asking(names), 'leaf@1.0.2': {}, ...published(names) });
    expect((await fix(setup(many(1, 'new')))).versions).toEqual(['leaf@1.0.1', 'new0@1.0.0']);
    expect((await fix(setup(many(4, 'new')))).versions).toEqual(['leaf@1.0.2']);
  });

  it('are the fewest for what a moved package brings with it', async () => {
    const later = { 'leaf@1.0.1': asking(['via']), 'via@1.0.0': asking(['more']), 'via@1.1.0': {}, 'more@1.0.0': {} };
    expect((await fix(direct(later))).versions).toEqual(['leaf@1.0.1', 'via@1.1.0']);
  });
});

describe('a fixed release that pins something vulnerable', () => {
  const setup = direct({ 'leaf@1.0.1': needs({ bad: '1.0.0' }), 'bad@1.0.0': {}, 'bad@1.0.1': {} });

  it('is taken with an override for that', async () => {
    expect((await fix(setup, [FLAW, { name: 'bad', fixed: '1.0.1' }])).versions).toEqual(['bad@1.0.1', 'leaf@1.0.1']);
  });

  it('is not taken where no override helps', async () => {
    expect((await fix(setup, [FLAW, { name: 'bad' }])).patch).toEqual([]);
  });
});

it('says so when every fixed release has another advisory', async () => {
  const { left } = await fix(direct({ 'leaf@1.0.1': {} }), [FLAW, { name: 'leaf', introduced: '1.0.1' }]);
  expect(left[0].reason).toContain('It is fixed in 1.0.1, but that has FLAW-1');
});

describe('direct dependencies', () => {
  it('do not cross a major although their range allows it', async () => {
    const { patch, report } = await fix(direct({ 'leaf@2.0.0': {} }, '>=1'), [{ name: 'leaf', fixed: '2.0.0' }]);
    expect(patch).toEqual([]);
    expect(report.findings[0].obstacle).toContain('breaking upgrade');
  });

  it('do not cross a minor below 1.0', async () => {
    const setup = { manifest: needs({ leaf: '0.1.0' }), locked: { 'leaf@0.1.0': {} }, later: { 'leaf@0.2.0': {} } };
    expect((await fix(setup, [{ name: 'leaf', fixed: '0.2.0' }])).patch).toEqual([]);
  });
});

describe('peers', () => {
  const withPlugin = (range, later) => ({
    manifest: needs({ leaf: '^1.0.0', plugin: '^1.0.0' }),
    locked: { 'leaf@1.0.0': {}, 'plugin@1.0.0': { peerDependencies: { leaf: range } } },
    later: { 'leaf@1.0.1': {}, ...later },
  });

  it('hold a package back, unless the plug-in can move too', async () => {
    expect((await fix(withPlugin('1.0.0'))).patch).toEqual([]);
    const { versions } = await fix(withPlugin('1.0.0', { 'plugin@1.1.0': { peerDependencies: { leaf: '^1.0.1' } } }));
    expect(versions).toEqual(['leaf@1.0.1', 'plugin@1.1.0']);
  });

  it('are raised when something further down has outgrown them', async () => {
    const { versions } = await fix({
      manifest: needs({ leaf: '^1.0.0', host: '1.0.0' }),
      locked: { 'leaf@1.0.0': {}, 'host@1.0.0': {} },
      later: {
        'leaf@1.0.1': { ...needs({ plugin: '*' }), peerDependencies: { host: '*' } },
        'plugin@1.0.0': { peerDependencies: { host: '^1.1.0' } },
        'host@1.1.0': {},
      },
    });
    expect(versions).toEqual(['host@1.1.0', 'leaf@1.0.1', 'plugin@1.0.0']);
  });

  it('do not hold back a package whose version they exclude already', async () => {
    expect((await fix(withPlugin('^0.9.0'))).versions).toEqual(['leaf@1.0.1', 'plugin@1.0.0']);
  });

  it('that were in conflict before do not stop a fix, and get a warning', async () => {
    const { versions, warnings } = await fix({
      manifest: needs({ leaf: '^1.0.0', host: '*', plugin: '*', unlocked: '*' }),
      locked: { 'leaf@1.0.0': {}, 'host@2.0.0': {}, 'plugin@1.0.0': { peerDependencies: { host: '1' } } },
      later: { 'leaf@1.0.1': {} },
    });
    expect(versions).toEqual(['host@2.0.0', 'leaf@1.0.1', 'plugin@1.0.0']);
    expect(warnings[0].reason).toContain('plugin@1.0.0 needs the peer host 1, and gets 2.0.0');
  });
});

describe('a plan', () => {
  const two = (broken) => ({
    manifest: needs({ leaf: '^1.0.0', other: '^1.0.0' }),
    locked: { 'leaf@1.0.0': {}, 'other@1.0.0': {} },
    later: { 'leaf@1.0.1': {}, 'other@1.0.1': broken },
  });
  const flaws = [FLAW, { name: 'other', fixed: '1.0.1' }];

  it('is not sunk by one step that fails', async () => {
    const { versions, left } = await fix(two(needs({ missing: '^1.0.0' })), flaws);
    expect(versions).toEqual(['leaf@1.0.1', 'other@1.0.0']);
    expect(left).toMatchObject([{ outcome: 'could-not-fix', reason: expect.stringContaining('has no missing') }]);
  });

  it('covers only the given findings', async () => {
    const { versions } = await fix(two({}), flaws, { only: (finding) => finding.package.name === 'other' });
    expect(versions).toEqual(['leaf@1.0.0', 'other@1.0.1']);
  });

  it('does not claim an advisory that follows the package to its new version', async () => {
    const { claims, left, versions } = await fix(direct({ 'leaf@1.0.1': {} }), [FLAW, { name: 'leaf' }]);
    expect([claims.length, left.length, versions]).toEqual([1, 1, ['leaf@1.0.1']]);
  });

  it('passes the rescan and the audit on any registry, and leaves nothing for a second run', async () => {
    const names = ['a', 'b', 'c', 'd', 'e'];
    const versions = ['1.0.1', '1.1.0', '2.0.0'];
    const asking = (ranges) => fc.dictionary(fc.constantFrom(...names), fc.constantFrom(...ranges), { maxKeys: 3 });
    const [old, any] = [
      asking(['1.0.0', '~1.0.0', '^1.0.0', '*']),
      asking(['1.0.0', '1.0.1', '^1.1.0', '^2.0.0', '*']),
    ];
    const releases = (labels, release) => fc.record(Object.fromEntries(labels.map((label) => [label, release])));
    const setups = fc.record({
      manifest: old.map(needs),
      locked: releases(
        names.map((name) => `${name}@1.0.0`),
        old.map(needs),
      ),
      later: releases(
        names.flatMap((name) => versions.map((version) => `${name}@${version}`)),
        fc.oneof(
          any.map(needs),
          any.map((peerDependencies) => ({ peerDependencies })),
        ),
      ),
    });
    const flaws = fc.array(fc.record({ name: fc.constantFrom(...names), fixed: fc.constantFrom(...versions) }), {
      minLength: 1,
      maxLength: 3,
    });

    await fc.assert(
      fc.asyncProperty(setups, flaws, fc.boolean(), async (setup, found, allowMajor) => {
        await using project = await flatProject({ ...setup, maxAgeSeconds: 60 });
        const { files } = await remediate(project, found, { policy: { allowMajor } });
        expect((await remediate(project, found, { files, policy: { allowMajor } })).patch).toEqual([]);
      }),
      { seed: 7, numRuns: 40, endOnFailure: true },
    );
  });
});
