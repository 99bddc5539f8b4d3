import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { medianOf } from './median.js';
import { megabytesOf } from './memory.js';
import { table } from './report.js';
import { READY, startServer } from './start-suture.js';

const SETTLE_MS = 5000;

/** The first `npm start` fixes the example, and is not counted. */
export async function benchStart(scratch: string, runs: number): Promise<string> {
  const starts: number[][] = [];
  for (let count = 0; count <= runs; count++) {
    await using cleanUp = new AsyncDisposableStack();
    const env = { SUTURE_DATA: join(scratch, 'started'), SUTURE_PORT: '0' };
    const startedAtMs = performance.now();
    const { pid } = await startServer(['npm', 'start'], READY, env, cleanUp);
    const [seconds, whenReady] = [(performance.now() - startedAtMs) / 1000, await megabytesOf(pid)];
    await sleep(SETTLE_MS);
    if (count > 0) starts.push([seconds, whenReady, await megabytesOf(pid)]);
  }
  const titles = ['Ready (s)', 'Memory when ready (MB)', `After ${SETTLE_MS / 1000} s (MB)`];
  const medians = titles.map((_title, at) => medianOf(starts.map((start) => start[at] ?? NaN)));
  return `## \`npm start\`, again\n\n${table([titles, medians])}`;
}
