import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { PROGRAMS_DIR, say, TOOLS_DIR } from './programs.js';

/** The one on PATH, by any of its names. Root gets Debian's package of the first name installed. */
export async function debianProgram(name: string, ...otherNames: string[]): Promise<string> {
  const found = onPath(name, ...otherNames);
  if (found) return found;
  await withApt(name, `apt-get install -q -y --no-install-recommends ${name}`, TOOLS_DIR);
  return `/usr/bin/${name}`;
}

/** Debian's package is unpacked and not installed, which would start a server. */
export async function promtoolProgram(): Promise<string> {
  const folder = join(PROGRAMS_DIR, 'promtool');
  const program = onPath('promtool') ?? join(folder, 'usr/bin/promtool');
  if (existsSync(program)) return program;
  await mkdir(folder, { recursive: true });
  await withApt('promtool', 'apt-get download -q prometheus && dpkg-deb -x prometheus_*.deb .', folder);
  return program;
}

/** Two suites may ask at once, and apt-get does not wait for its own lock. */
async function withApt(name: string, script: string, cwd: string): Promise<void> {
  if (process.getuid?.() !== 0 || !onPath('apt-get')) throw new Error(`Put ${name} on PATH.`);
  say(`Getting ${name} for the tests (once)`);
  const options = { cwd, env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }, maxBuffer: Infinity };
  await promisify(execFile)('flock', [join(TOOLS_DIR, 'apt.lock'), '-c', `apt-get update -q && ${script}`], options);
}

function onPath(...names: string[]): string | undefined {
  const dirs = (process.env['PATH'] ?? '').split(delimiter);
  return names.flatMap((name) => dirs.map((dir) => join(dir, name))).find(existsSync);
}
