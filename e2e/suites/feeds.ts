import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { queries } from '#read-models';
import { eventually, osvRecord, startOsvServer, writeOsvExport } from '#testing';
import { withDatabase } from '../fixtures/database.js';
import { backlogOf, tested } from '../fixtures/fixes.js';

const MINUTE_MS = 60_000;
const FINDING = `id rule aliases title severity file line status closedAs outcome reason fixedIn direct usage paths
  scanners kev epss url package { ecosystem name version }`;

/** The first package is the project's own dependency, and needs the others. */
function project(versions: Record<string, string>, prefix = '') {
  const [[direct, version], ...others] = Object.entries(versions);
  const manifest = { name: 'app', dependencies: { [direct]: `^${version}` } };
  const packages = { '': manifest, [`node_modules/${direct}`]: { version, dependencies: Object.fromEntries(others) } };
  for (const [name, locked] of others) packages[`node_modules/${name}`] = { version: locked };
  return {
    [`${prefix}package.json`]: JSON.stringify(manifest),
    [`${prefix}package-lock.json`]: JSON.stringify({ name: 'app', lockfileVersion: 3, packages }, null, 2),
  };
}

export function describeFeeds(getWorld) {
  describe('feeds and the inventory', () => suite(getWorld));
}

function suite(getWorld) {
  let world;
  beforeAll(() => void (world = getWorld()));

  const findingsOf = async ({ id }) => {
    const query = `query ($filter: FindingFilter!) { findings(filter: $filter) { nodes { ${FINDING} } } }`;
    return (await world.graphql(query, { filter: { repositoryId: id, status: 'ANY' } })).nodes;
  };
  const expectFindings = (repository, expected) =>
    eventually(async () => {
      const findings = await findingsOf(repository);
      expect(findings).toMatchObject(expected);
      return findings;
    });
  const runsOf = ({ id }) => world.list(`runs(repositoryId: "${id}")`, 'id status');
  const covered = ({ id }, expected) =>
    eventually(async () =>
      expect(await world.list(`coverage(repositoryId: "${id}")`, 'state reason')).toMatchObject([expected]),
    );
  const uses = async (name, filter = '') => {
    const fields = 'repository { id } file stale package { version }';
    return (await world.graphql(`{ inventory(package: "${name}" ${filter}) { nodes { ${fields} } } }`)).nodes;
  };
  const inventoried = ({ id }, name, expected = {}) =>
    eventually(async () => expect((await uses(name, `repositoryId: "${id}"`))[0]).toMatchObject(expected));
  const scanned = async (versions, settings, more) => {
    const repository = await world.repository({ ...project(versions), ...more }, settings);
    await inventoried(repository, Object.keys(versions)[0]);
    return repository;
  };
  const enter = (id, name, fields) =>
    world.graphql(
      'mutation ($input: EnterAdvisoryInput!) { enterAdvisory(input: $input) { ... on EnteredAdvisory { id } } }',
      {
        input: {
          replace: true,
          fields: {
            id,
            title: 'A flaw',
            severity: 'HIGH',
            ecosystem: 'npm',
            package: name,
            introduced: '0',
            ...fields,
          },
        },
      },
    );
  const refresh = (...names) =>
    world.graphql(
      `mutation ($names: [String!]) {
        refreshFeeds(input: { names: $names }) { ... on FeedRefresh { feeds { name status count problem } } }
      }`,
      { names },
    );
  /** Adds records to the install's export, or replaces them. */
  const publish = (...records) => {
    const dir = world.env.SUTURE_ADVISORIES;
    const files = Object.values(unzipSync(readFileSync(join(dir, 'npm/all.zip'))));
    const others = files
      .map((file) => JSON.parse(Buffer.from(file)))
      .filter((it) => records.every(({ id }) => id !== it.id));
    writeOsvExport(dir, [...others, ...records]);
  };
  const ownSource = () => writeOsvExport(world.user.folder().dir, [osvRecord({ id: 'GHSA-own', name: 'unused' })]);

  it('brings an entered advisory to each backlog as its settings say, with no scan, and takes it back', async () => {
    const versions = { 'uses-leaky': '1.0.0', leaky: '1.2.0' };
    const ignores = { '.suture-ignore.yml': '- { rule: ACME-1, reason: Not reached, expires: 2999-01-01 }' };
    const repositories = await Promise.all([
      scanned(versions),
      scanned(versions, { advisorySource: ownSource() }),
      scanned(versions, {}, ignores),
      scanned(versions, { excludedPaths: ['package-lock.json'] }),
      scanned(versions, { scanners: [{ type: 'BUILTIN', kinds: ['CODE'] }] }),
      scanned({ leaky: '1.10.0' }),
    ]);
    const [plain, own, ignoring, excluding, codeOnly, later] = repositories;
    const runs = await Promise.all(repositories.map(async (it) => (await runsOf(it)).length));

    const fields = ['--id', 'ACME-1', '--title', 'Leaks', '--severity', 'high', '--ecosystem', 'npm'];
    const add = (...more) => world.cliJson('advisories', 'add', ...fields, '--package', 'leaky', ...more);
    expect(await add('--last-affected', '1.9.0')).toMatchObject({ id: 'ACME-1', packages: ['npm:leaky'] });
    const [{ id }] = await expectFindings(plain, [
      { rule: 'ACME-1', status: 'OPEN', outcome: 'NO_AUTOMATIC_FIX', url: null },
    ]);
    await expectFindings(own, [{ status: 'OPEN' }]);
    await expectFindings(ignoring, [{ status: 'IGNORED' }]);
    await expectFindings(excluding, [{ status: 'EXCLUDED' }]);
    expect([await findingsOf(codeOnly), await findingsOf(later)]).toEqual([[], []]);

    expect(await add('--fixed', '1.9.1')).toMatchObject({ code: 'ALREADY_EXISTS' });
    const { stderr } = await world.cli(
      'advisories',
      'add',
      ...fields,
      '--package',
      'leaky',
      '--fixed',
      '1.9.1',
      '--replace',
    );
    const [{ name }] = (await world.cliJson('repo', 'list')).filter((it) => it.id === codeOnly.id);
    expect(stderr).toContain(`no scanner examines dependencies: ${name}.`);
    const [matched] = await expectFindings(plain, [{ id, outcome: 'FIXABLE', fixedIn: '1.9.1' }]);
    await expectFindings(await scanned(versions), [{ ...matched, id: expect.any(String) }]);

    await world.cli('advisories', 'withdraw', 'ACME-1');
    await expectFindings(plain, [{ id, status: 'CLOSED', closedAs: 'WITHDRAWN' }]);
    expect(await world.cliJson('advisories', 'list')).toContainEqual(
      expect.objectContaining({ id: 'ACME-1', withdrawnAt: expect.any(String) }),
    );
    expect(await Promise.all(repositories.map(async (it) => (await runsOf(it)).length))).toEqual(runs);
  });

  it('plans and rescans a fix by an advisory entered as an OSV file', async () => {
    const file = join(world.user.folder().dir, 'advisory.json');
    const add = (outline) => {
      writeFileSync(file, JSON.stringify(osvRecord({ id: 'ACME-2', name: 'merge', ...outline })));
      return world.cliJson('advisories', 'add', file);
    };
    expect(await add({ introduced: '1.0.2', fixed: '1.0.1' })).toMatchObject({ code: 'INVALID_INPUT' });
    await add({ fixed: '1.0.2' });
    try {
      const pullRequest = await world.pullRequest();
      world.connectedIds.push(pullRequest.repositoryId);
      await inventoried({ id: pullRequest.repositoryId }, 'parser');
      const { id, findings } = await pullRequest.run();
      expect(findings).toContainEqual(expect.objectContaining({ rule: 'ACME-2', outcome: 'FIXED' }));
      expect((await world.graphql(`{ run(id: "${id}") { findings { rule url } } }`)).findings).toEqual(
        expect.arrayContaining([
          { rule: 'ACME-2', url: null },
          { rule: 'GHSA-merge', url: 'https://osv.dev/vulnerability/GHSA-merge' },
        ]),
      );
      expect(pullRequest.locked('merge')).toBe('1.0.2');
    } finally {
      await world.graphql('mutation { withdrawAdvisory(id: "ACME-2") { __typename } }');
    }
  });

  it('brings an entered advisory, and no other, to a repository that only Dependabot scans, and fixes it', async () => {
    const { id, forge } = await world.repository(await tested(world, ['merge', 'parser']), { enabled: false });
    forge.setDependencyAlerts([]);
    await world.configure({ repositoryId: id, enabled: true, scanners: [{ type: 'DEPENDABOT' }] });
    const repository = backlogOf(world, { id, forge });
    await inventoried(repository, 'merge');
    await enter('ACME-6', 'merge', { fixed: '1.0.2' });
    try {
      const open = { rule: 'ACME-6', status: 'OPEN', outcome: 'FIXABLE', scanners: ['Entered advisories'] };
      const matched = await expectFindings(repository, [open]);
      await repository.fix('merge');
      expect([await repository.locked(1, 'merge'), await findingsOf(repository)]).toEqual(['1.0.2', matched]);
      await forge.pullRequest(1).merge();
      await expectFindings(repository, [{ closedAs: 'FIXED' }]);
    } finally {
      await world.graphql('mutation { withdrawAdvisory(id: "ACME-6") { __typename } }');
    }
  });

  it("spreads a feed's change, whether a refresh or another repository's scan notices it", async () => {
    const [plain, own] = await Promise.all([
      scanned({ fed: '1.0.0' }),
      scanned({ fed: '1.0.0' }, { advisorySource: ownSource() }),
    ]);
    const outline = { id: 'GHSA-fed', name: 'fed' };
    publish(osvRecord(outline));
    expect(await world.cliJson('feeds', 'refresh', 'npm')).toMatchObject([{ name: 'npm', status: 'current' }]);
    await expectFindings(plain, [{ rule: 'GHSA-fed', outcome: 'NO_AUTOMATIC_FIX' }]);

    publish(osvRecord({ ...outline, fixed: '1.0.1' }));
    await scanned({ bystander: '1.0.0' });
    await expectFindings(plain, [{ outcome: 'FIXABLE' }]);

    publish(osvRecord({ ...outline, withdrawn: '2025-02-01T00:00:00Z' }));
    await refresh();
    await expectFindings(plain, [{ closedAs: 'WITHDRAWN' }]);
    expect(await findingsOf(own)).toEqual([]);
    expect(await runsOf(plain)).toHaveLength(1);
  });

  it('refreshes from a server every 15 minutes, keeps the old data while it fails, and shows what is stale', async () => {
    await using osv = await startOsvServer([osvRecord({ id: 'GHSA-first', name: 'served' })]);
    const repository = await scanned({ served: '1.0.0' }, { advisorySource: osv.url });
    osv.records = [...osv.records, osvRecord({ id: 'GHSA-second', name: 'served', severity: 'low' })];
    await world.pass(15 * MINUTE_MS);
    await expectFindings(repository, [{ rule: 'GHSA-first' }, { rule: 'GHSA-second' }]);
    expect(await runsOf(repository)).toHaveLength(1);

    osv.overrides.set('/npm/modified_id.csv', (response) => response.writeHead(503).end());
    const { code, stdout, stderr } = await world.cli('feeds', 'refresh', '--repo', repository.id);
    expect({ code, stderr }).toEqual({
      code: 1,
      stderr: 'npm could not be refreshed, and keeps the data that it had.\n',
    });
    expect(stdout).toMatch(/npm +failing +2 .*answered 503/);
    await repository.forge.pushTo('main', { 'README.md': 'Changed' });
    await eventually(async () => {
      const [run] = await world.list(`runs(repositoryId: "${repository.id}")`, 'findingCount warnings { reason }');
      expect(run).toEqual({ findingCount: 2, warnings: [{ reason: expect.stringMatching(/refreshed.*503.* old/) }] });
    });

    await covered(repository, { state: 'OK' });
    // The scan that falls due waits for the server, and is overdue meanwhile.
    const released = Promise.withResolvers();
    osv.overrides.set('/npm/modified_id.csv', (response) => {
      void released.promise.then(() => response.writeHead(503).end());
    });
    await world.pass(26 * 60 * MINUTE_MS);
    await covered(repository, { state: 'STALE', reason: 'Its last scan is older than its interval of 24 h allows.' });
    released.resolve();
    await covered(repository, {
      state: 'STALE',
      reason: expect.stringMatching(/npm advisories could not be refreshed.*503/),
    });
  });

  it('neither misses nor closes the finding of an advisory that arrives during a scan', async () => {
    const records = ['npm', 'PyPI', 'Go'].map((ecosystem) => osvRecord({ id: ecosystem, name: 'unused', ecosystem }));
    await using osv = await startOsvServer(records);
    /** A scan has read the entered advisories by the time that it asks for an export. */
    const hold = (path) =>
      new Promise((reached) =>
        osv.overrides.set(path, (response) => {
          osv.overrides.delete(path);
          reached(() => response.writeHead(307, { location: path }).end());
        }),
      );

    const first = hold('/npm/all.zip');
    const repository = await world.repository(project({ raced: '1.0.0' }), { advisorySource: osv.url });
    const releaseFirst = await first;
    await enter('ACME-3', 'raced');
    releaseFirst();
    await expectFindings(repository, [{ rule: 'ACME-3', status: 'OPEN' }]);

    const second = hold('/PyPI/all.zip');
    const head = await repository.forge.pushTo('main', { 'requirements.txt': 'late==1.0\n' });
    const releaseSecond = await second;
    await covered(repository, { state: 'STALE', reason: `Its head, ${head.slice(0, 7)}, has not been scanned yet.` });
    expect(await world.cliJson('coverage', 'list', '--repo', repository.id, '--state', 'stale')).toHaveLength(1);
    await enter('ACME-4', 'raced', { severity: 'LOW' });
    const open = [{ status: 'OPEN' }, { rule: 'ACME-4', status: 'OPEN' }];
    await expectFindings(repository, open);
    releaseSecond();
    await inventoried(repository, 'late');
    await covered(repository, { state: expect.not.stringMatching('STALE') });
    expect(await findingsOf(repository)).toMatchObject(open);
    const sql = "select id from event where type = 'FindingsClosed' and json like '%ACME-4%'";
    expect(await withDatabase(world.database.url, (orm) => orm.em.execute(sql))).toEqual([]);
  });

  it('says who uses a package, in a range, and keeps what a broken lockfile last held', async () => {
    const python = { 'requirements.txt': 'Wanted_Thing==1.10\n' };
    const [old, newer] = await Promise.all([
      scanned({ 'wanted-thing': '1.9.0' }, {}, project({ 'wanted-thing': '2.0.0' }, 'web/')),
      scanned({ host: '1.0.0', 'wanted-thing': '1.10.0' }, {}, python),
    ]);
    const versions = async (...args) => (await uses(...args)).map((it) => it.package.version).sort();
    expect(await versions('wanted-thing', 'range: ">1.9 <2"')).toEqual(['1.10', '1.10.0']);
    expect(await versions('WANTED.thing')).toEqual(['1.10']);
    expect(await world.cliJson('inventory', 'wanted-thing', '--ecosystem', 'npm', '--range', '1.10.x')).toMatchObject([
      { repository: { id: newer.id }, direct: false, paths: [['host@1.0.0', 'wanted-thing@1.10.0']] },
    ]);
    await expect(uses('wanted-thing', 'range: "newest"')).rejects.toThrow('INVALID_INPUT');
    await expect(uses('wanted-thing', 'ecosystem: "NuGet"')).rejects.toThrow('INVALID_INPUT');

    const ofTeam = await withDatabase(world.database.url, ({ em }) =>
      queries.lockfilesWith({ em, scope: [newer.id] }, new Set(['npm:wanted-thing'])),
    );
    expect(ofTeam).toMatchObject([{ repositoryId: newer.id }]);

    const paged: { package: { version: string } }[] = [];
    for (let page; !page || page.pageInfo.hasNextPage; paged.push(...page.nodes)) {
      page = await world.graphql(
        `query ($after: String) {
          inventory(package: "wanted-thing", first: 1, after: $after) {
            nodes { package { version } } pageInfo { hasNextPage endCursor }
          }
        }`,
        { after: page?.pageInfo.endCursor },
      );
    }
    expect(paged.map((it) => it.package.version).sort()).toEqual(['1.10', '1.10.0', '1.9.0', '2.0.0']);

    await old.forge.pushTo('main', { 'package-lock.json': '<<<<<<<', 'web/package-lock.json': null });
    await world.configure({ repositoryId: newer.id, enabled: false });
    await eventually(async () =>
      expect(await uses('wanted-thing')).toMatchObject([{ stale: true, package: { version: '1.9.0' } }]),
    );
    await enter('ACME-5', 'wanted-thing');
    await expectFindings(old, [{ rule: 'ACME-5', file: 'package-lock.json' }]);
  });

  it('ranks findings by severity, KEV, EPSS, use and age, anew when a feed changes, and keeps the scores when a file is damaged', async () => {
    const cves = ['CVE-2031-0001', 'CVE-2031-0002'];
    const manifest = { name: 'tools', devDependencies: { 'ranked-tool': '^1.0.0' } };
    const packages = { '': manifest, 'node_modules/ranked-tool': { version: '1.0.0', dev: true } };
    const tools = {
      'tools/package.json': JSON.stringify(manifest),
      'tools/package-lock.json': JSON.stringify({ lockfileVersion: 3, packages }),
    };
    const repository = await scanned({ ranked: '1.0.0' }, {}, tools);
    const open = (at) => enter(`RANK-${at}`, 'ranked', { aliases: [cves[at]] });
    const inOrder = (...ats) =>
      expectFindings(
        repository,
        ats.map((at) => ({ rule: `RANK-${at}`, status: 'OPEN', kev: false })),
      );
    await open(1);
    await inOrder(1);
    await open(0);
    await inOrder(1, 0);
    // One that reopens is the younger, under the same id.
    await world.graphql('mutation { withdrawAdvisory(id: "RANK-1") { __typename } }');
    await expectFindings(repository, [{ status: 'CLOSED' }, {}]);
    await open(1);
    await inOrder(0, 1);

    const write = (name, content) => writeFileSync(join(world.env.SUTURE_ADVISORIES, name), content);
    const epss = (...scores) =>
      write(
        'epss_scores-current.csv.gz',
        gzipSync(`cve,epss\n${scores.map((it, at) => `${cves[at]},${it}\n`).join('')}`),
      );
    const kev = (cveID) =>
      write('known_exploited_vulnerabilities.json', JSON.stringify({ vulnerabilities: [{ cveID }] }));

    epss(0.1, 0.7);
    await refresh('EPSS');
    await expectFindings(repository, [{ rule: 'RANK-1', epss: 0.7 }, { epss: 0.1 }]);
    kev(cves[0]);
    await world.pass(15 * MINUTE_MS);
    await expectFindings(repository, [{ rule: 'RANK-0', kev: true, epss: 0.1 }, { kev: false }]);

    epss('high');
    expect((await refresh('EPSS')).feeds).toMatchObject([{ status: 'FAILING', count: 2 }]);
    expect(await findingsOf(repository)).toMatchObject([{ epss: 0.1 }, { epss: 0.7 }]);
    epss(0.9);
    kev(cves[1]);
    await refresh('EPSS', 'KEV');
    expect(await findingsOf(repository)).toMatchObject([
      { rule: 'RANK-1', kev: true, epss: null },
      { kev: false, epss: 0.9 },
    ]);
    expect(await world.cliJson('feeds', 'list')).toContainEqual(
      expect.objectContaining({ name: 'EPSS', status: 'current', problem: expect.stringContaining('line 2') }),
    );

    // Severity goes before all else, and use in production before age.
    await enter('RANK-dev', 'ranked-tool');
    await expectFindings(repository, [{}, {}, { usage: 'DEVELOPMENT' }]);
    await enter('RANK-younger', 'ranked');
    await enter('RANK-worst', 'ranked-tool', { severity: 'CRITICAL' });
    await expectFindings(
      repository,
      ['worst', 1, 0, 'younger', 'dev'].map((name) => ({ rule: `RANK-${name}` })),
    );
  });
}
