import type { Scratch } from './bare-repository.js';
import type { Author } from './commit.js';
import { git, GitFailure, type GitPlace } from './git.js';

/** A path as a change leaves it. One that was deleted has all zeros for both. */
export interface ChangedEntry {
  readonly path: string;
  readonly mode: string;
  readonly object: string;
}

export interface Arrival {
  readonly commit: string;
  readonly author?: Author;
}

/** A commit is its own ancestor. */
export async function isAncestor(place: GitPlace, ancestor: string, descendant: string): Promise<boolean> {
  return (await git(place, ['rev-list', '--max-count=1', ancestor, `^${descendant}`])) === '';
}

/** Whether git could not merge the two by itself, which includes their having no history in common. */
export async function conflicts(scratch: Scratch, base: string, head: string): Promise<boolean> {
  return (await mergedTree(scratch, base, head)) === undefined;
}

/** There are several when each has merged the other's work. */
export async function mergeBases(scratch: Scratch, one: string, other: string): Promise<string[]> {
  const listed = await git(scratch, ['merge-base', '--all', one, other]).catch((error: unknown) => {
    if (error instanceof GitFailure && !error.complaint) return '';
    throw error;
  });
  return listed.split('\n').filter(Boolean);
}

/** The commit by which a branch that is now at `base` took in `head`. After a fast-forward it is `head`, by nobody. */
export async function arrivalOf(scratch: Scratch, head: string, base: string): Promise<Arrival> {
  const range = `${head}..${base}`;
  const descendants = new Set((await git(scratch, ['rev-list', '--ancestry-path', range])).split('\n'));
  const line = await git(scratch, [
    'rev-list',
    '--first-parent',
    '--no-commit-header',
    '--format=%H%x00%P%x00%an%x00%ae',
    range,
  ]);
  const first = line
    .split('\n')
    .map((row) => row.split('\0'))
    .findLast(([id = '']) => descendants.has(id));
  const [commit = '', parents = '', name = '', email = ''] = first ?? [];
  return commit && !parents.startsWith(head) ? { commit, author: { name, email } } : { commit: head };
}

/** The id of the tree that merging the two gives. Undefined where they conflict. */
export async function mergedTree(scratch: Scratch, base: string, head: string): Promise<string | undefined> {
  try {
    return await git(scratch, ['merge-tree', '--write-tree', '--name-only', '--no-messages', base, head]);
  } catch (error) {
    // A merge that was made, with conflicts, prints its tree.
    if (error instanceof GitFailure && (error.output || error.complaint.includes('unrelated histories')))
      return undefined;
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
