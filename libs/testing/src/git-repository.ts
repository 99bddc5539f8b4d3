import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Contents by path; null deletes the file. */
export type Files = Readonly<Record<string, string | null>>;

/** Nothing of the host user's git set-up reaches a test's repositories. */
export const TEST_GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  // Or each commit and fetch would start another git, to look for housekeeping.
  GIT_CONFIG_PARAMETERS: "'gc.auto=0' 'maintenance.auto=false'",
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
};

/** A real repository on `main`, in a temporary folder unless it is given one. */
export class GitRepository {
  /** With files, they are its first commit. */
  static create(files?: Files, dir = mkdtempSync(join(tmpdir(), 'suture-repository-'))): GitRepository {
    mkdirSync(dir, { recursive: true });
    const repository = new GitRepository(realpathSync(dir));
    repository.git('init', '--quiet', '--initial-branch=main', '--template=');
    if (files) repository.commit(files);
    return repository;
  }

  constructor(readonly dir: string) {}

  git(...args: string[]): string {
    return this.output(args).trimEnd();
  }

  write(files: Files): void {
    for (const [path, content] of Object.entries(files)) {
      const file = join(this.dir, path);
      mkdirSync(dirname(file), { recursive: true });
      if (content === null) rmSync(file);
      else writeFileSync(file, content);
    }
  }

  /** Commits these files and every other change in the folder, and returns the commit's id. */
  commit(files: Files = {}, message = 'Change files'): string {
    this.write(files);
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message', message);
    return this.head();
  }

  head(ref = 'HEAD'): string {
    return this.git('rev-parse', '--verify', ref);
  }

  read(ref: string, path: string): string {
    return this.output(['cat-file', 'blob', `${ref}:${path}`]);
  }

  branches(): string[] {
    return this.git('branch', '--format=%(refname:short)').split('\n').filter(Boolean);
  }

  remove(): void {
    rmSync(this.dir, { recursive: true, force: true });
  }

  private output(args: string[]): string {
    const options = { cwd: this.dir, env: TEST_GIT_ENV, stdio: 'pipe', maxBuffer: Infinity } as const;
    return execFileSync('git', args, options).toString();
  }
}
