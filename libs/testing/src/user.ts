import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { type Files, GitRepository } from './git-repository.js';
import { type NpmRegistry, startNpmRegistry, type TestPackage } from './npm-registry.js';
import { osvRecord, writeOsvExport } from './osv.js';
import { type RegistryMirror, startRegistryMirror } from './registry-mirror.js';

const LOCKED: TestPackage[] = [
  ...['merge', 'abandoned', 'legacy', 'fresh', 'pinned', 'parser'].map((name) => ({ name, version: '1.0.0' })),
  { name: 'pinner', version: '1.0.0', dependencies: { pinned: '1.0.0' } },
];
const LATER: TestPackage[] = [
  { name: 'merge', version: '1.0.1' },
  { name: 'merge', version: '1.0.2' },
  { name: 'parser', version: '1.0.1' },
  { name: 'legacy', version: '2.0.0' },
  { name: 'pinned', version: '1.0.1' },
  { name: 'fresh', version: '1.1.0', publishedAt: new Date() },
];
const ADVISORIES = [
  osvRecord({ id: 'GHSA-merge', aliases: ['CVE-2020-1'], name: 'merge', fixed: '1.0.1' }),
  osvRecord({ id: 'GHSA-parser', name: 'parser', fixed: '1.0.1', severity: 'low' }),
  osvRecord({ id: 'GHSA-abandoned', name: 'abandoned' }),
  osvRecord({ id: 'GHSA-legacy', name: 'legacy', fixed: '2.0.0' }),
  osvRecord({ id: 'GHSA-pinned', name: 'pinned', fixed: '1.0.1' }),
  osvRecord({ id: 'GHSA-fresh', name: 'fresh', lastAffected: '1.0.0' }),
];

export interface Ran {
  readonly code: number | string;
  readonly stdout: string;
  readonly stderr: string;
}

type Env = Readonly<Record<string, string | undefined>>;
type Folder = Pick<GitRepository, 'dir'>;

/** Someone with a home folder, advisories and a registry on loopback, who runs the real programs. */
export class User {
  readonly home = mkdtempSync(join(tmpdir(), 'suture-user-'));
  readonly env: Env = {
    PATH: process.env.PATH,
    HOME: this.home,
    SUTURE_ADVISORIES: writeOsvExport(join(this.home, 'osv'), ADVISORIES),
  };

  private constructor(
    readonly registry: NpmRegistry,
    /** What Suture and npm talk to. */
    readonly mirror: RegistryMirror,
  ) {
    writeFileSync(join(this.home, '.npmrc'), `registry=${mirror.url}\nupdate-notifier=false\naudit=false\n`);
  }

  static async start(): Promise<User> {
    const registry = await startNpmRegistry([...LOCKED, ...LATER]);
    return new User(registry, await startRegistryMirror(registry));
  }

  folder(): GitRepository {
    return new GitRepository(mkdtempSync(join(this.home, 'project-')));
  }

  npm({ dir }: Folder, ...args: string[]): Promise<Ran> {
    return this.run('npm', args, dir);
  }

  suture({ dir }: Folder, args: readonly string[], more?: Env): Promise<Ran> {
    return this.run(resolve('bin/suture'), args, dir, more);
  }

  /** The report of `scan` or `fix`, with its exit code and each finding's outcome. */
  async json(folder: Folder, ...args: string[]): Promise<object> {
    const { code, stdout } = await this.suture(folder, [...args, '--format', 'json']);
    const report = JSON.parse(stdout) as { findings: { package: { name: string }; outcome: string }[] };
    return { code, ...report, outcomes: report.findings.map((it) => `${it.package.name} ${it.outcome}`) };
  }

  /** A manifest that depends on the packages, with the lockfile that npm would have written at their 1.0.0. */
  async files(names: readonly string[], prefix = ''): Promise<Files> {
    const manifest = { name: 'app', dependencies: Object.fromEntries(names.map((name) => [name, '^1.0.0'])) };
    const packages: Record<string, object> = { '': manifest };
    const needed = new Set(names);
    for (const name of needed) {
      const { versions } = (await (await fetch(this.mirror.url + name)).json()) as {
        versions: { '1.0.0': { dist: { tarball: string; integrity: string }; dependencies?: object } };
      };
      const { dist, dependencies } = versions['1.0.0'];
      for (const other of Object.keys(dependencies ?? {})) needed.add(other);
      packages[`node_modules/${name}`] = {
        version: '1.0.0',
        resolved: dist.tarball,
        integrity: dist.integrity,
        dependencies,
      };
    }
    const lockfile = { name: 'app', lockfileVersion: 3, requires: true, packages };
    return {
      [`${prefix}package.json`]: JSON.stringify(manifest, null, 2),
      [`${prefix}package-lock.json`]: JSON.stringify(lockfile, null, 2),
    };
  }

  /** A git repository with those files committed. */
  async project(...names: string[]): Promise<GitRepository> {
    return GitRepository.create(await this.files(names), this.folder().dir);
  }

  locked({ dir }: Folder, name: string, prefix = ''): string | undefined {
    return lockedIn(readFileSync(join(dir, `${prefix}package-lock.json`), 'utf8'), name);
  }

  async stop(): Promise<void> {
    this.mirror.close();
    await this.registry.close();
    rmSync(this.home, { recursive: true, maxRetries: 5 });
  }

  private run(program: string, args: readonly string[], cwd: string, more?: Env): Promise<Ran> {
    return new Promise((done) => {
      execFile(program, args, { cwd, env: { ...this.env, ...more } }, (error, stdout, stderr) =>
        done({ code: error?.code ?? 0, stdout, stderr }),
      );
    });
  }
}

export function lockedIn(lockfile: string, name: string): string | undefined {
  const { packages } = JSON.parse(lockfile) as { packages: Record<string, { version: string }> };
  return packages[`node_modules/${name}`]?.version;
}

/** Has the locked `name` need that many packages which its next release does not, so that its fix removes five lines for each. */
export function withLeavingPackages(files: Files, name: string, count: number): Files {
  const lockfile = JSON.parse(String(files['package-lock.json'])) as { packages: Record<string, object> };
  const names = Array.from({ length: count }, (_name, at) => `leaving-${at}`);
  const dependencies = Object.fromEntries(names.map((each) => [each, '1.0.0']));
  lockfile.packages[`node_modules/${name}`] = { ...lockfile.packages[`node_modules/${name}`], dependencies };
  for (const each of names) lockfile.packages[`node_modules/${each}`] = { version: '1.0.0', license: 'MIT' };
  return { ...files, 'package-lock.json': JSON.stringify(lockfile, null, 2) };
}
