import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { TEST_GIT_ENV } from '../git-repository.js';
import { APP } from './app.js';

export const NO_COMMIT = '0'.repeat(40);

export interface TreeEntry {
  readonly path: string;
  readonly mode: string;
  readonly sha: string;
}

/** What the APIs do to a served repository. Nothing here blocks, so requests are answered side by side. */
export class GitObjects {
  /** The commits that GitHub would have signed. None holds a real signature. */
  readonly signed = new Set<string>();

  constructor(
    private readonly gitDir: string,
    private readonly hostname: string,
  ) {}

  /** The repository is never packed, so each ref is a file. */
  at(ref: string): string | undefined {
    const file = join(this.gitDir, ref);
    return statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'utf8').trim() : undefined;
  }

  branches(): string[] {
    const names = readdirSync(join(this.gitDir, 'refs/heads'), { recursive: true, encoding: 'utf8' });
    return names.filter((name) => !name.endsWith('.lock') && this.at(`refs/heads/${name}`)).sort();
  }

  /** False if the ref is not at `from`. Moving it to `NO_COMMIT` deletes it. */
  move(ref: string, from: string | undefined, to: string): Promise<boolean> {
    return this.succeeds(['update-ref', '--', ref, to, from ?? '']);
  }

  has(commit: string): Promise<boolean> {
    return this.succeeds(['cat-file', '-e', '--', `${commit}^{commit}`]);
  }

  mergeBase(one: string, other: string): Promise<string | undefined> {
    return this.git(['merge-base', '--', one, other]).catch(() => undefined);
  }

  merges(one: string, other: string): Promise<boolean> {
    return this.succeeds(['merge-tree', '--write-tree', one, other]);
  }

  treeOf(commit: string): Promise<string> {
    return this.git(['rev-parse', `${commit}^{tree}`]);
  }

  async paths(commit: string): Promise<string[]> {
    return (await this.git(['ls-tree', '-r', '-z', '--name-only', commit])).split('\0');
  }

  read(commit: string, path: string): Promise<string> {
    return this.git(['cat-file', 'blob', `${commit}:${path}`]);
  }

  async changesUnder(commit: string, folder: string): Promise<boolean> {
    return (await this.git(['diff-tree', '-r', '--no-commit-id', commit, '--', folder])) !== '';
  }

  /** The lines of the new file that the diff shows, with their context. */
  async hunks(base: string, head: string, path: string): Promise<{ first: number; last: number }[]> {
    const diff = await this.git(['diff', '--unified=3', `${base}...${head}`, '--', `:(literal)${path}`]);
    return [...diff.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)].map(([, first, count = 1]) => ({
      first: Number(first),
      last: Number(first) + Number(count) - 1,
    }));
  }

  writeBlob(content: Buffer): Promise<string> {
    return this.git(['hash-object', '-w', '--stdin'], content);
  }

  async writeTree(base: string | undefined, entries: readonly TreeEntry[]): Promise<string> {
    const env = { GIT_INDEX_FILE: join(this.gitDir, `index-${randomUUID()}`) };
    const lines = entries.map(({ mode, sha, path }) => `${mode} ${sha}\t${path}\0`);
    await this.git(['read-tree', base ?? '--empty'], '', env);
    await this.git(['update-index', '-z', '--index-info'], lines.join(''), env);
    return this.git(['write-tree'], '', env);
  }

  async writeCommit(commit: { tree: string; parents: string[]; message: string; signed: boolean }): Promise<string> {
    const parents = commit.parents.flatMap((parent) => ['-p', parent]);
    const id = await this.git(['commit-tree', ...parents, commit.tree], commit.message, {
      GIT_AUTHOR_NAME: APP.login,
      GIT_AUTHOR_EMAIL: `${APP.userId}+${APP.login}@users.noreply.${this.hostname}`,
      GIT_COMMITTER_NAME: 'GitHub',
    });
    if (commit.signed) this.signed.add(id);
    return id;
  }

  private succeeds(args: string[]): Promise<boolean> {
    return this.git(args).then(
      () => true,
      () => false,
    );
  }

  private async git(args: string[], input: Buffer | string = '', env = {}): Promise<string> {
    const options = { cwd: this.gitDir, env: { ...TEST_GIT_ENV, ...env }, maxBuffer: Infinity };
    const running = promisify(execFile)('git', args, options);
    running.child.stdin?.on('error', () => {}).end(input);
    return (await running).stdout.trimEnd();
  }
}
