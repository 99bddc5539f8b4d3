import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sha256 } from '#domain';
import { GitRepository } from '#testing';
import { MAX_BLOB_BYTES } from './blob-reader.js';
import { GitStore } from './git-store.js';
import { branchHead } from './remote.js';
import { PatchConflict } from './tree.js';

const TEXT = '\uFEFFé\r\nno final newline';
const patch = [
  { path: 'run.sh', beforeHash: sha256('old\n'), content: TEXT },
  { path: 'new dir/-é,".txt', beforeHash: null, content: 'new\n' },
];

let root, origin, base, store, remote, servers;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'suture-store-'));
  origin = GitRepository.create({ 'run.sh': 'old\n', 'dir/a.txt': TEXT, empty: '' }, join(root, 'origin'));
  chmodSync(join(origin.dir, 'run.sh'), 0o755);
  symlinkSync('dir', join(origin.dir, 'link'));
  base = origin.commit();
  store = new GitStore(join(root, 'store'));
  remote = { url: origin.dir };
  servers = [];
});
afterEach(() => {
  for (const server of servers) server.close().closeAllConnections();
  rmSync(root, { recursive: true });
});

const from = (source) => async () => source;
const offline = () => Promise.reject(new Error('The remote was asked for.'));
const author = { name: 'Suture', email: 'suture@example.com' };
const land = (changes = {}) =>
  store.land({
    remote,
    branch: 'fix',
    baseCommit: base,
    patch,
    message: 'Fix',
    marker: 'Fix',
    author,
    expect: 'absent',
    ...changes,
  });

async function listen(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  servers.push(server);
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}/r`;
}
const serve = (request, response) => void store.serve(request, response, request.url.slice(3).split('?')[0]);

function commitOn(branch, files) {
  origin.git('switch', branch);
  const commit = origin.commit(files);
  origin.git('switch', 'main');
  return commit;
}

describe('reading', () => {
  it('lists regular files and reads them exactly', async () => {
    await store.ensure(from(remote), [base]);
    const tree = store.tree(base);
    expect(await tree.paths()).toEqual(['dir/a.txt', 'empty', 'run.sh']);
    const read = await Promise.all(['dir/a.txt', 'empty', 'link', 'link/a.txt', 'dir'].map((path) => tree.read(path)));
    expect(read).toEqual([TEXT, '', undefined, undefined, undefined]);
  });

  it('refuses a file past the size limit, and still reads a large one', async () => {
    writeFileSync(join(origin.dir, 'huge'), Buffer.alloc(MAX_BLOB_BYTES + 1));
    const commit = origin.commit({ large: 'é\n'.repeat(500_000) });
    const tree = new GitStore(join(origin.dir, '.git')).tree(commit);
    await expect(tree.read('huge')).rejects.toThrow(/huge has \d+ bytes/);
    expect(sha256(await tree.read('large'))).toBe(sha256('é\n'.repeat(500_000)));
  });

  it('writes a diff that git applies', async () => {
    await store.ensure(from(remote), [base]);
    writeFileSync(join(root, 'fix.diff'), await store.diff(base, patch));
    origin.git('apply', join(root, 'fix.diff'));
    for (const { path, content } of patch) expect(readFileSync(join(origin.dir, path), 'utf8')).toBe(content);
  });

  it('shows no entry of a lockfile as replaced when many are added around it', async () => {
    const named = (prefix) => Array.from({ length: 50 }, (_name, at) => `${prefix}-${at}`);
    const entryOf = (name) => [name, { integrity: name, dependencies: { tslib: '^2' }, engines: { node: '>=14' } }];
    const lockfile = (...prefixes) => JSON.stringify(Object.fromEntries(prefixes.flatMap(named).map(entryOf)), null, 2);
    const commit = origin.commit({ 'lock.json': lockfile('b', 'd') });
    await store.ensure(from(remote), [commit]);
    const change = { path: 'lock.json', beforeHash: sha256(lockfile('b', 'd')), content: lockfile('a', 'b', 'c', 'd') };
    expect((await store.diff(commit, [change])).match(/^-.*/gm)).toEqual(['--- a/lock.json']);
  });
});

describe('ensure', () => {
  it('needs no remote for what it has, ancestors included, even after gc', async () => {
    await store.ensure(from(remote), [base]);
    new GitRepository(join(root, 'store')).git('gc', '--prune=now');
    await store.ensure(offline, [base, origin.head('HEAD^')]);
    expect(await store.tree(base).read('run.sh')).toBe('old\n');
  });

  it('is shared by stores that fetch at once, whatever locks were left behind', async () => {
    const commits = ['0', '1', '2', '3', '4', '5'].map((n) => origin.commit({ n }));
    const bare = new GitRepository(join(root, 'store'));
    bare.write({ 'shallow.lock': '', 'config.lock': '', 'packed-refs.lock': '', 'HEAD.lock': '' });
    await Promise.all(
      commits.map((commit, n) => new GitStore(bare.dir).ensure(from(remote), [commit], { shallow: n % 3 > 0 })),
    );
    expect((await Promise.all(commits.map((commit) => store.tree(commit).read('n')))).join('')).toBe('012345');
    expect(() => bare.git('fsck', '--connectivity-only')).not.toThrow();
  });

  it('refuses an unknown commit, a name that is no id, and a helper protocol', async () => {
    await expect(store.ensure(from(remote), ['1'.repeat(40)])).rejects.toMatchObject({ code: 'UNKNOWN_COMMIT' });
    await expect(store.ensure(from(remote), ['--all'])).rejects.toMatchObject({ code: 'BAD_COMMIT' });
    await expect(store.ensure(from({ url: 'ext::true' }), [base])).rejects.toThrow("transport 'ext' not allowed");
  });

  it('stops when it is cancelled', async () => {
    const cancel = new AbortController();
    const url = await listen(() => cancel.abort(new Error('Cancelled.')));
    await expect(store.ensure(from({ url }), [base], { signal: cancel.signal })).rejects.toThrow('Cancelled.');
  });
});

describe('serve', () => {
  it.each([false, true])('lets another store fetch shallowly (the mirror is shallow: %s)', async (shallow) => {
    const head = origin.commit({ b: 'b' });
    await store.ensure(from(remote), [head, base], { shallow });
    const seen = new Set();
    const url = await listen((request, response) => {
      seen.add(request.headers.authorization);
      serve(request, response);
    });
    const worker = new GitStore(join(root, 'worker'));
    await worker.ensure(from({ url, authorization: 'Bearer secret' }), [head], { shallow: true });
    await expect(worker.tree(base).paths()).rejects.toThrow('ls-tree');
    await worker.ensure(from({ url, authorization: 'Bearer secret' }), [base], { shallow: true });
    expect([await worker.tree(head).read('b'), await worker.tree(base).read('run.sh')]).toEqual(['b', 'old\n']);
    expect([...seen]).toEqual(['Bearer secret']);
  });

  it('reaches a mirror of its own directly, and any other server through the proxy', async () => {
    await store.ensure(from(remote), [base]);
    const url = await listen(serve);
    const proxy = await listen((_request, response) => response.writeHead(502).end());
    const before = { ...process.env };
    Object.assign(process.env, { http_proxy: new URL(proxy).origin, no_proxy: 'none', NO_PROXY: 'none' });
    const fetched = (more) => new GitStore(join(root, 'worker')).ensure(from({ url, ...more }), [base]);
    try {
      await expect(fetched()).rejects.toThrow('502');
      await fetched({ isInternal: true });
    } finally {
      process.env = before;
    }
  });

  it("signs in with the host user's credential helper, but never in place of a token", async () => {
    await store.ensure(from(remote), [base]);
    const url = await listen((request, response) => {
      if (request.headers.authorization === `Basic ${btoa('user:secret')}`) serve(request, response);
      else response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    });
    writeFileSync(
      join(root, 'config'),
      '[credential]\nhelper = "!printf \'username=user\\\\npassword=secret\\\\n\'; :"',
    );
    process.env.GIT_CONFIG_GLOBAL = join(root, 'config');
    try {
      await new GitStore(join(root, 'worker')).ensure(from({ url }), [base]);
      const error = await branchHead({ url, authorization: 'Bearer expired' }, 'main').catch((thrown) => thrown);
      expect(error.message).toContain('could not read Username');
      expect(error.message).not.toContain('expired');
    } finally {
      delete process.env.GIT_CONFIG_GLOBAL;
    }
  });

  it('takes no push', async () => {
    await store.ensure(from(remote), [base]);
    await expect(land({ remote: { url: await listen(serve) } })).rejects.toMatchObject({ code: 'NO_ACCESS' });
  });
});

describe('land', () => {
  it('makes one commit with exact bytes and modes, whatever the attributes say', async () => {
    base = origin.commit({ '.gitattributes': '*.sh text eol=lf' });
    const { commit } = await land();
    expect(await branchHead(remote, 'fix')).toBe(commit);
    expect(origin.git('log', '-1', '--format=%P %an %s', 'fix')).toBe(`${base} Suture Fix`);
    expect(origin.git('ls-tree', 'fix', 'run.sh')).toMatch(/^100755/);
    for (const { path, content } of patch) expect(origin.read('fix', path)).toBe(content);
  });

  it.each(['absent', 'base'])('finds its earlier commit under later ones (expecting %s)', async (expected) => {
    if (expected === 'base') origin.git('branch', 'fix');
    const first = await land({ expect: expected });
    expect(await land({ expect: expected, message: 'Fix again' })).toEqual(first);
    expect(await land({ expect: expected, message: 'By another', marker: 'another' })).toEqual({ moved: true });
    const later = commitOn('fix', { later: '' });
    store = new GitStore(join(root, 'another'));
    await store.ensure(from(remote), [base, later], { shallow: true });
    expect(await land({ expect: expected, message: 'Fix again' })).toEqual(first);
    expect(await land({ expect: expected, message: 'By another', marker: 'another' })).toEqual({ moved: true });
    expect(origin.head('fix')).toBe(later);
  });

  it('pushes nothing to a branch that is gone, already there, ahead or rewound', async () => {
    expect(await land({ expect: 'base' })).toEqual({ moved: true });
    origin.git('branch', 'fix');
    expect(await land()).toEqual({ moved: true });
    commitOn('fix', { other: '' });
    expect(await land({ expect: 'base' })).toEqual({ moved: true });
    origin.git('branch', '--force', 'fix', 'main^');
    expect(await land({ expect: 'base' })).toEqual({ moved: true });
    expect(origin.head('fix')).toBe(origin.head('main^'));
  });

  it('gives racing tries the same commit', async () => {
    const landed = await Promise.all(['Fix a', 'Fix b', 'Fix c'].map((message) => land({ message })));
    expect(landed).toEqual(Array(3).fill({ commit: origin.head('fix') }));
  });

  it.each(['../x', '/x', 'a//b', '', '.git/config', 'a/.GIT/x', 'git~1/x', 'link', 'link/x', 'dir', 'a\0b'])(
    'refuses the path %j',
    async (path) => {
      const landed = land({ patch: [{ path, beforeHash: null, content: '' }] });
      await expect(landed).rejects.toMatchObject({ code: 'UNSAFE_PATH' });
      expect(origin.branches()).toEqual(['main']);
    },
  );

  it('refuses a patch made from other content, and an impossible branch', async () => {
    await expect(land({ patch: [{ ...patch[0], beforeHash: sha256('other') }] })).rejects.toThrow(PatchConflict);
    await expect(land({ branch: 'a:b' })).rejects.toMatchObject({ code: 'BAD_BRANCH' });
    await expect(land({ branch: 'main/x' })).rejects.toMatchObject({ code: 'PUSH_REJECTED' });
  });

  it("runs no hook of a local repository, and leaves the user's checkout alone", async () => {
    for (const hook of ['pre-receive', 'update', 'post-receive', 'reference-transaction']) {
      origin.write({ [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch ${root}/ran\n` });
      chmodSync(join(origin.dir, '.git/hooks', hook), 0o755);
    }
    origin.git('config', 'receive.denyCurrentBranch', 'updateInstead');
    await land();
    await expect(land({ branch: 'main', expect: 'base' })).rejects.toThrow('branch is currently checked out');
    expect(existsSync(join(root, 'ran'))).toBe(false);
    expect([origin.head(), origin.git('status', '--porcelain')]).toEqual([base, '']);
  });

  it('works with a shallow clone', async () => {
    origin.git('clone', '--depth=1', `file://${origin.dir}`, '../shallow');
    const clone = new GitRepository(join(root, 'shallow'));
    remote = { url: clone.dir };
    expect(await land()).toEqual({ commit: clone.head('fix') });
    expect(await land({ message: 'Again' })).toEqual({ commit: clone.head('fix') });
  });
});

it('knows which commits build on which, and which cannot be merged', async () => {
  const commitOn = (start, files) => (origin.git('switch', '--quiet', '--detach', start), origin.commit(files));
  const [one, other, elsewhere] = [{ 'run.sh': 'one\n' }, { 'run.sh': 'other\n' }, { b: 'b' }].map((files) =>
    commitOn(base, files),
  );
  const unrelated = origin.git('commit-tree', '-m', 'Anew', `${base}^{tree}`);
  await store.ensure(from(remote), [one, other, elsewhere, unrelated]);
  const conflicts = [other, elsewhere, base, one, unrelated].map((head) => store.conflicts(one, head));
  expect(await Promise.all(conflicts)).toEqual([true, false, false, false, true]);
  const ancestors = [base, one, other, unrelated].map((commit) => store.isAncestor(commit, one));
  expect(await Promise.all(ancestors)).toEqual([true, true, false, false]);
  await expect(store.conflicts(one, 'a'.repeat(40))).rejects.toThrow('merge-tree');
});
