import { ROOT, run } from './programs.js';

/** Resident, in a process and all that descend from it. Pages that they share count for each. */
export async function megabytesOf(root: number): Promise<number> {
  const { stdout } = await run(['ps', '-A', '-o', 'pid=,ppid=,rss='], ROOT);
  const processes = stdout.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  const family = new Set([root]);
  for (const member of family) for (const [pid = 0, parent] of processes) if (parent === member) family.add(pid);
  const kibibytes = processes.reduce((sum, [pid = 0, , resident = 0]) => sum + (family.has(pid) ? resident : 0), 0);
  return Math.round((kibibytes * 1024) / 1e6);
}
