import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '#domain';

export const TOOLS_DIR = resolve('.suture/tools');
export const PROGRAMS_DIR = join(TOOLS_DIR, 'programs');
const INSTALL_WITHIN_MS = 5 * 60_000;

export function say(words: string): void {
  process.stderr.write(`${words}\n`);
}

/** The path of a program from conda-forge that is one file. It is installed on first use. */
export async function condaProgram(name: string, version: string, packageName = name): Promise<string> {
  const program = join(PROGRAMS_DIR, `${name}@${version}`, name);
  if (existsSync(program)) return program;
  await mkdir(dirname(program), { recursive: true });
  const staging = await mkdtemp(`${dirname(program)}.`);
  try {
    const prefix = join(staging, 'prefix');
    await install(packageName, version, prefix, '--no-deps');
    await rename(join(prefix, 'bin', name), program);
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
  return program;
}

/** The same for a program that needs its libraries and other files, which only work where they were installed. */
export async function condaEnvironment(name: string, version: string): Promise<string> {
  const prefix = join(PROGRAMS_DIR, `${name}@${version}`);
  const whole = join(prefix, '.installed');
  if (!existsSync(whole)) {
    await rm(prefix, { recursive: true, force: true });
    await install(name, version, prefix);
    await writeFile(whole, '');
  }
  return join(prefix, 'bin', name);
}

async function install(name: string, version: string, prefix: string, ...more: string[]): Promise<void> {
  say(`Getting ${name} ${version} for the tests (once)`);
  const args = ['create', '-q', '-y', '-p', prefix, ...more, '--override-channels', '-c', 'conda-forge'];
  await promisify(execFile)('micromamba', [...args, `${name}=${version}`], { timeout: INSTALL_WITHIN_MS });
}

/** Gives nothing, and says why, where it cannot be had. In CI that is a failure. */
export async function unlessMissing<T>(name: string, get: () => Promise<T>): Promise<T | undefined> {
  try {
    return await get();
  } catch (error) {
    if (process.env['CI']) throw error;
    say(`Skipping the tests that need ${name}. ${messageOf(error)}`);
    return undefined;
  }
}
