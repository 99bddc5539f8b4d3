import { availableParallelism, cpus } from 'node:os';

const BUSY_SHARE_OF_THREAD = 0.5;

/** Gives what tells whether, since it last told, a whole core stood idle and this thread had time to spare. */
export function watchCores(): () => boolean {
  const look = (): { atMs: number; idleMs: number; loop: ReturnType<typeof performance.eventLoopUtilization> } => {
    const all = cpus();
    // A container may be allowed fewer cores than its machine has.
    const idleMs = (all.reduce((sum, { times }) => sum + times.idle, 0) * availableParallelism()) / (all.length || 1);
    return { atMs: performance.now(), idleMs, loop: performance.eventLoopUtilization() };
  };
  let last = look();
  return () => {
    const [before, now] = [last, (last = look())];
    const idleCores = (now.idleMs - before.idleMs) / (now.atMs - before.atMs);
    const { utilization } = performance.eventLoopUtilization(now.loop, before.loop);
    return idleCores >= Math.min(1, availableParallelism() / 2) && utilization < BUSY_SHARE_OF_THREAD;
  };
}
