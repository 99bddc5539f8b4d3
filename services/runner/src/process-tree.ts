import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Every descendant inherits it, also one that leaves the process group. */
export const CLAIM_VARIABLE = 'SUTURE_ACTION_CLAIM';
/** Between SIGTERM and SIGKILL, for a tool to release its locks. */
const GRACE_MS = 5000;
const LOOK_EVERY_MS = 50;

/** Its input is a pipe from the runner, which closes however that ends. */
const WATCHER = `
  const send = (name) => { try { process.kill(-process.argv[1], name); } catch { process.exit(); } };
  process.stdin.resume().on('close', () => { send('SIGTERM'); setTimeout(send, ${GRACE_MS}, 'SIGKILL'); });`;

/** A command that leads a process group, with all that it starts. It does not outlive the runner. */
export class ProcessTree implements AsyncDisposable {
  private readonly watcher;

  constructor(
    private readonly leader: number,
    private readonly claimId: string,
  ) {
    this.watcher = spawn(process.execPath, ['-e', WATCHER, String(leader)], {
      env: {},
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
    });
    // The timeout holds without it.
    this.watcher.on('error', () => {});
  }

  end(): Promise<void> {
    return terminate(() => [-this.leader, ...this.strays()]);
  }

  /** A daemon, which has left the group, is what a command that ended by itself meant to leave. */
  async [Symbol.asyncDispose](): Promise<void> {
    await terminate(() => [-this.leader]);
    this.watcher.kill('SIGKILL');
  }

  /** Those outside the group. Only Linux shows them. */
  private strays(): number[] {
    if (process.platform !== 'linux') return [];
    const isStray = (pid: string): boolean => {
      try {
        const group = readFileSync(`/proc/${pid}/stat`, 'latin1').split(') ').at(-1)?.split(' ')[2];
        if (Number(group) === this.leader) return false;
        return readFileSync(`/proc/${pid}/environ`).includes(`${CLAIM_VARIABLE}=${this.claimId}\0`);
      } catch {
        return false;
      }
    };
    return readdirSync('/proc')
      .filter((name) => /^\d+$/.test(name) && isStray(name))
      .map(Number);
  }
}

async function terminate(targets: () => number[]): Promise<void> {
  const send = (signal: NodeJS.Signals | 0): boolean => targets().filter((pid) => reaches(pid, signal)).length > 0;
  const untilMs = Date.now() + GRACE_MS;
  for (let isAlive = send('SIGTERM'); isAlive; isAlive = send(0)) {
    if (Date.now() >= untilMs) return void send('SIGKILL');
    await sleep(LOOK_EVERY_MS);
  }
}

function reaches(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
