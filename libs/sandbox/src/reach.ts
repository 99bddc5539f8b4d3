import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { Setting } from './run-job.js';

/** What a confined job sees of the machine's files. Of nested folders, the innermost decides. */
export interface Reach {
  readable: string[];
  writable: string[];
  /** Folders within readable ones that stay closed. */
  hidden: string[];
  /** Other names for readable and writable folders. */
  links: { path: string; target: string }[];
}

export function reachOf({ job, folder }: Setting, system: readonly string[], secret: readonly string[]): Reach {
  // An earlier job could have replaced anything in its home with a link to a folder that it may not see.
  const homes = [folder.home, realpathSync(folder.home)];
  const programs = (job.readable ?? []).filter((dir) => !homes.some((home) => contains(home, dir)));
  const named = [...system, ...programs].map((path) => resolve(path)).filter(existsSync);
  const readable = realPaths([...named, folder.link]);
  const links = [...new Set([...named, folder.home])].map((path) => ({ path, target: realpathSync(path) }));
  return {
    readable,
    writable: realPaths([folder.tree, folder.tmp, folder.home]),
    hidden: realPaths(secret).filter((path) => readable.some((dir) => contains(dir, path))),
    links: links.filter(
      ({ path, target }) =>
        path !== target &&
        !readable.some((dir) => contains(dir, path)) &&
        !links.some((outer) => outer.path !== path && contains(outer.path, path)),
    ),
  };
}

function realPaths(paths: readonly string[]): string[] {
  return [...new Set(paths.filter(existsSync).map((path) => realpathSync(path)))];
}

export function contains(folder: string, path: string): boolean {
  return relative(folder, path).split('/')[0] !== '..';
}
