import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openAdvisories } from '#advisories';
import {
  BlobLost,
  changeTo,
  DEFAULT_SETTINGS,
  digestOf,
  EMPTY_FIX,
  getJson,
  nextStep,
  putJson,
  verifies,
} from '#domain';
import { CheckStatus, create, Goal, RunRequestSchema } from '#events';
import { osvRecord, writeOsvExport } from '#testing';
import { memoryTree } from '#workspace';
import { answerAttempt, answerScan, answerVerdict, concludeRun, failingOnOutage } from './index.js';
import { memoryBlobs } from './memory-blobs.js';

const manifest = { dependencies: { merge: '^1.0.0' } };
const lockfile = { lockfileVersion: 3, packages: { '': manifest, 'node_modules/merge': { version: '1.0.0' } } };
const filesIn = (dir) => ({
  [`${dir}/package.json`]: JSON.stringify(manifest),
  [`${dir}/package-lock.json`]: JSON.stringify(lockfile),
});

const cacheDir = mkdtempSync(join(tmpdir(), 'suture-steps-'));
const source = writeOsvExport(join(cacheDir, 'osv'), [osvRecord({ id: 'GHSA-1', name: 'merge', fixed: '1.0.1' })]);
afterAll(() => rmSync(cacheDir, { recursive: true }));

async function scanned(fields, more) {
  const context = {
    request: create(RunRequestSchema, {
      goal: Goal.FIX,
      repositoryId: 'r',
      commit: 'c',
      maxAttempts: 2,
      scanners: DEFAULT_SETTINGS.scanners,
      ...fields,
    }),
    tree: memoryTree({ ...filesIn('a'), ...filesIn('b') }),
    policy: memoryTree({}),
    memories: { load: async () => [] },
    blobs: memoryBlobs(),
    signal: new AbortController().signal,
    advisories: openAdvisories({ source, cacheDir }),
    registries: { env: { HOME: cacheDir }, cacheDir },
    ...more,
  };
  const scan = await answerScan(context);
  return { context, scan, findings: (await getJson(context.blobs, scan.reportBlob)).findings };
}

it('narrows what is attempted to the findings asked for, and still reports the rest', async () => {
  const { scan, findings } = await scanned();
  expect(scan.targets).toEqual(['a/package-lock.json', 'b/package-lock.json']);
  const narrowed = await scanned({ findingIds: [findings[1].id] });
  expect(narrowed.scan).toMatchObject({ findingCount: 2, targets: ['b/package-lock.json'] });
});

it('hides nothing behind a base lockfile that cannot be read', async () => {
  const base = memoryTree({ ...filesIn('a'), ...filesIn('b'), 'b/package-lock.json': '{' });
  const files = new Map(['a/package.json', 'b/package-lock.json'].map((file) => [file, file]));
  expect((await scanned({}, { change: { base, files, deleted: [] } })).scan.targets).toEqual(['b/package-lock.json']);
});

it('declines, with the reason, when all that is left stayed uncleared', async () => {
  const { context, scan, findings } = await scanned();
  const fixBlob = await putJson(context.blobs, EMPTY_FIX);
  const refutation = await putJson(context.blobs, {
    fixBlob,
    uncleared: [findings[0]],
    introduced: [],
    culprits: [],
    problems: [],
  });
  const answer = await answerAttempt({ ...scan, target: findings[0].file, refutationBlobs: [refutation] }, context);
  expect(answer.$typeName).toBe('suture.fix.v1.FixDeclined');
  expect((await getJson(context.blobs, answer.fixBlob)).left).toMatchObject([{ findingId: findings[0].id }]);
});

it('reaches no verdict while the log fails to give the advisories, unless they are lost for good', async () => {
  const { context, scan, findings } = await scanned();
  const [{ file, id }, before] = [findings[0], JSON.stringify(lockfile)];
  const patch = [changeTo(file, before, before.replace('"1.0.0"', '"1.0.1"'))];
  const fixBlob = await putJson(context.blobs, { ...EMPTY_FIX, patch, claims: [id] });
  const rescanWith = async (error) => {
    const get = (hash) => (error && hash === scan.advisoriesBlob ? Promise.reject(error) : context.blobs.get(hash));
    const { checks } = await failingOnOutage({ ...context.blobs, get }, (blobs) =>
      answerVerdict({ ...scan, fixBlob }, { ...context, blobs }),
    );
    return checks.find(({ name }) => name === 'rescan').status;
  };
  await expect(rescanWith(new Error('timeout'))).rejects.toThrow('timeout');
  expect([await rescanWith(), await rescanWith(new BlobLost('Gone.'))]).toEqual([
    CheckStatus.PASS,
    CheckStatus.DID_NOT_RUN,
  ]);
});

it('works out the digest itself, and hands no stray patch to git', async () => {
  const { context, scan, findings } = await scanned();
  const patch = [{ path: '.git/config', beforeHash: null, content: '' }];
  const fixBlob = await putJson(context.blobs, { ...EMPTY_FIX, patch, claims: [findings[0].id] });
  const diff = () => Promise.reject(new Error('The patch was handed on.'));
  const verdict = await answerVerdict({ ...scan, fixBlob }, { ...context, diff });
  expect(verdict.digest).toBe(digestOf(context.request, patch));
  expect(verifies(verdict, verdict.digest, [])).toBe(false);
});

it('concludes a run that ended early with what it has', async () => {
  const { context, scan } = await scanned();
  const progress = { request: context.request, answers: {} };
  expect(await concludeRun(progress, context.blobs)).toBeUndefined();
  progress.answers[nextStep(progress).due[0].stepId] = scan;
  expect(await concludeRun(progress, context.blobs)).toMatchObject({
    findings: [{ outcome: 'fixable' }, { outcome: 'fixable' }],
    fix: null,
  });
});
