import { homedir, tmpdir } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import { inChildSpan } from '#telemetry';
import type { KubernetesOptions } from './kubernetes/runner.js';
import { bubblewrap } from './linux/bubblewrap.js';
import { findPrograms, installPrograms } from './linux/programs.js';
import { NoSandbox } from './no-sandbox.js';
import { type Confinement, runJob } from './run-job.js';
import type { Job, Ran, Runner } from './runner.js';
import { seatbelt } from './seatbelt.js';

const TRIAL_MS = 30_000;

export interface SandboxOptions {
  toolsDir: string;
  /** Folders that stay closed even within a readable one, such as Suture's data. */
  hidden?: readonly string[];
  /** Run each job as a Kubernetes Job, and not on this machine. */
  kubernetes?: KubernetesOptions;
}

type Confine = (job: Job) => Confinement;

/** Runs jobs confined to their tree, their cache and their registries. */
export function sandboxRunner(options: SandboxOptions): Runner {
  let tried: Promise<Confine> | undefined;
  async function confined(job: Job): Promise<Ran> {
    if (options.kubernetes) return (await import('./kubernetes/runner.js')).runInPod(job, options.kubernetes);
    tried ??= workingSandbox(options).catch((error: unknown) => {
      tried = undefined;
      throw error;
    });
    return runJob(job, (await tried)(job));
  }
  return {
    run(job) {
      const program = basename(job.command[0] ?? '');
      return inChildSpan(`sandbox ${program}`, { 'process.executable.name': program }, () => confined(job));
    },
  };
}

/** Gets what the sandbox needs into `toolsDir`, where it can. Returns why there is no sandbox, if there is none. */
export async function prepareSandbox(toolsDir: string, say: (progress: string) => void): Promise<string | undefined> {
  try {
    await workingSandbox({ toolsDir }).catch(async () => {
      if (process.platform === 'linux') await installPrograms(resolve(toolsDir), say);
      await workingSandbox({ toolsDir });
    });
    return undefined;
  } catch (error) {
    return (error instanceof NoSandbox ? error : new NoSandbox(`setting it up failed (${String(error)})`)).message;
  }
}

/** Tries an empty job, so that a sandbox that cannot start is never taken for a command that failed. */
async function workingSandbox(options: SandboxOptions): Promise<Confine> {
  const confine = sandboxOfPlatform(options);
  const trial: Job = {
    files: new Map(),
    command: ['/bin/sh', '-c', ':'],
    hosts: [{ url: 'http://localhost' }],
    limits: { timeMs: TRIAL_MS },
    signal: new AbortController().signal,
  };
  const { exitCode, output } = await runJob(trial, confine(trial));
  if (exitCode !== 0) throw new NoSandbox(`it does not start (${output.trim()})`);
  return confine;
}

function sandboxOfPlatform({ toolsDir, hidden = [] }: SandboxOptions): Confine {
  // By default, Suture's data lies beside its tools.
  const secret = [...hidden, dirname(resolve(toolsDir)), homedir(), tmpdir()];
  if (process.platform === 'darwin') return (job) => seatbelt(job, secret);
  if (process.platform !== 'linux') throw new NoSandbox('it needs Linux or macOS');
  const programs = findPrograms(resolve(toolsDir));
  if (!programs) throw new NoSandbox('bubblewrap or socat is missing');
  return (job) => bubblewrap(job, programs, secret);
}
