import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '#testing';

const RESTART_AFTER_MS = 500;
/** Many start at once, on few cores. */
const READY_WITHIN_MS = 240_000;
const TICKS_A_SECOND = 100;

export interface Spec {
  readonly name: string;
  readonly argv: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly logFile: string;
  /** What is asked before it counts as started. */
  readonly probe?: string;
  readonly livenessProbe?: string;
}

/** A process that is started again whenever it ends, as a kubelet would. */
export class Replica {
  /** How it ended each time that it did so by itself, after it had been ready. */
  readonly crashes: string[] = [];
  /** Whether a load balancer would send it requests. */
  inRotation = false;
  peakBytes = 0;
  private endedCpuSeconds = 0;
  private lastCpuSeconds = 0;
  private child: ChildProcess | undefined;
  private wanted = true;
  private wasReady = false;
  private readonly running: Promise<void>;

  constructor(readonly spec: Spec) {
    this.running = this.keepRunning();
  }

  get cpuSeconds(): number {
    return this.endedCpuSeconds + this.lastCpuSeconds;
  }

  async isReady(): Promise<boolean> {
    const { child, spec } = this;
    if (!child || !spec.probe) return child !== undefined;
    this.inRotation = (await passes(spec.probe)) && child === this.child;
    this.wasReady ||= this.inRotation && !child.killed;
    return this.inRotation;
  }

  async isAlive(): Promise<boolean> {
    return !this.spec.livenessProbe || passes(this.spec.livenessProbe);
  }

  ready(): Promise<void> {
    return eventually(async () => {
      if (!(await this.isReady())) throw new Error(`${this.spec.name} is not ready. See ${this.spec.logFile}.`);
    }, READY_WITHIN_MS);
  }

  /** Gives its exit code, once it has ended. */
  async end(signal: NodeJS.Signals): Promise<number | null> {
    const { child } = this;
    if (!child) return null;
    this.measure();
    this.wasReady = false;
    child.kill(signal);
    return ((await once(child, 'exit')) as [number | null])[0];
  }

  async pauseDuring(meanwhile: () => Promise<unknown>): Promise<void> {
    const pid = this.child?.pid;
    if (!pid) return;
    // Not `child.kill`, which would mark it as killed.
    process.kill(pid, 'SIGSTOP');
    await meanwhile();
    if (this.child?.pid === pid) process.kill(pid, 'SIGCONT');
  }

  /** Its start is left out of the CPU time from here on. */
  resetCpu(): void {
    this.measure();
    this.endedCpuSeconds = -this.lastCpuSeconds;
  }

  measure(): void {
    try {
      const [status, stat] = ['status', 'stat'].map((name) => readFileSync(`/proc/${this.child?.pid}/${name}`, 'utf8'));
      this.peakBytes = Math.max(this.peakBytes, Number(/^VmHWM:\s+(\d+)/m.exec(status ?? '')?.[1] ?? 0) * 1024);
      // Its own and its children's time, in user and kernel mode.
      const ticks = stat?.split(') ')[1]?.split(' ').slice(11, 15) ?? [];
      this.lastCpuSeconds = ticks.reduce((sum, each) => sum + Number(each), 0) / TICKS_A_SECOND;
    } catch {
      // It is between two lives.
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.wanted = false;
    await this.end('SIGKILL');
    await this.running;
  }

  private async keepRunning(): Promise<void> {
    while (this.wanted) {
      const log = openSync(this.spec.logFile, 'a');
      // It must not outlive this program, however that ends.
      const child = spawn('setpriv', ['--pdeathsig=KILL', ...this.spec.argv], {
        env: this.spec.env,
        stdio: ['ignore', log, log],
      });
      closeSync(log);
      this.child = child;
      const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
      if (this.wasReady)
        this.crashes.push(`${this.spec.name} ended by itself (${signal ?? code}). See ${this.spec.logFile}.`);
      this.endedCpuSeconds += this.lastCpuSeconds;
      Object.assign(this, { child: undefined, wasReady: false, inRotation: false, lastCpuSeconds: 0 });
      if (this.wanted) await sleep(RESTART_AFTER_MS);
    }
  }
}

async function passes(probe: string): Promise<boolean> {
  const answer = await fetch(probe, { signal: AbortSignal.timeout(3000) }).catch(() => undefined);
  await answer?.body?.cancel();
  return Boolean(answer?.ok);
}
