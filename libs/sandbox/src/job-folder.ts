import { isUtf8 } from 'node:buffer';
import { execFile } from 'node:child_process';
import { lstat, mkdir, mkdtemp, opendir, readFile, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, join, posix, resolve } from 'node:path';
import { promisify } from 'node:util';
import { LimitExceeded, type Limits } from './limits.js';
import type { Job, RawFile } from './runner.js';

/** Matches the other spellings that a file system may take for these names, too. */
const NEVER_RETURNED = /^(\.git|git~1|node_modules)[. ]*$/i;

export interface JobFolder {
  tree: string;
  cwd: string;
  home: string;
  tmp: string;
  /** The proxy's socket and certificate, which the command may read but not replace. */
  link: string;
}

export async function withJobFolder<T>(job: Job, use: (folder: JobFolder) => Promise<T>): Promise<T> {
  const root = await realpath(await mkdtemp(join(tmpdir(), 'suture-job-')));
  try {
    const tree = join(root, 'tree');
    const folder = {
      tree,
      cwd: inside(tree, job.cwd ?? ''),
      home: resolve(job.cacheDir ?? join(root, 'home')),
      tmp: join(root, 'tmp'),
      link: join(root, 'link'),
    };
    const files = [...job.files].map(([path, content]) => ({ ...raw(content), path: inside(tree, path) }));
    for (const dir of new Set([...Object.values(folder), ...files.map(({ path }) => dirname(path))])) {
      await mkdir(dir, { recursive: true });
    }
    for (const { path, kind, bytes } of files) {
      // Every folder is there already and nothing is replaced, so no write goes through a link.
      if (kind === 'link') await symlink(bytes, path);
      else await writeFile(path, bytes, { flag: 'wx', mode: kind === 'executable' ? 0o777 : 0o666 });
    }
    return await use(folder);
  } finally {
    await removeFolder(root);
  }
}

function raw(content: string | RawFile): RawFile {
  return typeof content === 'string' ? { kind: 'file', bytes: Buffer.from(content) } : content;
}

function inside(tree: string, path: string): string {
  if (isAbsolute(path) || path.split('/').includes('..')) {
    throw new Error(`${JSON.stringify(path)} is not a path inside the job's tree.`);
  }
  return join(tree, path);
}

export async function removeFolder(root: string): Promise<void> {
  try {
    await rm(root, { recursive: true, force: true });
  } catch {
    // Go leaves its module cache read-only, and a path can be longer than Node can name.
    await promisify(execFile)('/bin/sh', ['-c', 'chmod -R u+rwx "$0"; rm -rf "$0"', root]);
  }
}

/** Whether a job's result may hold this path. */
export function isReturnable(path: string): boolean {
  const isOrdinary = (name: string): boolean =>
    !['', '.', '..'].includes(name) && !NEVER_RETURNED.test(name.replaceAll(/\p{Cf}/gu, ''));
  return path.split('/').every(isOrdinary);
}

/** Call it once the job's processes are gone: nothing may swap a file for a link meanwhile. */
export async function changedFiles(tree: string, before: Job['files'], limits: Limits): Promise<Map<string, string>> {
  const changed = new Map<string, string>();
  const folders = (await lstat(tree)).isDirectory() ? [''] : [];
  let bytesLeft = limits.changedBytes;
  let filesLeft = limits.addedFiles;
  for (const folder of folders) {
    for await (const entry of await opendir(join(tree, folder))) {
      if (!isReturnable(entry.name)) continue;
      const path = posix.join(folder, entry.name);
      const old = before.get(path);
      if (old === undefined && --filesLeft < 0) throw new LimitExceeded('addedFiles', limits);
      if (entry.isDirectory()) folders.push(path);
      if (!entry.isFile()) continue;

      const { size } = await lstat(join(tree, path));
      const oldBytes = old === undefined ? undefined : raw(old).bytes;
      if (size > bytesLeft && size !== oldBytes?.length) throw new LimitExceeded('changedBytes', limits);
      const bytes = await readFile(join(tree, path));
      if (oldBytes?.equals(bytes)) continue;
      if ((bytesLeft -= size) < 0) throw new LimitExceeded('changedBytes', limits);
      if (isUtf8(bytes)) changed.set(path, bytes.toString());
    }
  }
  return new Map([...changed].toSorted(([a], [b]) => (a < b ? -1 : 1)));
}
