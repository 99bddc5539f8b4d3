import { cpSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Install } from './install.js';
import { LargeLog } from './large-log.js';
import { SUTURE } from './measure.js';
import { ROOT, run } from './programs.js';
import { table } from './report.js';

/** Backs up and restores a stopped install, before and after its log grows tenfold. */
export async function benchBackup(scratch: string, events: number): Promise<string> {
  await using cleanUp = new AsyncDisposableStack();
  const [data, file] = [join(scratch, 'backed-up'), join(scratch, 'suture.backup')];
  const log = await LargeLog.record(await Install.prepare(data, cleanUp));
  const rows = [];
  for (const size of [events / 10, events]) {
    await log.growTo(size);
    const restored = join(scratch, `restored-${size}`);
    cpSync(join(data, 'credentials'), join(restored, 'credentials'), { recursive: true });
    const times = [
      await secondsOf('backup', file, '--data', data),
      await secondsOf('restore', file, '--data', restored),
    ];
    rows.push([size, statSync(file).size / 1e6, ...times]);
  }
  return `## Backup and restore\n\n${table([['Events', 'File (MB)', 'Backup (s)', 'Restore (s)'], ...rows])}`;
}

async function secondsOf(...args: string[]): Promise<number> {
  const { exitCode, stderr, seconds } = await run([SUTURE, ...args], ROOT);
  if (exitCode !== 0) throw new Error(stderr);
  return seconds;
}
