import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openAdvisories } from '#advisories';
import { changeTo, DEFAULT_SETTINGS, digestOf, EMPTY_FIX, getJson, nextStep, putJson } from '#domain';
import { create, Goal, RunRequestSchema } from '#events';
import { GitRepository, osvRecord, startNpmRegistry, writeOsvExport } from '#testing';
import { GitStore } from '#workspace';
import { answerProposed, answerScan, concludeRun } from './index.js';
import { memoryBlobs } from './memory-blobs.js';

const LOCKFILE = 'package-lock.json';
const UNSAFE = "const https = require('https');\nmodule.exports = new https.Agent({ rejectUnauthorized: false });\n";
const BRIEF = { method: 'upgrade', report: null, files: [LOCKFILE], testFile: null, allowances: [] };

const dir = mkdtempSync(join(tmpdir(), 'suture-proposed-'));
const source = writeOsvExport(join(dir, 'osv'), [
  osvRecord({ id: 'GHSA-first', name: 'merge', fixed: '1.0.1' }),
  osvRecord({ id: 'GHSA-second', name: 'merge', fixed: '1.0.2' }),
  osvRecord({ id: 'GHSA-new', name: 'merge', versions: ['1.0.3'] }),
]);
let registry, versions, git, base;

beforeAll(async () => {
  registry = await startNpmRegistry([0, 1, 2, 3].map((patch) => ({ name: 'merge', version: `1.0.${patch}` })));
  ({ versions } = await (await fetch(`${registry.url}merge`)).json());
});
beforeEach(() => {
  git = GitRepository.create({ ...projectAt('1.0.0'), 'agent.js': UNSAFE }, mkdtempSync(join(dir, 'git-')));
  base = git.head();
});
afterAll(async () => {
  await registry.close();
  rmSync(dir, { recursive: true });
});

function projectAt(version, fields) {
  const manifest = { name: 'app', dependencies: version ? { merge: '^1.0.0' } : {} };
  const { tarball: resolved, integrity } = versions[version]?.dist ?? {};
  const packages = {
    '': manifest,
    ...(version && { 'node_modules/merge': { version, resolved, integrity, ...fields } }),
  };
  const lockfile = JSON.stringify({ name: 'app', lockfileVersion: 3, packages }, null, 2);
  return { 'package.json': JSON.stringify(manifest), [LOCKFILE]: lockfile };
}

/** Commits `files` on a branch and `onTarget` on main, and verifies the branch from a checkout with no history. */
async function verify(files, { onTarget, isOwn } = {}) {
  git.git('checkout', '--quiet', '-B', 'bump', base);
  const headCommit = git.commit(files);
  git.git('checkout', '--quiet', '-B', 'main', base);
  const commit = onTarget ? git.commit(onTarget) : base;
  const checkout = new GitStore(mkdtempSync(join(dir, 'checkout-')));
  git.git('config', 'uploadpack.allowAnySHA1InWant', 'true');
  await checkout.ensure(async () => ({ url: git.dir }), [base, commit, headCommit], { shallow: true });

  const blobs = memoryBlobs();
  const request = create(RunRequestSchema, {
    runId: 'run',
    repositoryId: 'repository',
    goal: Goal.VERIFY,
    branch: 'main',
    commit,
    scanners: DEFAULT_SETTINGS.scanners,
    wantedChecks: ['regression', 'guard'],
    proposed: { headCommit, mergeBaseCommit: base },
  });
  const contextAt = (at) => ({
    request,
    blobs,
    checkout,
    tree: checkout.tree(at),
    policy: checkout.tree(at),
    history: async () => new GitStore(join(git.dir, '.git')).history(at),
    signal: new AbortController().signal,
    advisories: openAdvisories({ source, cacheDir: dir }),
    registries: { env: { HOME: dir, npm_config_registry: registry.url }, cacheDir: dir },
  });
  if (isOwn) {
    const { findings } = await getJson(blobs, (await answerScan(contextAt(base))).reportBlob);
    const claims = findings.filter(({ kind }) => kind === 'dependency').map(({ id }) => id);
    request.proposed.fixBlob = await putJson(blobs, { ...EMPTY_FIX, claims });
    request.briefBlob = await putJson(blobs, BRIEF);
  }
  const progress = { request, answers: {} };
  for (let step; (step = nextStep(progress).due[0]);) {
    const context = contextAt(commit);
    progress.answers[step.stepId] = await ('reportBlob' in step ? answerProposed(step, context) : answerScan(context));
  }
  const { findings, verification } = await concludeRun(progress, blobs);
  return {
    ...verification,
    verified: nextStep(progress).final.verified,
    cleared: findings.filter(({ id }) => verification.cleared.includes(id)).map(({ rule }) => rule),
    remaining: findings.filter(({ reason }) => reason).map(({ rule, reason }) => `${rule}: ${reason}`),
    introduced: verification.introduced.map(({ rule, file }) => `${rule} in ${file}`),
    ...Object.fromEntries(verification.checks.map(({ name, status, summary }) => [name, `${status}: ${summary}`])),
  };
}

const starting = (text) => expect.stringMatching(new RegExp(`^${text}`));

describe("a case's pull request", () => {
  const own = (files, onTarget) => verify(files, { onTarget, isOwn: true });

  it('passes as merged onto a target that has moved, under the digest of its build', async () => {
    const [old, fixed] = [projectAt('1.0.0')[LOCKFILE], projectAt('1.0.2')[LOCKFILE]];
    expect(await own(projectAt('1.0.2'), { [LOCKFILE]: old.replace('"app"', '"renamed"') })).toMatchObject({
      digest: digestOf({ repositoryId: 'repository', commit: base }, [changeTo(LOCKFILE, old, fixed)]),
      verified: true,
      cleared: ['GHSA-first', 'GHSA-second'],
      regression: starting('pass'),
      guard: starting('pass'),
    });
  });

  it('fails once a push has undone part of the fix', async () => {
    expect(await own(projectAt('1.0.1'))).toMatchObject({
      verified: false,
      cleared: ['GHSA-first'],
      rescan: starting('fail: The fix does not clear GHSA-second'),
      guard: starting('fail'),
    });
  });

  it('is held to its brief, and to changes that its digest shows', async () => {
    const plain = await own(projectAt('1.0.2'));
    const strayed = await own({ ...projectAt('1.0.2'), 'notes.txt': 'x' });
    const deleting = await own({ ...projectAt('1.0.2'), 'agent.js': null });
    expect(strayed).toMatchObject({ verified: false, scope: starting('fail: It changes notes.txt, which the brief') });
    expect(deleting).toMatchObject({ verified: false, cleared: [], scope: starting('fail: It deletes agent.js') });
    expect(new Set([plain, strayed, deleting].map(({ digest }) => digest)).size).toBe(3);
  });

  it.each([
    ['a mode', () => chmodSync(join(git.dir, 'agent.js'), 0o755)],
    ['bytes that are not text', () => writeFileSync(join(git.dir, 'agent.js'), Buffer.from([0xff, 0xfe]))],
  ])('may not change %s', async (_what, change) => {
    change();
    expect(await own(projectAt('1.0.2'))).toMatchObject({ verified: false, scope: starting('fail: .* agent.js') });
  });

  it('runs no check on a merge that conflicts', async () => {
    expect(await own(projectAt('1.0.2'), projectAt('1.0.1'))).toMatchObject({
      verified: false,
      cleared: [],
      scope: starting('fail: It conflicts with main'),
      rescan: starting('did-not-run'),
      guard: starting('did-not-run'),
    });
  });

  it('says so when the target has lost its findings', async () => {
    expect(await own(projectAt('1.0.2'), projectAt('1.0.2'))).toMatchObject({
      verified: false,
      scope: starting('fail'),
    });
  });
});

describe("anyone's pull request", () => {
  it('is told which findings it clears, and which follow it to the new version', async () => {
    expect(await verify(projectAt('1.0.1'))).toMatchObject({
      cleared: ['GHSA-first'],
      remaining: ['GHSA-second: A scan of the merge still finds it.'],
      upgrades: [{ name: 'merge', from: '1.0.0', to: '1.0.1' }],
      elsewhereCount: 1,
      lockfile: starting('pass'),
      regression: starting('pass'),
      guard: starting('pass'),
    });
  });

  it('fails for what it brings in, in a lockfile or in a new file', async () => {
    expect(await verify({ ...projectAt('1.0.3'), 'new.js': UNSAFE })).toMatchObject({
      verified: false,
      introduced: [`GHSA-new in ${LOCKFILE}`, expect.stringMatching(/ in new\.js$/)],
      rescan: starting('fail: The fix brings in'),
    });
  });

  it('clears nothing by changing a manifest alone', async () => {
    const manifest = JSON.stringify({ name: 'app', dependencies: { merge: '^1.0.2' } });
    expect(await verify({ 'package.json': manifest })).toMatchObject({
      cleared: [],
      remaining: [starting('GHSA-first'), starting('GHSA-second')],
      rescan: 'fail: It clears no finding.',
      regression: starting('did-not-run'),
    });
  });

  it.each([
    ['deleting', null, 'Its file is deleted'],
    ['breaking', '{', 'The rescan did not complete'],
  ])('clears nothing by %s the lockfile', async (_how, content, reason) => {
    expect(await verify({ [LOCKFILE]: content })).toMatchObject({
      verified: false,
      cleared: [],
      remaining: [starting(`GHSA-first: ${reason}`), starting(`GHSA-second: ${reason}`)],
    });
  });

  it('fails the lockfile check where the registry disagrees', async () => {
    const forged = projectAt('1.0.2', { integrity: versions['1.0.0'].dist.integrity });
    expect(await verify(forged)).toMatchObject({ verified: false, lockfile: starting('fail') });
  });

  it('may remove a dependency, and delete a file', async () => {
    expect(await verify({ ...projectAt(undefined), 'agent.js': null })).toMatchObject({
      verified: true,
      cleared: ['GHSA-first', 'GHSA-second'],
      remaining: [expect.stringContaining('Its file is deleted')],
    });
  });

  it('clears a finding in code by fixing it, and not by silencing the scanner', async () => {
    expect(await verify({ 'agent.js': UNSAFE.replace('false', 'true') })).toMatchObject({
      verified: true,
      cleared: [expect.any(String)],
      regression: starting('pass: The rule matches on the introducing commit'),
    });
    expect(await verify({ 'agent.js': UNSAFE.replace('});', '}); // nosemgrep') })).toMatchObject({
      cleared: [],
      scope: starting('fail: It silences a scanner'),
    });
  });
});
