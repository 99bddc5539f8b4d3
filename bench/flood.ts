import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Install } from './install.js';
import { medianOf } from './median.js';
import { table } from './report.js';
import { until } from './until.js';

const RUNS_IN_THE_FLOOD = 10;
const PAUSE_MS = 1000;

/** Times one repository's fix alone, and then again and again while another's pull requests all want theirs. */
export async function benchFlood(scratch: string, size: number, runs: number): Promise<string> {
  await using cleanUp = new AsyncDisposableStack();
  const install = await Install.prepare(join(scratch, 'flood'), cleanUp);
  await install.start(cleanUp);
  const [quiet, flooding] = [await install.connect('quiet'), await install.connect('flooding')];
  const flood = Array.from({ length: size }, () => install.open(flooding));
  const others = Array.from({ length: RUNS_IN_THE_FLOOD }, () => install.open(quiet));
  const alone: number[] = [];
  for (let count = 0; count <= runs; count++) alone.push(await install.secondsToFix(install.open(quiet)));
  const usual = medianOf(alone.slice(1));

  const startedAtMs = performance.now();
  await Promise.all(flood.map((pullRequest) => pullRequest.comment('writer', '@suture')));
  const delays: number[] = [];
  // Later, the queue might be empty before the run ends.
  for (const pullRequest of others) {
    if (flooding.checks.length >= size / 2) break;
    delays.push((await install.secondsToFix(pullRequest)) - usual);
    await sleep(PAUSE_MS);
  }
  await until(() => flooding.checks.length >= size);
  const seconds = (performance.now() - startedAtMs) / 1000;
  const fixedCount = flood.filter((it) => it.commits().length === 2).length;
  const titles = ['Alone (s)', 'Runs in the flood', 'First delay (s)', 'Median delay (s)', 'Longest delay (s)'];
  return [
    '## A flood',
    table([titles, [usual, delays.length, delays[0] ?? NaN, medianOf(delays), Math.max(...delays)]]),
    `Of the flood's ${size} pull requests, ${fixedCount} were fixed, in ${Math.round(seconds)} s.`,
  ].join('\n\n');
}
