import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { branchIdOf, DAY_MS, HOUR_MS } from '#domain';
import { eventually, osvRecord, writeOsvExport } from '#testing';
import { withDatabase } from '../fixtures/database.js';

const ADVISORIES = [
  { id: 'GHSA-open-ended', name: 'open-ended', lastAffected: '1.0.0' },
  { id: 'GHSA-announced', name: 'announced', fixed: '1.0.1' },
  { id: 'GHSA-held', name: 'held', fixed: '1.0.1' },
  { id: 'GHSA-unripe', name: 'unripe', lastAffected: '1.0.0' },
  ...['kept', 'harmless', 'mended'].map((name) => ({ id: `GHSA-${name}`, name, fixed: '1.0.1', summary: '=1+1' })),
];

export function describeReleases(getWorld) {
  let world, advisorySource;
  beforeAll(async () => {
    world = getWorld();
    advisorySource = writeOsvExport(join(world.user.home, 'awaited'), ADVISORIES.map(osvRecord));
    await publish(
      ...ADVISORIES.map(({ name }) => ({ name, version: '1.0.0' })),
      { name: 'held', version: '1.0.1' },
      { name: 'holder', version: '1.0.0', dependencies: { held: '1.0.0' } },
    );
  });
  afterEach(() => {
    world.user.mirror.maxAgeSeconds = 0;
    world.user.registry.recover();
  });

  const publish = (...packages) => world.user.registry.publish(...packages);

  async function tracked(files, settings) {
    const { id, forge } = await world.repository(files, { advisorySource, ...settings });
    const read = async (list, fields) =>
      (await world.graphql(`query ($id: ID) { ${list} { nodes { ${fields} } } }`, { id })).nodes;
    const repository = {
      id,
      forge,
      scanned: (state) =>
        eventually(async () =>
          expect(await read('coverage(repositoryId: $id)', 'state scannedCommit')).toMatchObject([state]),
        ),
      async findings() {
        const fields = 'id fixable reason package { name } blockedBy { name waitsFor version }';
        const all = await read('findings(filter: { repositoryId: $id })', fields);
        return Object.fromEntries(all.map((finding) => [finding.package.name, finding]));
      },
      until: (expected) => eventually(async () => expect(await repository.findings()).toMatchObject(expected)),
      check: () =>
        world.graphql(
          `mutation ($id: ID) { checkReleases(input: { repositoryId: $id }) { ... on ReleaseCheck { packageCount unreachableCount problems runIds } } }`,
          { id },
        ),
      /** Checks until the planner has nothing more to look at. */
      async settled() {
        const [runId] = (await repository.check()).runIds;
        if (!runId) return;
        const read = () => world.graphql('query ($runId: ID!) { run(id: $runId) { status } }', { runId });
        await eventually(async () => expect(await read()).toEqual({ status: 'COMPLETED' }));
        await repository.settled();
      },
      async fixNow(name) {
        const { id: runId } = await world.cliJson('findings', 'fix', (await repository.findings())[name].id);
        return world.graphql('query ($runId: ID!) { run(id: $runId) { fixes { branch diff } } }', { runId });
      },
      /** The packages of the findings that were told to have become fixable. */
      told: () =>
        withDatabase(world.database.url, async ({ em }) => {
          const events = await em
            .fork()
            .find('Event', { aggregateId: branchIdOf(id, 'main'), type: 'FindingsBecameFixable' });
          return events.flatMap(({ json }) => JSON.parse(json).findings.map((finding) => finding.package.name));
        }),
    };
    await repository.scanned({ state: expect.stringMatching(/^(OK|PARTIAL)$/) });
    return repository;
  }

  const waiting = (name, waitsFor) => ({ fixable: false, blockedBy: [{ name, waitsFor }] });
  const FIXABLE = { fixable: true, blockedBy: [] };

  describe('a finding that waits for a release', () => {
    it('is watched though nobody tried to fix it, becomes fixable with the release, and stays so', async () => {
      const { user } = world;
      const files = await user.files(['open-ended']);
      const [one, other] = await Promise.all([tracked(files), tracked(files)]);
      // What the workers have cached must not hide the release.
      user.mirror.maxAgeSeconds = 300;
      await one.until({ 'open-ended': waiting('open-ended', 'fix') });
      const asks = () => user.registry.requests.filter((request) => request.endsWith('/open-ended')).length;
      await Promise.all([one.settled(), other.settled()]);
      const before = asks();
      expect(await world.cliJson('releases', 'check')).toMatchObject({ packageCount: 1, runIds: [] });
      expect(asks()).toBe(before + 1);
      const shown = await Promise.all(['list', 'status'].map((command) => world.cliJson('releases', command)));
      expect(shown).toMatchObject([[{ name: 'open-ended', findingCount: 2, repositoryCount: 2 }], { packageCount: 1 }]);

      await publish({ name: 'open-ended', version: '1.0.1' });
      user.registry.fail(503);
      expect(await one.check()).toMatchObject({
        unreachableCount: 1,
        problems: [expect.stringContaining('Could not reach')],
        runIds: [],
      });
      user.registry.recover();

      await world.pass(HOUR_MS);
      await Promise.all([one, other].map(({ until }) => until({ 'open-ended': FIXABLE })));
      expect(one.forge.branches()).toEqual(['main']);
      await one.scanned({ state: 'OK', scannedCommit: await one.forge.pushTo('main', { 'README.md': 'News' }) });
      await one.until({ 'open-ended': FIXABLE });
      expect(await one.told()).toEqual(['open-ended']);
      expect((await one.fixNow('open-ended')).fixes).toMatchObject([
        { branch: expect.stringMatching(/^suture\//), diff: expect.stringContaining('open-ended-1.0.1.tgz') },
      ]);
    });

    it("waits for a fix that is named and not published, for a parent that pins it, and for a release's age", async () => {
      const files = await world.user.files(['announced', 'holder', 'held', 'unripe']);
      const indirect = Object.entries(files).map(([path, text]) => [path, text.replace('"held": "^1.0.0",', '')]);
      const repository = await tracked(Object.fromEntries(indirect), { allowOverrides: false });
      for (const name of ['announced', 'held']) await repository.fixNow(name);
      await repository.until({ announced: waiting('announced', 'fix'), held: waiting('holder', 'parent') });

      await publish(
        { name: 'announced', version: '1.0.1' },
        { name: 'holder', version: '1.0.1', dependencies: { held: '1.0.0' } },
        { name: 'unripe', version: '1.0.1', publishedAt: new Date(world.nowMs() - 3 * DAY_MS + HOUR_MS / 2) },
      );
      await repository.check();
      await repository.until({
        announced: FIXABLE,
        held: waiting('holder', 'parent'),
        unripe: waiting('unripe', 'age'),
      });
      expect(await repository.check()).toMatchObject({ packageCount: 2, runIds: [] });

      await publish({ name: 'holder', version: '1.0.2', dependencies: { held: '^1.0.1' } });
      await world.pass(HOUR_MS);
      await repository.until({ held: FIXABLE, unripe: FIXABLE });
      expect((await repository.fixNow('held')).fixes).toMatchObject([
        { diff: expect.stringContaining('holder-1.0.2.tgz') },
      ]);
    });
  });

  it('exports the backlog as CSV, SARIF and OpenVEX', async () => {
    const { user } = world;
    const repository = await tracked({
      ...(await user.files(['kept', 'harmless', 'mended'])),
      Gemfile: '',
      'Gemfile.lock': '',
    });
    const { harmless } = await repository.findings();
    const dismissal = [
      '--reason',
      'Never called.',
      '--until',
      '9999d',
      '--not-affected',
      'vulnerable-code-not-in-execute-path',
    ];
    await world.cli('findings', 'dismiss', harmless.id, ...dismissal);
    await repository.scanned({
      scannedCommit: await repository.forge.pushTo('main', await user.files(['kept', 'harmless'])),
    });
    const exported = (format, ...more) =>
      world.cli('findings', 'export', '--repo', repository.id, '--format', format, ...more);
    const [csv, sarif, vex, empty] = await Promise.all([
      exported('csv', '--output', 'backlog.csv'),
      exported('sarif'),
      exported('openvex', '--author', 'Acme'),
      exported('openvex', '--severity', 'low', '--output', 'backlog.json'),
    ]);

    expect(csv.code).toBe(0);
    expect(readFileSync(join(user.home, 'backlog.csv'), 'utf8').split('\r\n')).toEqual([
      expect.stringMatching(/^\uFEFFid,repository,/),
      expect.stringMatching(/,main,open,high,.*,GHSA-kept,,'=1\+1,/),
      '',
    ]);
    const { runs } = JSON.parse(sarif.stdout);
    expect(
      Object.fromEntries(runs[0].results.map(({ ruleId, suppressions }) => [ruleId, suppressions.length])),
    ).toEqual({ 'GHSA-kept': 0, 'GHSA-harmless': 1 });
    expect(runs).toMatchObject([{ properties: { branch: 'main' } }]);
    expect(JSON.stringify(runs[0].invocations)).toMatch(/Not scanned: .*Gemfile/);
    const { author, statements } = JSON.parse(vex.stdout);
    expect({
      author,
      ...Object.fromEntries(statements.map(({ products, status }) => [products[0].subcomponents[0]['@id'], status])),
    }).toEqual({
      author: 'Acme',
      'pkg:npm/kept@1.0.0': 'affected',
      'pkg:npm/harmless@1.0.0': 'not_affected',
      'pkg:npm/mended@1.0.0': 'fixed',
    });
    expect(empty).toMatchObject({ code: 1, stderr: expect.stringContaining('NOTHING_TO_EXPORT') });
    expect(readdirSync(user.home).filter((name) => name.startsWith('backlog.json'))).toEqual([]);
  });
}
