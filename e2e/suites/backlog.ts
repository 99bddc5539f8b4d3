import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, osvRecord, startOsvServer, writeOsvExport } from '#testing';

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;
const CODE = "import { exec } from 'node:child_process';\nexport const list = (req) => exec(`ls ${req.query.dir}`);\n";
const BROKEN = '<<<<<<< HEAD';

const FIELDS = `id rule aliases file line branch status tracked closedAs exclusion outcome reason fixable openedAt dueAt
  overdue kev epss package { name version } blockedBy { name waitsFor } dismissal { reason by notAffected }`;

export function describeBacklog(getWorld) {
  let world;
  beforeAll(() => void (world = getWorld()));

  const findings = async (filter) =>
    (
      await world.graphql(`query ($filter: FindingFilter) { findings(filter: $filter) { nodes { ${FIELDS} } } }`, {
        filter,
      })
    ).nodes;

  /** A connected repository whose default branch has been scanned. */
  async function scanned(files, settings, state = 'OK') {
    const { id: repositoryId, forge } = await world.repository(files, settings);
    const variables = { id: repositoryId };
    const repository = {
      repositoryId,
      forge,
      findings: (filter) => findings({ repositoryId, ...filter }),
      rules: async (filter) => (await repository.findings(filter)).map(({ rule }) => rule),
      runs: () => world.list(`runs(repositoryId: "${repositoryId}")`, 'id status commit'),
      coverage: async () =>
        (
          await world.graphql(
            'query ($id: ID) { coverage(repositoryId: $id) { nodes { branch state reason scannedCommit runId } } }',
            variables,
          )
        ).nodes,
      branchesIn: async (states) =>
        (await world.cliJson('coverage', 'list', '--repo', repositoryId, '--state', states)).map(
          ({ branch }) => branch,
        ),
      covered: (fields) => eventually(async () => expect((await repository.coverage())[0]).toMatchObject(fields)),
      push: async (changed, after = 'OK') =>
        repository.covered({ scannedCommit: await forge.pushTo('main', changed), state: after }),
      configure: async (change) => expect(await world.configure({ repositoryId, ...change })).toEqual(variables),
    };
    await repository.covered({ state });
    return repository;
  }

  const exportOf = (name, records) => writeOsvExport(join(world.user.home, name), records.map(osvRecord));

  describe('the backlog', () => {
    it('opens, closes and reopens findings as the code changes, and closes none on a scan that failed', async () => {
      const files = await world.user.files(['merge', 'parser']);
      const repository = await scanned({ ...files, 'app.js': CODE });
      const [merge] = await repository.findings({ package: 'merge' });
      const [code] = await repository.findings({ kind: 'CODE' });
      expect(await repository.runs()).toHaveLength(1);

      await repository.push({ 'package-lock.json': BROKEN, 'app.js': null }, 'FAILING');
      expect((await repository.coverage())[0].reason).toMatch(/^package-lock.json was not scanned/);
      expect(await repository.findings()).toHaveLength(2);

      await repository.push({ ...(await world.user.files(['parser'])), 'web/package-lock.json': BROKEN }, 'FAILING');
      expect((await repository.coverage())[0].reason).toMatch(/^web.* No dependency finding closes/);
      expect((await repository.rules()).sort()).toEqual(['GHSA-merge', 'GHSA-parser']);

      await repository.push({ 'web/package-lock.json': null, 'web/package.json': '{}' }, 'PARTIAL');
      expect(await repository.rules()).toEqual(['GHSA-parser']);
      expect(await findings({ ids: [merge.id] })).toMatchObject([{ status: 'CLOSED', closedAs: 'FIXED', dueAt: null }]);
      expect(await findings({ ids: [code.id] })).toMatchObject([{ closedAs: 'FILE_REMOVED' }]);

      await repository.push({ ...files, 'web/package.json': null, 'app.js': `\n\n${CODE}` });
      expect(await findings({ ids: [merge.id] })).toMatchObject([{ status: 'OPEN', closedAs: null }]);
      await repository.push({ 'app.js': `\n${CODE}` });
      expect(await findings({ ids: [code.id] })).toMatchObject([{ status: 'OPEN', line: code.line + 1 }]);
    });

    it('does not call a finding in code fixed when only its rule has changed', async () => {
      const rule = (name) => `id: no-old\nlanguage: javascript\nmessage: Old client\nrule: { pattern: ${name}($A) }\n`;
      const files = { 'rules/old.yml': rule('legacy'), 'kept.js': 'legacy(1);\n', 'mended.js': 'legacy(2);\n' };
      const repository = await scanned(files, { scanners: [{ type: 'BUILTIN', rules: ['rules'] }] });
      await repository.push({ 'rules/old.yml': rule('ancient'), 'mended.js': 'modern(2);\n' });
      const closed = (await repository.findings({ status: 'CLOSED' })).map(({ file, closedAs }) => [file, closedAs]);
      expect(Object.fromEntries(closed)).toEqual({ 'kept.js': 'WITHDRAWN', 'mended.js': 'FIXED' });
    });

    it('lets a newer head supersede a scan, and takes nothing from a pull request', async () => {
      await using osv = await startOsvServer([osvRecord({ id: 'GHSA-slow', name: 'merge', fixed: '1.0.1' })]);
      const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
      osv.overrides.set('/npm/all.zip', (response) => {
        osv.overrides.clear();
        reached.resolve();
        void released.promise.then(() => response.writeHead(307, { location: '/npm/all.zip' }).end());
      });
      const repository = await scanned(await world.user.files(['merge']), { advisorySource: osv.url }, 'UNSCANNED');
      await reached.promise;
      expect(await repository.branchesIn('unscanned')).toEqual(['main']);
      const head = await repository.forge.pushTo('main', await world.user.files(['parser']));
      await eventually(async () =>
        expect(await repository.runs()).toMatchObject([{ commit: head }, { status: 'CANCELLED' }]),
      );
      released.resolve();
      await repository.covered({ state: 'OK', scannedCommit: head });

      const pullRequest = repository.forge.openPullRequest({
        branch: 'more',
        files: await world.user.files(['merge']),
      });
      await pullRequest.comment('writer', '@suture scan');
      await eventually(async () => expect(await repository.runs()).toMatchObject([{ status: 'COMPLETED' }, {}, {}]));
      const [{ id }] = await repository.runs();
      expect(await world.cliJson('findings', 'list', '--run', id)).toMatchObject([{ rule: 'GHSA-slow' }]);
      expect(await repository.rules({ status: 'ANY' })).toEqual([]);
    });

    it('tries a failed scan again, and scans on a schedule', async () => {
      const advisorySource = join(world.user.home, 'late-export');
      mkdirSync(advisorySource);
      const repository = await scanned(await world.user.files(['merge']), { advisorySource }, 'FAILING');
      exportOf('late-export', [{ id: 'GHSA-late', name: 'merge' }]);
      await world.pass(5 * MINUTE_MS);
      await repository.covered({ state: 'OK' });
      expect(await repository.rules()).toEqual(['GHSA-late']);

      const [{ runId }] = await repository.coverage();
      await world.pass(2 * DAY_MS);
      await repository.covered({ state: 'OK', runId: expect.not.stringMatching(runId) });
    });

    it('keeps identity, age and dismissal under another leading id, and age on another version', async () => {
      const files = await world.user.files(['merge']);
      const advisory = { name: 'merge', fixed: '1.0.2' };
      const advisorySource = exportOf('first-id', [{ id: 'CVE-2024-9', ...advisory }]);
      const repository = await scanned(files, { advisorySource });
      const [{ id, openedAt }] = await repository.findings();
      const until = new Date(world.nowMs() + 400 * DAY_MS).toISOString().slice(0, 10);
      await world.cli('findings', 'dismiss', id, '--reason', 'Not reached.', '--until', until);

      await repository.configure({
        advisorySource: exportOf('second-id', [{ id: 'GHSA-new', aliases: ['CVE-2024-9'], ...advisory }]),
      });
      await eventually(async () =>
        expect(await repository.findings({ status: 'ANY' })).toMatchObject([
          { id, openedAt, rule: 'GHSA-new', status: 'DISMISSED' },
        ]),
      );

      await repository.push({ 'package-lock.json': files['package-lock.json'].replace('"1.0.0"', '"1.0.1"') });
      expect(await repository.findings()).toMatchObject([{ openedAt, package: { version: '1.0.1' } }]);
      expect(await findings({ ids: [id] })).toMatchObject([{ closedAs: 'REPLACED' }]);

      await repository.configure({ advisorySource: exportOf('no-id', [{ id: 'GHSA-other', name: 'unused' }]) });
      await eventually(async () => expect(await repository.rules()).toEqual([]));
      const closed = await repository.findings({ status: 'CLOSED' });
      expect(closed.map(({ closedAs }) => closedAs).sort()).toEqual(['REPLACED', 'WITHDRAWN']);
    });

    it('follows release branches, and hides the findings of what is no longer tracked without closing them', async () => {
      const repository = await scanned(await world.user.files(['merge']));
      await repository.forge.pushTo('v1', await world.user.files(['parser']));
      expect(await world.cli('repo', 'set', repository.repositoryId, '--branches', 'v1,v9')).toMatchObject({ code: 0 });
      await eventually(async () =>
        expect(await repository.coverage()).toMatchObject([
          { branch: 'main', state: 'OK' },
          { branch: 'v1', state: 'OK' },
          { branch: 'v9', state: 'FAILING', reason: 'The repository has no branch named v9.' },
        ]),
      );
      expect(await repository.branchesIn('stale,failing')).toEqual(['v9']);
      expect(await repository.rules({ branch: 'v1' })).toEqual(['GHSA-parser']);

      await repository.configure({ trackedBranches: [] });
      await eventually(async () => expect(await repository.rules()).toEqual(['GHSA-merge']));
      await repository.configure({ enabled: false });
      await eventually(async () => expect(await repository.rules()).toEqual([]));
      expect(await repository.findings({ tracked: false })).toMatchObject([{ status: 'OPEN' }, { status: 'OPEN' }]);
      expect(await repository.coverage()).toMatchObject([{ state: 'OFF' }]);

      expect(await world.cliJson('repo', 'on', repository.repositoryId)).toMatchObject({ state: 'on' });
      await eventually(async () => expect(await repository.rules()).toEqual(['GHSA-merge']));
    });

    it('lists excluded and ignored findings as such, and is not failing for an excluded file', async () => {
      const files = {
        ...(await world.user.files(['merge'])),
        ...(await world.user.files(['parser'], 'samples/a/')),
        'samples/b/package-lock.json': BROKEN,
        '.suture-ignore.yml': '- { rule: GHSA-merge, reason: Never called., expires: 2999-01-01 }',
      };
      const repository = await scanned(files, {}, 'FAILING');
      await repository.configure({ excludedPaths: ['samples'] });
      await repository.covered({ state: 'OK' });
      expect(await repository.rules()).toEqual([]);
      expect(await repository.findings({ status: 'ANY' })).toMatchObject([
        { status: 'IGNORED', outcome: 'IGNORED', reason: expect.stringContaining('Never called.') },
        { status: 'EXCLUDED', exclusion: 'Its file is excluded by samples.' },
      ]);
      expect(await world.cliJson('coverage', 'list', '--repo', repository.repositoryId)).toMatchObject([
        {
          state: 'ok',
          excludedPaths: ['samples'],
          files: { excluded: ['samples/a/package-lock.json', 'samples/b/package-lock.json'], notScanned: [] },
        },
      ]);
    });

    it('shows what a fix run learned, and keeps it through the next scan', async () => {
      const repository = await scanned(await world.user.files(['pinner']), { allowOverrides: false });
      const { repositoryId } = repository;
      expect(await repository.findings()).toMatchObject([{ fixable: true }]);
      await world.graphql('mutation ($input: StartRunInput!) { startRun(input: $input) { __typename } }', {
        input: { repositoryId, goal: 'FIX' },
      });
      const blocked = [{ fixable: false, reason: expect.stringContaining('pinner'), blockedBy: [{ name: 'pinner' }] }];
      await eventually(async () => expect(await repository.findings()).toMatchObject(blocked));
      const { id: runId } = await world.cliJson('repo', 'scan', repositoryId, '--wait');
      await repository.covered({ runId });
      expect(await repository.findings({ fixable: false })).toMatchObject(blocked);
    });

    it('fixes nothing that is dismissed or excluded, and scans a push while the fix is held', async () => {
      const files = {
        ...(await world.user.files(['merge', 'parser'])),
        ...(await world.user.files(['merge'], 'old/')),
      };
      const repository = await scanned(files, { excludedPaths: ['old'] });
      const [{ id }] = await repository.findings({ package: 'parser' });
      await world.cli('findings', 'dismiss', id, '--reason', 'Not reached.', '--until', '9999d');
      const run = await world.graphql(
        'mutation ($input: StartRunInput!) { startRun(input: $input) { ... on Run { id } } }',
        {
          input: { repositoryId: repository.repositoryId, goal: 'FIX', hold: true },
        },
      );
      await repository.covered({ runId: run.id });
      await repository.push({ 'README.md': 'A shop.' });
      const { fixes } = await world.graphql('query ($id: ID!) { run(id: $id) { fixes { diff } } }', run);
      expect(fixes).toEqual([{ diff: expect.stringContaining('merge-1.0.1') }]);
      expect(fixes[0].diff).not.toMatch(/old\/|parser-1.0.1/);
    });

    it('scans once when a repository is added from the CLI', async () => {
      const project = await world.user.project('merge');
      const { stdout } = await world.cli('repo', 'add', project.dir);
      const [, repositoryId] = /^([0-9a-f]{20}) /m.exec(stdout);
      world.connectedIds.push(repositoryId);
      await eventually(async () => expect(await findings({ repositoryId })).toHaveLength(1));
      await world.pass(MINUTE_MS);
      const [run, ...others] = await world.cliJson('runs', 'list', '--repo', repositoryId);
      expect([stdout, others]).toEqual([expect.stringContaining(`runs show ${run.id}`), []]);
    });
  });

  describe("the backlog's lists", () => {
    async function varied() {
      const files = await world.user.files(['merge', 'parser', 'abandoned', 'legacy']);
      const lockfile = JSON.parse(files['package-lock.json']);
      const { abandoned, ...dependencies } = lockfile.packages[''].dependencies;
      const root = { name: 'app', dependencies, devDependencies: { abandoned } };
      lockfile.packages[''] = root;
      lockfile.packages['node_modules/abandoned'].dev = true;
      const advisorySource = exportOf('varied', [
        { id: 'GHSA-dev', name: 'abandoned' },
        {
          id: 'GHSA-high',
          aliases: ['CVE-2024-1'],
          name: 'legacy',
          fixed: '1.0.5',
          summary: "Prototype pollution in O'Brien's 100%",
        },
        { id: 'GHSA-low', name: 'parser', fixed: '1.0.1', severity: 'low' },
        { id: 'GHSA-medium', name: 'merge', fixed: '1.0.10', severity: 'medium' },
        { id: 'GHSA-worst', name: 'merge', fixed: '1.0.9', severity: 'critical' },
      ]);
      return scanned(
        { 'package.json': JSON.stringify(root), 'package-lock.json': JSON.stringify(lockfile) },
        { advisorySource },
      );
    }

    async function walk(list, field, repositoryId) {
      const query = `query ($filter: FindingFilter, $after: String) {
        ${list}(filter: $filter, first: 1, after: $after) { nodes { ${field} } pageInfo { hasNextPage endCursor } }
      }`;
      const seen = [];
      for (let page; page?.pageInfo.hasNextPage !== false; seen.push(...page.nodes.map((node) => node[field]))) {
        page = await world.graphql(query, { filter: { repositoryId }, after: page?.pageInfo.endCursor });
      }
      return seen;
    }

    it('rank, page, filter and group', async () => {
      const { repositoryId, rules } = await varied();
      expect(await walk('findings', 'rule', repositoryId)).toEqual([
        'GHSA-worst',
        'GHSA-high',
        'GHSA-dev',
        'GHSA-medium',
        'GHSA-low',
      ]);
      expect(await walk('remediations', 'name', repositoryId)).toEqual(['merge', 'legacy', 'abandoned', 'parser']);
      for (const [filter, expected] of [
        [{ severities: ['LOW', 'CRITICAL'] }, ['GHSA-worst', 'GHSA-low']],
        [{ usage: 'DEVELOPMENT' }, ['GHSA-dev']],
        [{ fixable: false }, ['GHSA-dev']],
        [{ package: 'MERGE' }, ['GHSA-worst', 'GHSA-medium']],
        [{ rule: 'cve-2024-1' }, ['GHSA-high']],
        [{ search: "o'brien & pollu" }, ['GHSA-high']],
        [{ search: '%' }, []],
        [{ branch: "?' or true --" }, []],
        [{ kind: 'CODE' }, []],
        [{ kev: true }, []],
      ]) {
        expect([filter, await rules(filter)]).toEqual([filter, expected]);
      }
      await expect(world.graphql('{ findings(after: "x") { nodes { id } } }')).rejects.toThrow('INVALID_INPUT');

      expect(await world.cliJson('remediations', 'list', '--repo', repositoryId, '--limit', '1')).toMatchObject([
        {
          name: 'merge',
          versions: ['1.0.0'],
          targetVersion: '1.0.10',
          severity: 'critical',
          counts: { critical: 1, medium: 1 },
        },
      ]);
      expect(await world.cliJson('findings', 'list', '--repo', repositoryId, '--severity', 'low')).toMatchObject([
        {
          kind: 'dependency',
          rule: 'GHSA-low',
          aliases: [],
          severity: 'low',
          file: 'package-lock.json',
          line: 1,
          package: { ecosystem: 'npm', name: 'parser', version: '1.0.0' },
          outcome: 'fixable',
          reason: null,
        },
      ]);
    });

    it('have due dates that follow the setting, and dismissals that can be undone and expire', async () => {
      const repository = await varied();
      const [worst, high, dev] = await repository.findings();
      const setDue = (low) =>
        world.graphql(`mutation { configureOrganisation(input: { dueDays: { low: ${low} } }) { __typename } }`);
      const dismiss = (ids, reason, days) =>
        world.graphql(
          `mutation ($ids: [ID!]!, $reason: String!, $expiresAt: DateTime!) {
            dismissFindings(ids: $ids, reason: $reason, expiresAt: $expiresAt) {
              ... on ChangedFindings { findings { status dismissal { reason } } } ... on Refusal { code }
            }
          }`,
          { ids, reason, expiresAt: new Date(world.nowMs() + days * DAY_MS) },
        );
      expect(Date.parse(worst.dueAt) - Date.parse(worst.openedAt)).toBe(7 * DAY_MS);
      expect(await dismiss([worst.id], ' ', 1)).toEqual({ code: 'INVALID_INPUT' });
      expect(await dismiss([worst.id], 'Too late.', -1)).toEqual({ code: 'INVALID_INPUT' });
      expect(await dismiss([worst.id, '0'.repeat(20)], 'Unknown.', 1)).toEqual({ code: 'NOT_FOUND' });
      await dismiss([dev.id], 'For long.', 30);
      expect((await dismiss([worst.id, high.id], 'Behind a firewall.', 8)).findings).toEqual(
        Array.from({ length: 2 }, () => ({ status: 'DISMISSED', dismissal: { reason: 'Behind a firewall.' } })),
      );
      expect((await world.cli('findings', 'show', high.id)).stdout).toMatch(
        /dismissed by .+ until .+: Behind a firewall/,
      );
      expect(await world.cliJson('findings', 'restore', high.id)).toMatchObject([{ status: 'open', dismissal: null }]);
      expect(await world.cli('findings', 'restore', high.id)).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/^NOT_DISMISSED/),
      });

      await world.pass(8 * DAY_MS);
      await eventually(async () => expect(await repository.rules({ overdue: true })).toEqual(['GHSA-worst']));
      expect(await repository.rules({ status: 'DISMISSED' })).toEqual(['GHSA-dev']);
      await setDue(2);
      expect(await repository.findings({ overdue: true })).toMatchObject([
        { id: worst.id },
        { rule: 'GHSA-low', overdue: true },
      ]);
      await setDue(180);
    });
  });
}
