import { Refusal } from '#domain';
import { git, GitFailure } from './git.js';
import { type ChangedEntry, changedEntries, isAncestor } from './history.js';

/** Questions about a user's own clone, which write nothing and fetch nothing. Commits are given by their full ids. */
export interface LocalHistory {
  has(commit: string): Promise<boolean>;
  isAncestor(ancestor: string, descendant: string): Promise<boolean>;
  /** The heads of the branch of that name, and of each remote's. */
  headsOf(branch: string): Promise<string[]>;
  changedEntries(from: string, to: string): Promise<ChangedEntry[]>;
}

export async function localHistory(dir: string): Promise<LocalHistory> {
  const place = { cwd: dir };
  const listing = ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/remotes'];
  const refs = await git(place, listing).catch((error: unknown) => {
    if (!(error instanceof GitFailure)) throw error;
    throw new Refusal('UNREADABLE_REPOSITORY', `git cannot read ${dir}: ${error.complaint}`);
  });
  const branches = [...refs.matchAll(/^(\w+) refs\/(?:heads|remotes\/[^/]+)\/(.+)$/gm)];
  return {
    has: async (commit) =>
      (await git(place, ['cat-file', '--batch-check=%(objecttype)'], { input: `${commit}\n` })) === 'commit',
    isAncestor: (ancestor, descendant) => isAncestor(place, ancestor, descendant),
    headsOf: (branch) => Promise.resolve(branches.flatMap(([, head = '', name]) => (name === branch ? [head] : []))),
    changedEntries: (from, to) => changedEntries(place, from, to),
  };
}
