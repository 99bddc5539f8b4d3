import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { present } from '#events';
import { SERVICES } from '#domain';
import { emptyDatabase } from './database.js';
import { Install } from './install.js';
import { table } from './report.js';
import { startNatsOf } from './servers.js';

/** The others share one process meanwhile, so that this takes under 2 GB. */
const APART_AT_ONCE = 6;
const REPOSITORIES = 3;
const FIXES_A_REPOSITORY = 4;
const IDLE_MS = 5000;
const MS_A_TICK = 10;

/** What each service takes in a process of its own. It reads /proc, and so needs Linux. */
export async function benchServices(scratch: string, postgres: string | undefined): Promise<string> {
  const rows: (string | number)[][] = [];
  for (const [round, apart] of Map.groupBy(SERVICES, (_name, at) => Math.floor(at / APART_AT_ONCE))) {
    await using cleanUp = new AsyncDisposableStack();
    const install = await Install.prepare(join(scratch, `services-${round}`), cleanUp);
    const { env } = await startNatsOf(install.data, cleanUp);
    const groups = [SERVICES.filter((name) => !apart.includes(name)), ...apart.map((name) => [name])];
    const more = { ...env, SUTURE_DATABASE_URL: await emptyDatabase(postgres, cleanUp) };
    const pids = (await install.serve(groups, more, cleanUp)).slice(1);
    const repositories = await pLimit(1).map(Array.from({ length: REPOSITORIES }), (_it, at) =>
      install.connect(`app-${at}`),
    );
    const fixInEach = (count: number) => (): Promise<unknown> =>
      pLimit(REPOSITORIES).map(repositories, async (repository) => {
        for (let done = 0; done < count; done++) await install.secondsToFix(install.open(repository));
      });
    await fixInEach(1)();
    const fixingMs = await cpuMsDuring(pids, fixInEach(FIXES_A_REPOSITORY));
    await sleep(IDLE_MS);
    const idleMs = await cpuMsDuring(pids, () => sleep(IDLE_MS));
    for (const [at, name] of apart.entries()) {
      const status = readFileSync(`/proc/${pids[at]}/status`, 'utf8');
      const mebibytes = ['VmRSS', 'VmHWM'].map((key) =>
        Math.round(Number(RegExp(`${key}:\\s+(\\d+)`).exec(status)?.[1]) / 1024),
      );
      const perFixMs = present(fixingMs[at]) / (REPOSITORIES * FIXES_A_REPOSITORY);
      rows.push([name, ...mebibytes, Math.round((present(idleMs[at]) / IDLE_MS) * 1000), Math.round(perFixMs)]);
    }
  }
  const titles = ['Service', 'Memory (MiB)', 'Highest (MiB)', 'Idle (millicores)', 'CPU for a fix (ms)'];
  return `## Each service\n\n${table([titles, ...rows])}`;
}

/** With that of the programs which each has run, such as git. */
async function cpuMsDuring(pids: readonly number[], work: () => Promise<unknown>): Promise<number[]> {
  const cpuMsOf = (pid: number): number => {
    const fields = present(readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)).split(' ');
    return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) * MS_A_TICK, 0);
  };
  const before = pids.map(cpuMsOf);
  await work();
  return pids.map((pid, at) => cpuMsOf(pid) - present(before[at]));
}
