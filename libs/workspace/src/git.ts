import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { devNull } from 'node:os';
import { buffer, text } from 'node:stream/consumers';
import { inChildSpan } from '#telemetry';

const TIME_LIMIT_MS = 15 * 60_000;
const MAX_COMPLAINT_LENGTH = 2000;

/** These outrank every configuration file, so no repository can have git start a program. */
export const SAFE_CONFIG = {
  'core.hooksPath': devNull,
  'core.fsmonitor': 'false',
  'core.alternateRefsCommand': 'true',
  'gc.auto': '0',
  'maintenance.auto': 'false',
} as const;

/** The host user's way to reach servers. Other `GIT_` variables redirect git, or make it print credentials. */
const INHERITED = /^(?!GIT_)|^GIT_(SSH|SSL_|HTTP_|PROXY_|EXEC_PATH$|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY|VALUE))/;

export type GitConfig = Readonly<Record<string, string>>;

/** A folder from which git finds the repository, or else the repository itself. */
export type GitPlace = { readonly cwd: string } | { readonly gitDir: string };

export interface GitOptions {
  readonly input?: string;
  /** Passed through the environment, which other users cannot read. */
  readonly config?: GitConfig;
  readonly env?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
  readonly timeLimitMs?: number;
}

export class GitFailure extends Error {
  constructor(
    command: string,
    readonly complaint: string,
    readonly output: string,
  ) {
    super(`git ${command} failed: ${complaint}`);
  }
}

/** What git printed, less the final newline. */
export function git(place: GitPlace, args: readonly string[], options: GitOptions = {}): Promise<string> {
  return inGitSpan(args, () => runGit(place, args, options));
}

/** For a command whose failure is an answer, and so no error in a trace. */
export function gitSucceeds(place: GitPlace, args: readonly string[]): Promise<boolean> {
  return inGitSpan(args, () =>
    runGit(place, args, {}).then(
      () => true,
      () => false,
    ),
  );
}

function inGitSpan<T>([command]: readonly string[], work: () => Promise<T>): Promise<T> {
  return inChildSpan(`git ${command}`, { 'process.executable.name': 'git' }, work);
}

async function runGit(place: GitPlace, args: readonly string[], options: GitOptions): Promise<string> {
  const { signal, timeLimitMs = TIME_LIMIT_MS } = options;
  const [command = ''] = args;
  signal?.throwIfAborted();
  const child = startGit(place, args, options);
  const stop = (): void => stopGit(child);
  const timer = setTimeout(stop, timeLimitMs);
  signal?.addEventListener('abort', stop);
  child.stdin.end(options.input);
  try {
    const [stdout, stderr] = await Promise.all([buffer(child.stdout), text(child.stderr), ending(child)]);
    signal?.throwIfAborted();
    if (child.signalCode) {
      throw new Error(`git ${command} was stopped before it finished. It is allowed ${timeLimitMs / 1000} seconds.`);
    }
    const output = stdout.toString().replace(/\n$/, '');
    if (child.exitCode !== 0) throw new GitFailure(command, oneLine(stderr), output);
    return output;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
  }
}

export function startGit(
  place: GitPlace,
  args: readonly string[],
  options: Pick<GitOptions, 'config' | 'env'> = {},
): ChildProcessWithoutNullStreams {
  const child = spawn('git', ['cwd' in place ? ['-C', place.cwd] : ['--git-dir', place.gitDir], args].flat(), {
    env: { ...environment({ ...SAFE_CONFIG, ...options.config }), ...options.env },
    // In a session of its own, ssh has no terminal to prompt on, and one signal reaches all of git's helpers.
    detached: true,
  });
  // A git that stops reading says why in its exit status.
  child.stdin.on('error', () => {});
  return child;
}

export function stopGit(child: ChildProcessWithoutNullStreams): void {
  if (child.pid === undefined) return;
  try {
    // On SIGTERM git removes its own lock files.
    process.kill(-child.pid, 'SIGTERM');
  } catch {
    // It has already ended.
  }
}

export async function ending(child: ChildProcessWithoutNullStreams): Promise<void> {
  try {
    await once(child, 'close');
  } catch (cause) {
    throw new Error(`git could not be started (${String(cause)}). Suture needs git 2.39 or later on PATH.`, { cause });
  }
}

function environment(config: GitConfig): NodeJS.ProcessEnv {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name)));
  let count = Number(env.GIT_CONFIG_COUNT ?? 0);
  for (const [key, value] of Object.entries(config)) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return {
    ...env,
    GIT_CONFIG_COUNT: String(count),
    GIT_ALLOW_PROTOCOL: 'file:http:https:ssh:git',
    GIT_NO_REPLACE_OBJECTS: '1',
    // A partial clone would fetch with its own configuration, which can name a program.
    GIT_NO_LAZY_FETCH: '1',
    GIT_TERMINAL_PROMPT: '0',
    GIT_ASKPASS: '',
    SSH_ASKPASS_REQUIRE: 'never',
    GCM_INTERACTIVE: 'never',
    // Failures are told apart by git's English words.
    LC_ALL: 'C',
  };
}

/** A server writes part of this, so it may hold terminal escapes. */
function oneLine(stderr: string): string {
  return stderr
    .replace(/^hint:.*$/gm, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, MAX_COMPLAINT_LENGTH);
}
