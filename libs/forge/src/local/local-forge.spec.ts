import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GitRepository } from '#testing';
import { GitStore } from '#workspace';
import { forgeContract } from '../forge.contract.js';
import { localForge } from './local-forge.js';

const forge = localForge();
const root = mkdtempSync(join(tmpdir(), 'suture-local-'));
const create = (name, files?) => GitRepository.create(files, join(root, name));
afterAll(() => rmSync(root, { recursive: true }));

forgeContract((files) => ({ forge, address: create('contract', files).dir, missing: join(root, 'missing') }));

it('claims paths and git URLs, but no shorthand of a forge and no helper protocol', () => {
  const own = [
    '.',
    'a/b',
    './a:b',
    'file:///a',
    'https://example.com/a',
    'ssh://git@example.com/a',
    'git@example.com:a',
  ];
  expect([...own, 'github:a/b', 'gitea:a/b', 'ext::true'].filter((address) => forge.claims(address))).toEqual(own);
});

it('takes the checked-out branch, and the root for a subfolder or a file URL', async () => {
  const git = create('my project', { 'app/a': '' });
  git.git('switch', '--create', 'topic/x');
  for (const address of [join(git.dir, 'app'), encodeURI(`file://${git.dir}`)]) {
    expect(await forge.inspect(address)).toMatchObject({ key: git.dir, name: 'my project', defaultBranch: 'topic/x' });
  }
});

it('refuses a relative path, a plain folder, an empty repository and a detached HEAD', async () => {
  await expect(forge.inspect('.')).rejects.toMatchObject({ code: 'BAD_ADDRESS' });
  await expect(forge.inspect(root)).rejects.toThrow('git init');
  const git = create('empty');
  await expect(forge.inspect(git.dir)).rejects.toThrow('Make a commit');
  git.commit();
  git.git('switch', '--detach');
  await expect(forge.inspect(git.dir)).rejects.toThrow('switch to a branch');
});

it.each([
  'https://user:s3cret@example.invalid/a.git',
  'https://s3cret@example.invalid/a.git',
  'https://example.invalid/a.git?token=s3cret',
  'ssh://git:s3cret@example.invalid/a.git',
  'git:s3cret@example.invalid:a.git',
])('refuses %s without repeating the secret', async (address) => {
  const { message } = await forge.inspect(address).catch((error) => error);
  expect(message).toContain('credential helper');
  expect(message).not.toContain('s3cret');
});

it('merges into no branch that is checked out, and tells how a person merged', async () => {
  const git = create('merging', { a: 'a' });
  const access = forge.open(git.dir);
  const mirror = new GitStore(join(root, 'mirror'));
  const propose = (branch) => {
    git.git('switch', '--create', branch);
    const head = git.commit({ [branch]: 'fixed' });
    git.git('switch', 'main');
    return { number: 0, branch, base: 'main', head };
  };
  const forward = propose('forward');
  expect(await access.merge(mirror, forward)).toEqual({
    outcome: 'protected',
    reason: expect.stringContaining('checked out'),
  });
  git.git('merge', 'forward');
  const joined = propose('joined');
  git.git('merge', '--no-ff', '--no-edit', 'joined');
  const commit = git.git('rev-parse', 'main');
  git.commit({ later: 'later' });
  git.git('branch', '--delete', 'joined');

  expect((await access.merge(mirror, forward)).merge).toEqual({ commit: forward.head, by: '', bySuture: false });
  expect(await access.merge(mirror, joined)).toMatchObject({
    outcome: 'already-merged',
    merge: { commit, bySuture: false },
  });
});
