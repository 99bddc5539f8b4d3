import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { memoryAdvisories } from '#advisories';
import { prepareSandbox, sandboxRunner } from '#sandbox';
import { startSnyk } from '#testing';
import { memoryTree } from '#workspace';
import { findProgram } from '../programs/find-program.js';
import { scanJob, scannerContract } from '../scanner.contract.js';
import { accessFor } from './access.js';
import { bucket, GO_PROJECT, npmProject, POD } from './fixtures/projects.js';
import { snyk } from './snyk.js';

const toolsDir = resolve('.suture/tools');
const whyNot = await prepareSandbox(toolsDir, console.warn);
if (whyNot && process.env.CI) throw new Error(whyNot);
if (whyNot) console.warn(`Skipping Snyk's tests. ${whyNot}`);
const describeSandboxed = whyNot ? describe.skip : describe;
const withGo = (await findProgram('go')) || process.env.CI ? it : it.skip;

const service = await startSnyk();
const { PATH } = process.env;
const scratch = mkdtempSync(join(tmpdir(), 'suture-snyk-test-'));
const means = { tools: { runner: sandboxRunner({ toolsDir }) }, snykCredentials: async () => service };
const scan = (files, more) => snyk(scanJob(files, { means, ...more }));
const changeFrom = (base, files) => ({
  files: new Set(Object.keys(files)),
  change: {
    base: memoryTree(base),
    files: new Map(Object.keys(files).map((file) => [file, file in base ? file : null])),
    deleted: [],
  },
});
const useCli = (binDir) => void (process.env.PATH = `${binDir}:${PATH}`);

const ZLIB = { id: 'SNYK-ALPINE-ZLIB-1', name: 'zlib', version: '1.2.11-r0', fixedIn: '1.2.12-r0', cve: 'CVE-2022-1' };
const ids = { cve: 'CVE-2025-1', ghsa: 'GHSA-aaaa-bbbb-cccc' };
service.addVulnerability({ id: 'SNYK-JS-A-1', name: 'a', range: '<1.0.1 || >=2.0.0 <2.0.5', fixedIn: '1.0.1', ...ids });
service.addVulnerability({ id: 'snyk:lic:npm:a:GPL-3.0', name: 'a', range: '*', licence: 'GPL-3.0' });
for (const name of ['b', 'c', 'd']) service.addVulnerability({ id: `SNYK-JS-${name}`, name, range: '*' });
service.addVulnerability({ id: 'SNYK-GOLANG-1', name: 'example.test/lib/sub', range: '<1.0.1', fixedIn: '1.0.1' });
service.addImage({
  image: 'node:18.0.0',
  vulnerabilities: [ZLIB],
  minorUpgrade: 'node:18.1.0',
  majorUpgrade: 'node:22',
});
service.addImage({ image: 'node:18.1.0' });
service.ignore('SNYK-JS-c', 'Ignored on the web', '2999-01-01T00:00:00.000Z');
service.ignore('SNYK-JS-d', 'For a while', '2020-01-01T00:00:00.000Z');
service.ignore('javascript/Sqli', 'The name is a constant');

useCli(service.binDir);
afterEach(() => {
  useCli(service.binDir);
  service.fail();
});
afterAll(async () => {
  rmSync(scratch, { recursive: true });
  await service.close();
});

describeSandboxed("Snyk's CLI", () => {
  scannerContract(snyk, () => ({
    job: { means },
    files: npmProject({ a: '1.0.0' }),
    fixed: npmProject({ a: '1.0.1' }),
    problem: { kind: 'dependency', rule: 'SNYK-JS-A-1', file: 'package-lock.json', line: 12 },
  }));

  describe('on a change for all four products', () => {
    const base = {
      ...npmProject({ a: '1.0.0' }, 'unchanged/'),
      'old.js': 'eval(old)\n',
      'old/Dockerfile': 'FROM node:16\n',
      'infra/variables.tf': 'variable "acl" {\n  default = "public-read"\n}\n',
      'web/.snyk': "version: v1.25.0\nignore:\n  SNYK-JS-b:\n    - '*':\n        reason: Not reached\n",
      '.snyk': 'version: v1.25.0\nexclude:\n  code:\n    - generated/**\n',
    };
    const changed = {
      ...npmProject({ a: '1.0.0', b: '1.0.0', c: '1.0.0', d: '1.0.0' }, 'web/'),
      'src/my app.js': '\uFEFF// Runs it\r\neval(input);\r\ndb.query("SELECT " + name);\r\n',
      'src/more.gitignore': '*.js\n',
      'generated/parser.js': 'eval(grammar)\n',
      Dockerfile: 'FROM golang:1.22 AS build\nFROM node:18.0.0\n',
      'worker.dockerfile': 'FROM node:18.0.0\n',
      'old/Dockerfile': 'FROM node:16\nUSER node\n',
      'infra/main.tf': bucket('logs', 'var.acl'),
      'broken/main.tf': 'resource {{\n',
      'pod.yaml': POD,
      'ci.yaml': 'jobs: {}\n',
      'requirements.txt': 'flask==1.0\n',
    };
    const files = { ...base, ...changed };
    let report;
    let tests;
    const found = (kind) => report.findings.filter((finding) => finding.kind === kind);
    beforeAll(async () => {
      const { length } = service.tests;
      report = await scan(files, changeFrom(base, changed));
      tests = service.tests.slice(length);
    });

    it('reports vulnerabilities with their other ids and their ignores, and no licence', () => {
      expect(found('dependency').map(({ rule, ignored }) => [rule, ignored])).toEqual([
        ['SNYK-JS-A-1', undefined],
        ['SNYK-JS-d', undefined],
        ['SNYK-JS-b', 'Not reached'],
        ['SNYK-JS-c', 'Ignored on the web'],
      ]);
      const [{ file, aliases, fixedIn, obstacle }] = found('dependency');
      expect([file, aliases, fixedIn, obstacle]).toEqual(['web/package-lock.json', [ids.cve, ids.ghsa], '1.0.1', null]);
    });

    it('tells the planner which versions to avoid', async () => {
      const index = await memoryAdvisories(report.records).open('npm');
      expect(['1.0.1', '2.0.4', '2.0.5'].map((version) => index.matches('a', version).length)).toEqual([0, 1, 0]);
    });

    it('reports code in the files that it is asked about', () => {
      expect(found('code')).toMatchObject([
        { file: 'src/my app.js', line: 2, cwes: ['CWE-94'], ignored: undefined },
        { file: 'src/my app.js', line: 3, cwes: ['CWE-89'], ignored: 'The name is a constant' },
      ]);
    });

    it('reports a new base image, with the upgrade that crosses no major version', () => {
      const alike = { rule: ZLIB.id, aliases: [ZLIB.cve], fixedIn: ZLIB.fixedIn, fixedImage: 'node:18.1.0' };
      expect(found('container')).toMatchObject([
        { ...alike, file: 'Dockerfile', line: 2 },
        { ...alike, file: 'worker.dockerfile', line: 1 },
      ]);
      expect(report.warnings).toEqual([{ file: 'Dockerfile', reason: expect.stringContaining('golang:1.22') }]);
    });

    it('reports infrastructure, with values from the rest of the module', () => {
      expect(found('infrastructure')).toMatchObject([
        { rule: 'SNYK-CC-TF-18', file: 'infra/main.tf', line: 3, guidance: 'Set `acl` to `private`' },
        { rule: 'SNYK-CC-K8S-1', file: 'pod.yaml', line: 9 },
      ]);
    });

    it('lists what it did not scan', () => {
      expect(report.notScanned.map(({ file, supported }) => [file, supported])).toEqual([
        ['requirements.txt', false],
        ['generated/parser.js', false],
        ['broken/main.tf', true],
      ]);
    });

    it('uses few tests, counts them as Snyk does, and sends no analytics', () => {
      expect(tests.toSorted()).toEqual(['code', 'container', 'iac', 'iac', 'iac', 'open-source']);
      expect(report.testsUsed).toBe(tests.length);
      expect(service.requests.join()).not.toContain('analytics');
    });

    it('tests only the image that a fix moved to', async () => {
      const fixed = { ...files, Dockerfile: 'FROM node:18.1.0\n', 'worker.dockerfile': '\nFROM node:18.0.0\n' };
      const asked = ['Dockerfile', 'old/Dockerfile', 'worker.dockerfile'];
      const again = await scan(fixed, { earlier: report, files: new Set(asked) });
      expect(again).toMatchObject({ testsUsed: 1, findings: [{ file: 'worker.dockerfile', line: 2 }] });
      expect(again.scanned.toSorted()).toEqual(asked);
    });
  });

  withGo('runs a build, and reports its modules (needs Go)', async () => {
    expect(await scan(GO_PROJECT, { files: new Set(['go.mod']) })).toMatchObject({
      findings: [{ file: 'go.mod', line: 5, package: { name: 'example.test/lib', version: '1.0.0' } }],
      scanned: ['go.mod'],
    });
  });

  it('does not call a lockfile clean when one of its workspaces failed', async () => {
    const manifest = (name, more) => JSON.stringify({ name, version: '1.0.0', ...more }, null, 2);
    const root = { name: 'app', workspaces: ['web'] };
    const packages = { '': root, web: { name: 'web' }, 'node_modules/web': { resolved: 'web', link: true } };
    const report = await scan({
      'package.json': manifest('app', root),
      'package-lock.json': manifest('app', { lockfileVersion: 3, packages }),
      'web/package.json': manifest('web', { dependencies: { a: '1.0.0' } }),
    });
    expect(report).toMatchObject({
      scanned: [],
      notScanned: [{ file: 'package-lock.json', reason: expect.stringContaining('no result for web/package.json') }],
    });
  });

  it('calls code clean, though the CLI writes no file for it', async () => {
    expect(await scan({ 'a.js': 'run();\n' })).toMatchObject({ findings: [], scanned: ['a.js'], notScanned: [] });
  });

  it("gives Snyk's reason when it refuses", async () => {
    const stale = { ...service, token: 'a-token-that-was-revoked' };
    const files = { ...npmProject({ a: '1.0.0' }), 'a.js': 'run();\n' };
    const report = await scan(files, { means: { ...means, snykCredentials: async () => stale } });
    const refused = { reason: expect.stringContaining('Invalid auth') };
    expect(report).toMatchObject({ scanned: [], notScanned: [refused, refused] });
  });
});

describeSandboxed('a program in place of the CLI', () => {
  const CLEAN = `echo '{"displayTargetFile":"package-lock.json","vulnerabilities":[]}' >../report`;
  const scanWith = (script, files = npmProject({ a: '1.0.0' }), more = {}) => {
    writeFileSync(join(scratch, 'snyk'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    useCli(scratch);
    return scan(files, more);
  };

  it('is believed when it completes', async () => {
    expect(await scanWith(CLEAN)).toMatchObject({ scanned: ['package-lock.json'], notScanned: [], testsUsed: 1 });
  });

  it.each([
    ...[2, 3, 69, 75].map((code) => [`${CLEAN}; exit ${code}`, `exit code ${code}`]),
    [`${CLEAN}; kill -9 $$`, 'exit code 137'],
    ['exit 0', 'no report'],
    ["echo '{\"vulnerabil' >../report", 'JSON'],
    [`echo ${service.token}; exit 2`, '***'],
    [`echo '{"error":"${service.token}"}' >../report`, '***'],
  ])('gives no clean result (%#)', async (script, words) => {
    const report = await scanWith(script);
    expect(report).toMatchObject({
      scanned: [],
      notScanned: [{ file: 'package-lock.json', supported: true, reason: expect.stringContaining(words) }],
    });
    expect(JSON.stringify(report)).not.toContain(service.token);
  });

  withGo("is shown neither the token nor the repository's settings for it (needs Go)", async () => {
    const files = { ...GO_PROJECT, '.snyk.env': 'SNYK_API=elsewhere', '.envrc': '', mvnw: '' };
    const script = `ls -A | xargs; env | tr a-z A-Z | grep -c ${service.token.toUpperCase()}; exit 2`;
    const { notScanned } = await scanWith(script, files, { files: new Set(['go.mod']) });
    expect(notScanned[0].reason).toMatch(/\. go\.mod main\.go vendor 0$/);
  });

  it('can use the account for nothing but tests', async () => {
    const { length } = service.requests;
    const requests = [
      ['GET', '/v1/cli-config/feature-flags/a'],
      ['GET', `/rest/orgs/${service.organisationId}/projects`],
      ['PUT', '/v1/monitor/npm'],
      ['POST', '/deeproxy/bundle'],
    ];
    const script = `for (const [method, path] of ${JSON.stringify(requests)}) await fetch(process.env.SNYK_API + path, { method })`;
    writeFileSync(join(scratch, 'snyk'), `#!/usr/bin/env node\n${script}\n`, { mode: 0o755 });
    useCli(scratch);
    await scan(npmProject({ a: '1.0.0' }));
    expect(service.requests.slice(length)).toEqual([requests[0].join(' ')]);
  });
});

it('says how to get a missing CLI, without asking for the token', async () => {
  process.env.PATH = '';
  await expect(scan({ 'a.js': 'eval(a)' }, { means: {} })).rejects.toThrow('npm install -g snyk');
});

it('needs neither CLI nor token for files that give Snyk nothing to test', async () => {
  process.env.PATH = '';
  const files = {
    'README.md': 'eval(a)',
    'empty.js': '\n',
    'large.js': 'a'.repeat(2 ** 20 + 1),
    'chart/templates/pod.yaml': `${POD}{{ end }}`,
    'a.dockerfile': 'FROM --platform=linux/amd64 docker-archive:image.tar',
    'b.dockerfile': 'ARG BASE\nFROM $BASE',
  };
  const report = await scan(files, { means: {} });
  expect(report).toMatchObject({ scanned: ['empty.js'], testsUsed: 0 });
  expect(Object.fromEntries(report.notScanned.map(({ file, supported }) => [file, supported]))).toEqual({
    'large.js': true,
    'chart/templates/pod.yaml': false,
    'a.dockerfile': true,
    'b.dockerfile': false,
  });
});

it("gives the token only to the hosts of Snyk's region, and opens no public host to a closed network", () => {
  const hostsOf = (product, apiUrl) => accessFor(product, { ...service, apiUrl }, []).hosts;
  const trusted = (product) => hostsOf(product, 'https://api.eu.snyk.io').filter(({ authorization }) => authorization);
  expect(trusted('code').map(({ url }) => url)).toEqual(['https://api.eu.snyk.io', 'https://deeproxy.eu.snyk.io']);
  expect(trusted('container')).toHaveLength(1);
  expect(hostsOf('container', service.apiUrl).map(({ url }) => url)).toEqual([service.apiUrl]);
});
