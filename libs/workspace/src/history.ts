import type { Scratch } from './bare-repository.js';
import { git, GitFailure, type GitPlace } from './git.js';

/** A path as a change leaves it. One that was deleted has all zeros for both. */
export interface ChangedEntry {
  readonly path: string;
  readonly mode: string;
  readonly object: string;
}

/** A commit is its own ancestor. */
export async function isAncestor(place: GitPlace, ancestor: string, descendant: string): Promise<boolean> {
  return (await git(place, ['rev-list', '--max-count=1', ancestor, `^${descendant}`])) === '';
}

/** Whether git could not merge the two by itself, which includes their having no history in common. */
export async function conflicts(scratch: Scratch, base: string, head: string): Promise<boolean> {
  try {
    await git(scratch, ['merge-tree', '--write-tree', '--name-only', '--no-messages', base, head]);
    return false;
  } catch (error) {
    // A merge that was made, with conflicts, prints its tree.
    if (error instanceof GitFailure && (error.output || error.complaint.includes('unrelated histories'))) return true;
    throw error;
  }
}

/** Between two commits or trees. */
export async function changedEntries(place: GitPlace, from: string, to: string): Promise<ChangedEntry[]> {
  const raw = await git(place, ['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to]);
  const entries = raw.matchAll(/:\d+ (\d+) \w+ (\w+) \w+\0([^\0]+)\0/g);
  return [...entries].map(([, mode = '', object = '', path = '']) => ({ path, mode, object }));
}

/** What merging the head would change on the base. The two must not conflict. */
export async function entriesOfMerge(scratch: Scratch, base: string, head: string): Promise<ChangedEntry[]> {
  return changedEntries(scratch, base, await git(scratch, ['merge-tree', '--write-tree', '--no-messages', base, head]));
}
