import { generateKeyPairSync, verify } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { Refusal } from '#domain';
import { GitRepository } from '#testing';
import { GitStore } from '#workspace';
import { checkReceipt } from './check-receipt.js';
import { newSigningKey, publicKeyOf } from './keys.js';
import { openReceipt, signReceipt } from './statement.js';

const signingKey = newSigningKey();
const publicKey = publicKeyOf(signingKey);
const repositories = [];
afterAll(() => repositories.forEach((repository) => repository.remove()));

const METHODS = {
  merge: (repository) => repository.git('merge', '--no-ff', '--message', 'Merge', 'fix'),
  squash(repository) {
    repository.git('merge', '--squash', 'fix');
    repository.commit();
  },
  rebase: (repository) => repository.git('cherry-pick', 'main..fix'),
};

/** A fix of two commits, merged after the branch had changed one of its files too. The clone never had its head. */
async function merged(method, meanwhile) {
  const origin = GitRepository.create({ 'app.js': 'a\nb\nc\nd\ne\n', 'old.js': 'x', 'run.sh': 'y' });
  repositories.push(origin);
  origin.git('checkout', '-b', 'fix');
  origin.commit({ 'app.js': 'fixed\nb\nc\nd\ne\n', 'old.js': null });
  const head = origin.commit({ 'test/naïve name.js': 'test' });
  origin.git('checkout', 'main');
  const checkedOn = origin.commit({ 'app.js': 'a\nb\nc\nd\nlater\n' });
  const mirror = new GitStore(join(origin.dir, '.git', 'mirror'));
  await mirror.ensure(async () => ({ url: origin.dir }), [head, checkedOn]);
  const files = await mirror.entriesOfMerge(checkedOn, head);
  if (meanwhile) origin.commit(meanwhile);
  METHODS[method](origin);
  const commit = origin.head();
  origin.git('branch', '-D', 'fix');
  origin.commit({ 'app.js': 'rewritten since' });
  const clone = new GitRepository(join(origin.dir, '.git', 'clone'));
  origin.git('clone', '--no-local', '.', clone.dir);
  const merge = {
    caseId: 'case',
    repository: { id: 'id', name: 'acme/shop' },
    branch: 'main',
    pullRequest: { number: 1, url: 'https://forge.example/acme/shop/pulls/1' },
    digest: `sha256:${'d'.repeat(64)}`,
    checks: [{ name: 'ci', status: 'pass', summary: 'Green.' }],
    decidedBy: 'member:owner',
    decidedAt: '2027-01-01T00:00:00.000Z',
    automatic: false,
    policyVersion: 3,
    recordedAt: '2027-01-01T00:01:00.000Z',
    head,
    checkedOn,
    files,
    commit,
  };
  return { clone, merge, receipt: signReceipt({ merge }, signingKey) };
}

const codeOf = (checking) => checking.then(() => 'accepted').catch(({ code }) => code);

it.each(Object.keys(METHODS))('verifies a %s, after its branch was deleted and later commits', async (method) => {
  const { clone, merge, receipt } = await merged(method);
  expect(merge.files.map(({ path }) => path)).toEqual(['app.js', 'old.js', 'test/naïve name.js']);
  expect(clone.git('rev-list', '--all').includes(merge.head)).toBe(method === 'merge');
  expect(await checkReceipt(receipt, publicKey, clone.dir)).toEqual({ merge, warnings: [] });
});

it('says what came between the check and the merge, and fails if that changed the fix', async () => {
  const beside = await merged('squash', { 'run.sh': 'z' });
  expect((await checkReceipt(beside.receipt, publicKey, beside.clone.dir)).warnings).toEqual([
    'main changed between the check and the merge, so the fix was not checked with "run.sh".',
  ]);
  const within = await merged('squash', { 'app.js': 'a\nb\nc\nd\nlast\n' });
  await expect(checkReceipt(within.receipt, publicKey, within.clone.dir)).rejects.toMatchObject({
    code: 'CONTENT_DIFFERS',
    message: expect.stringContaining('"app.js"'),
  });
});

describe('one receipt', () => {
  let made;
  beforeAll(async () => {
    made = await merged('merge');
  });

  it("is an in-toto statement, signed over DSSE's encoding", () => {
    const { payloadType, payload, signatures } = JSON.parse(made.receipt);
    const body = Buffer.from(payload, 'base64');
    const signed = Buffer.from(`DSSEv1 28 application/vnd.in-toto+json ${body.length} ${body.toString()}`);
    expect(payloadType).toBe('application/vnd.in-toto+json');
    expect(verify(null, signed, publicKey, Buffer.from(signatures[0].sig, 'base64'))).toBe(true);
    expect(JSON.parse(body)).toMatchObject({
      _type: 'https://in-toto.io/Statement/v1',
      subject: [{ digest: { gitCommit: made.merge.commit } }, { digest: { sha256: 'd'.repeat(64) } }],
    });
  });

  it('reads the same when it and its key were saved with other line endings and indentation', () => {
    const saved = JSON.stringify(JSON.parse(made.receipt), null, '\t').replaceAll('\n', '\r\n');
    expect(openReceipt(saved, publicKey.replaceAll('\n', '\r\n'))).toEqual({ merge: made.merge });
  });

  it('names what is wrong with it or with the key', async () => {
    const envelope = JSON.parse(made.receipt);
    const payload = btoa(atob(envelope.payload).replace('member:owner', 'member:other'));
    const rsa = generateKeyPairSync('rsa', { modulusLength: 512 }).publicKey.export({ type: 'spki', format: 'pem' });
    const check = (text, key = publicKey) => codeOf(checkReceipt(text, key, made.clone.dir));
    expect(await check(JSON.stringify({ ...envelope, payload }))).toBe('BAD_SIGNATURE');
    expect(await check(JSON.stringify({ ...envelope, signatures: [] }))).toBe('BAD_RECEIPT');
    expect(await check(JSON.stringify({ ...envelope, payloadType: 'text/plain' }))).toBe('BAD_RECEIPT');
    expect(await check('')).toBe('BAD_RECEIPT');
    expect(await check(signReceipt({ merge: made.merge }, newSigningKey()))).toBe('WRONG_KEY');
    expect([await check(made.receipt, 'no key'), await check(made.receipt, rsa)]).toEqual(['BAD_KEY', 'BAD_KEY']);
  });

  it('never says anything else after a character of it is changed', async () => {
    const edits = fc.tuple(fc.nat(made.receipt.length - 1), fc.string({ maxLength: 1 }));
    const outcomeOf = ([at, text]) => {
      try {
        return openReceipt(made.receipt.slice(0, at) + text + made.receipt.slice(at + 1), publicKey);
      } catch (error) {
        return error;
      }
    };
    const outcomes = (await fc.sample(edits, { seed: 9, numRuns: 500 })).map(outcomeOf);
    const accepted = outcomes.filter((outcome) => !(outcome instanceof Refusal));
    expect(accepted).toEqual(accepted.map(() => ({ merge: made.merge })));
    expect(accepted.length).toBeLessThan(100);
  });

  it('fails against a rewritten branch, another repository, and a folder that is none', async () => {
    const { clone, receipt, merge } = made;
    clone.git('remote', 'remove', 'origin');
    clone.git('reset', '--hard', merge.checkedOn);
    expect(await codeOf(checkReceipt(receipt, publicKey, clone.dir))).toBe('NOT_ON_BRANCH');
    const other = GitRepository.create({ 'app.js': 'other' });
    repositories.push(other);
    expect(await codeOf(checkReceipt(receipt, publicKey, other.dir))).toBe('UNKNOWN_COMMIT');
    rmSync(join(other.dir, '.git'), { recursive: true });
    expect(await codeOf(checkReceipt(receipt, publicKey, other.dir))).toBe('UNREADABLE_REPOSITORY');
  });
});

it("checks a rollback's receipt with no repository", async () => {
  const rollback = {
    windowId: 'window',
    caseId: '',
    environment: 'production',
    service: 'shop',
    revert: '',
    digest: 'shop:2',
    digestNow: 'shop:1',
    reason: 'Errors rose.',
    decidedBy: 'member:owner',
    decidedAt: '2027',
  };
  const receipt = signReceipt({ rollback }, signingKey);
  expect(await checkReceipt(receipt, publicKey, 'no-such-folder')).toEqual({ rollback, warnings: [] });
});
