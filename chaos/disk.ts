import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';

/** A file system of its own that can be filled. Only programs started with `within` see it, and it goes with them. */
export interface Disk extends Disposable {
  within(cwd: string, argv: readonly string[]): string[];
  fill(): Promise<void>;
  free(): Promise<void>;
}

export async function makeDisk(dir: string, sizeMib: number): Promise<Disk> {
  mkdirSync(dir, { recursive: true });
  const isRoot = process.getuid?.() === 0;
  const script = `mount -t tmpfs -o size=${sizeMib}m disk "$0" && echo mounted && read -r _`;
  const holder = spawn('unshare', [...(isRoot ? [] : ['--map-root-user']), '--mount', 'sh', '-c', script, dir], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const [said] = await Promise.race<Promise<unknown[]>>([once(holder.stdout, 'data'), once(holder, 'exit')]);
  if (!Buffer.isBuffer(said))
    throw new Error('Cannot make a small disk. This needs Linux, and root or user namespaces.');
  const filler = `/proc/${holder.pid}/root${dir}/filler`;
  const enter = [
    'nsenter',
    `--target=${holder.pid}`,
    '--mount',
    ...(isRoot ? [] : ['--user', '--preserve-credentials']),
  ];
  return {
    within: (cwd, argv) => [...enter, 'sh', '-c', 'mkdir -p "$0" && cd "$0" && exec "$@"', cwd, ...argv],
    async fill() {
      await using file = await open(filler, 'a');
      const zeros = Buffer.alloc(2 ** 24);
      try {
        for (;;) await file.write(zeros);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
      }
    },
    free: () => rm(filler, { force: true }),
    [Symbol.dispose]: () => void holder.stdin.end(),
  };
}
