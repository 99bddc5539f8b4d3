import { readdir, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DAY_MS, dayOf, sha256 } from '#domain';
import { removeFolder } from '#sandbox';

const LIFETIME_DAYS = 30;
const DATED = /^until-(\d{4}-\d\d-\d\d)$/;
/** Those that a process removes itself, unless it is killed. */
const WORK_FOLDER = /^suture-(job|git|claude|registry-test)-\w{6}$/;

/**
 * A cache's place for these 30 days. It starts empty in the next, so nothing is ever removed from a folder that is in
 * use. Each name has its own day, so that not every repository is fetched again at once.
 */
export function expiringFolder(root: string, names: readonly string[], nowMs: number): string {
  const offset = Number.parseInt(sha256(names.at(-1) ?? '').slice(0, 8), 16) % LIFETIME_DAYS;
  const period = Math.floor((nowMs / DAY_MS - offset) / LIFETIME_DAYS);
  return join(root, `until-${dayOf(((period + 1) * LIFETIME_DAYS + offset) * DAY_MS)}`, ...names);
}

/** No run lasts a day, so whatever is a day past its time is in no use. */
export async function removeExpiredFolders(root: string, nowMs: number, workRoot = tmpdir()): Promise<void> {
  for (const name of await readdir(root).catch(() => [])) {
    if (Date.parse(DATED.exec(name)?.[1] ?? '') + DAY_MS < nowMs) await removeFolder(join(root, name));
  }
  for (const name of (await readdir(workRoot)).filter((each) => WORK_FOLDER.test(each))) {
    const found = await stat(join(workRoot, name)).catch(() => undefined);
    if (found && found.uid === process.getuid?.() && found.mtimeMs + DAY_MS < nowMs)
      await removeFolder(join(workRoot, name));
  }
}
