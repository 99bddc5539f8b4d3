import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, semgrepFolder, trivyProgram } from '#testing';
import { outcomesOf } from '../fixtures/code.js';

const [hasSemgrep, trivy] = [await semgrepFolder(), await trivyProgram()];

const SEMGREP_RULES = `rules:
  - { id: weak, pattern: weak($X), fix: strong($X), message: Use strong., languages: [javascript], severity: ERROR }
  - { id: loose, pattern: loose($X), fix: loose($X || 0), message: Avoid loose., languages: [javascript], severity: ERROR }
  - { id: raw, pattern: raw($X), fix: "require('cleaner').clean($X)", message: Clean it., languages: [javascript], severity: ERROR }
  - { id: magic, pattern: magic(), message: Say what it does., languages: [javascript], severity: WARNING }
`;

export function describeScanners(getWorld) {
  let world;
  beforeAll(() => void (world = getWorld()));

  (hasSemgrep ? describe : describe.skip)('Semgrep', () => {
    const settings = { scanners: [{ type: 'SEMGREP', rules: ['rules'] }] };
    const base = { 'rules/own.yml': SEMGREP_RULES, 'app.js': 'weak(0);\n' };

    it("has its rules' fixes applied where they verify, under the base branch's configuration", async () => {
      const only = {
        'app.js': 'weak(0);\nweak(1); // nosemgrep\nloose(2);\nraw(3);\nmagic();\n',
        'broken.js': 'weak(1);\nfunction ( {{{ ]\n',
        'big.js': `weak(1);\n${'a();\n'.repeat(300_000)}`,
        'rules/own.yml': 'rules: []\n',
        '.semgrepignore': '*.js\n',
      };
      const pullRequest = await world.pullRequest({ settings, base, only });
      const run = await pullRequest.run();
      expect(outcomesOf(run).filter((it) => it.startsWith('app'))).toEqual([
        'app.js:2 FIXED',
        'app.js:3 COULD_NOT_FIX',
        'app.js:4 NO_AUTOMATIC_FIX',
        'app.js:5 NO_AUTOMATIC_FIX',
      ]);
      expect(pullRequest.read('app.js')).toBe(only['app.js'].replace('weak(1)', 'strong(1)'));
      for (const text of [
        'needs a new dependency, cleaner',
        'Say what it does',
        'Attempts ran out',
        'big.js',
        'broken.js',
      ]) {
        expect(run.comment).toContain(text);
      }
    });

    it('is never clean when it cannot run', async () => {
      const pullRequest = await world.pullRequest({
        settings,
        base: { 'rules/own.yml': 'rules: [{ id: bad }]' },
        only: { 'app.js': 'a();\n' },
      });
      expect((await pullRequest.run()).comment).toMatch(/Not scanned.*Semgrep scan did not complete/s);
      expect(pullRequest.checks()[0].conclusion).toBe('failure');
    });
  });

  describe('Dependabot', () => {
    const settings = { scanners: [{ type: 'DEPENDABOT' }] };

    it("has its alert fixed, and verified against the alert's range", async () => {
      const pullRequest = await world.pullRequest({ settings });
      pullRequest.repository.setDependencyAlerts([
        { id: 'GHSA-2222-3333-4444', name: 'merge', range: '< 1.0.2', fixedIn: '1.0.2' },
      ]);
      expect((await pullRequest.run()).findings).toMatchObject([
        { rule: 'GHSA-2222-3333-4444', scanners: ['Dependabot'], outcome: 'FIXED' },
      ]);
      expect(pullRequest.locked('merge')).toBe('1.0.2');
    });

    it('is not clean with a dependency that only the manifest has', async () => {
      const only = { 'package.json': '{ "dependencies": { "parser": "^1.0.0", "merge": "1.0.0" } }' };
      const pullRequest = await world.pullRequest({ settings, only });
      pullRequest.repository.setDependencyAlerts([]);
      expect((await pullRequest.run()).notScanned).toMatchObject([{ reason: expect.stringContaining('out of step') }]);
    });

    it('is never clean where GitHub does not offer it', async () => {
      const pullRequest = await world.pullRequest({ settings });
      expect((await pullRequest.run()).notScanned).toMatchObject([
        { reason: expect.stringContaining('Dependabot scan did not') },
      ]);
      expect(pullRequest.checks()[0].conclusion).toBe('failure');
    });
  });

  describe('Snyk', () => {
    beforeAll(async () => {
      const { apiUrl, token, organisationId } = world.snyk;
      const env = { SUTURE_URL: world.url, SUTURE_TOKEN: world.env.SUTURE_ADMIN_TOKEN, SNYK_TOKEN: token };
      const args = ['snyk', 'connect', '--organisation', organisationId, '--api-url', apiUrl];
      expect(await world.user.suture({ dir: world.user.home }, args, env)).toMatchObject({ code: 0 });
      world.snyk.addVulnerability({
        id: 'SNYK-JS-MERGE-1',
        cve: 'CVE-2020-1',
        name: 'merge',
        range: '<1.0.1',
        fixedIn: '1.0.1',
      });
      world.snyk.addVulnerability({ id: 'SNYK-JS-LEGACY-1', name: 'legacy', range: '<2.0.0', fixedIn: '2.0.0' });
      world.snyk.ignore('SNYK-JS-LEGACY-1', 'Accepted by security', '2999-01-01');
    });

    // A repository that stayed on could be scanned again, and spend a test that these count.
    beforeEach(async () => {
      for (const { id, scanners } of await world.list('repositories(first: 1000)', 'id scanners { type }')) {
        if (scanners.some(({ type }) => type === 'SNYK')) await world.configure({ repositoryId: id, enabled: false });
      }
    });

    it('shares a finding with the built-in scanner, keeps its ignores, and reports its tests and never its token', async () => {
      const settings = { scanners: [{ type: 'BUILTIN' }, { type: 'SNYK', kinds: ['DEPENDENCY'] }] };
      const pullRequest = await world.pullRequest({
        settings,
        only: await world.user.files(['merge', 'parser', 'legacy']),
      });
      const { length } = world.snyk.tests;
      const run = await pullRequest.run();
      expect(run.findings.filter(({ scanners }) => scanners.includes('Snyk'))).toMatchObject([
        { rule: 'GHSA-merge', scanners: ['Built-in', 'Snyk'], outcome: 'FIXED' },
        { outcome: 'IGNORED', reason: expect.stringContaining('Accepted by security') },
      ]);
      expect(world.snyk.tests.length - length).toBe(2);
      expect(run.comment).toMatch(/2 (Snyk )?tests/);
      expect(JSON.stringify([run, world.spans])).not.toContain(world.snyk.token);
    });

    it('leaves an entered advisory to Suture where it alone scans, at no cost in tests', async () => {
      const settings = { scanners: [{ type: 'SNYK', kinds: ['DEPENDENCY'] }] };
      const { id, forge } = await world.repository(await world.user.files(['merge', 'parser']), { enabled: false });
      await world.configure({ repositoryId: id, enabled: true, ...settings });
      const expectFindings = (...expected) =>
        eventually(async () => {
          const filter = `{ repositoryId: "${id}", status: ANY }`;
          const findings = await world.list(`findings(filter: ${filter})`, 'rule status scanners');
          expect(findings.toSorted((a, b) => b.rule.localeCompare(a.rule))).toEqual(expected);
        });
      const snyks = { rule: 'SNYK-JS-MERGE-1', status: 'OPEN', scanners: ['Snyk'] };
      const entered = { rule: 'ACME-SNYK', status: 'OPEN', scanners: ['Entered advisories'] };
      await expectFindings(snyks);

      const { length } = world.snyk.tests;
      const fields = ['--id', entered.rule, '--title', 'Leaks', '--severity', 'high', '--ecosystem', 'npm'];
      const added = await world.cli('advisories', 'add', ...fields, '--package', 'parser', '--fixed', '1.0.1');
      try {
        expect(added.code).toBe(0);
        await expectFindings(snyks, entered);
        expect(world.snyk.tests).toHaveLength(length);

        await forge.pushTo('main', await world.user.files(['parser']));
        await expectFindings({ ...snyks, status: 'CLOSED' }, entered);
      } finally {
        await world.cli('advisories', 'withdraw', entered.rule);
      }
      await expectFindings({ ...snyks, status: 'CLOSED' }, { ...entered, status: 'CLOSED' });
    });

    it("looks once at all the fixes of other scanners' findings", async () => {
      const settings = { scanners: [{ type: 'BUILTIN' }, { type: 'SNYK', kinds: ['CODE'] }] };
      const insecure = "require('https').get({ host: 'example.com', rejectUnauthorized: false });\n";
      const only = Object.fromEntries(['a.js', 'b.js', 'c.js', 'd.js'].map((file) => [file, insecure]));
      const [pullRequest, { length }] = [await world.pullRequest({ settings, only }), world.snyk.tests];
      expect([(await pullRequest.run()).fixedCount, world.snyk.tests.slice(length)]).toEqual([4, ['code', 'code']]);
    });

    it('has a new base image moved to the one that clears it, and an old one left alone', async () => {
      const vulnerabilities = [{ id: 'SNYK-DEBIAN-ZLIB-1', name: 'zlib', version: '1.0', fixedIn: '1.1' }];
      world.snyk.addImage({ image: 'node:18.1.0', vulnerabilities, minorUpgrade: 'node:18.20.0' });
      world.snyk.addImage({ image: 'node:18.20.0', vulnerabilities: [] });
      const pullRequest = await world.pullRequest({
        settings: { scanners: [{ type: 'SNYK', kinds: ['CONTAINER'] }] },
        base: { 'old/Dockerfile': 'FROM node:18.1.0\n' },
        only: { 'old/Dockerfile': 'FROM node:18.1.0\nUSER node\n', Dockerfile: '# app\r\nFROM node:18.1.0\r\n' },
      });
      expect(outcomesOf(await pullRequest.run())).toEqual(['Dockerfile:2 FIXED']);
      expect(pullRequest.read('Dockerfile')).toBe('# app\r\nFROM node:18.20.0\r\n');
    });
  });

  describe('a program that writes SARIF', () => {
    const using = (name, ...command) => ({ scanners: [{ type: 'SARIF', name, command }] });

    (trivy ? it : it.skip)('reports what Trivy finds on changed lines', async () => {
      const settings = using(
        'Trivy',
        trivy,
        'config',
        '--skip-check-update',
        '--skip-version-check',
        '--disable-telemetry',
        '--format=sarif',
        '--output={output}',
        '.',
      );
      const only = { Dockerfile: 'FROM node:18.1.0\nHEALTHCHECK NONE\n#trivy:ignore:*\nUSER root\n' };
      const run = await (await world.pullRequest({ settings, only })).run();
      expect(run.findings).toContainEqual(
        expect.objectContaining({ kind: 'INFRASTRUCTURE', scanners: ['Trivy'], line: 4 }),
      );
    });

    it.each([
      ['crashes', ['sh', '-c', 'exit 3']],
      ['is missing', ['no-such-scanner']],
    ])('is never clean when it %s', async (_case, command) => {
      const pullRequest = await world.pullRequest({
        settings: using('Lint', ...command),
        only: { 'app.js': 'a();\n' },
      });
      expect((await pullRequest.run()).comment).toContain('The Lint scan did not complete');
      expect(pullRequest.checks()[0].conclusion).toBe('failure');
    });

    it('verifies no fix on a rescan that does not complete', async () => {
      const region = { startLine: 1, startColumn: 1, endLine: 1, endColumn: 5 };
      const artifactLocation = { uri: 'app.js' };
      const fixes = [
        {
          artifactChanges: [
            { artifactLocation, replacements: [{ deletedRegion: region, insertedContent: { text: 'strong' } }] },
          ],
        },
      ];
      const results = [
        {
          ruleId: 'weak',
          message: { text: 'Weak.' },
          locations: [{ physicalLocation: { artifactLocation, region } }],
          fixes,
        },
      ];
      const log = JSON.stringify({ version: '2.1.0', runs: [{ tool: { driver: { name: 'Lint' } }, results }] });
      const program = join(world.user.folder().dir, 'lint');
      writeFileSync(program, `#!/bin/sh\ngrep -q weak app.js && echo '${log}'\n`, { mode: 0o755 });
      const pullRequest = await world.pullRequest({
        settings: using('Lint', program),
        only: { 'app.js': 'weak();\n' },
      });
      expect((await pullRequest.run()).comment).toMatch(/Could not fix.*The rescan did not complete/s);
      expect([pullRequest.fixCommits(), pullRequest.checks()[0].conclusion]).toEqual([[], 'failure']);
    });
  });
}
