import type { Lines } from '#domain';
import type { Scratch } from './bare-repository.js';
import { git } from './git.js';
import type { Tree } from './tree.js';

/** The past of one commit. */
export interface History {
  readonly head: string;
  /** The commit that wrote the last of these lines, or that moved the file to where it is, if that came later. */
  blame(file: string, lines: readonly Lines[]): Promise<string>;
  /** The commits of the head's own line that came after that one, oldest first. */
  since(commit: string): Promise<string[]>;
  tree(commit: string): Tree;
}

export async function blame(scratch: Scratch, head: string, file: string, lines: readonly Lines[]): Promise<string> {
  const ranges = lines.flatMap(({ line, endLine }) => ['-L', `${line},${endLine}`]);
  const [written, placed] = await Promise.all([
    git(scratch, ['blame', '--porcelain', '-w', ...ranges, head, '--', file]),
    git(scratch, ['log', '--max-count=1', '--diff-filter=A', '--no-renames', '--format=%H', head, '--', file], {
      env: { GIT_LITERAL_PATHSPECS: '1' },
    }),
  ]);
  const commits = new Set(`${placed}\n${written}`.match(/^[0-9a-f]{40}\b/gm));
  const [latest = head] = (await git(scratch, ['merge-base', '--independent', ...commits])).split('\n');
  return latest;
}

export async function commitsSince(scratch: Scratch, commit: string, head: string): Promise<string[]> {
  return (await git(scratch, ['rev-list', '--first-parent', '--reverse', head, `^${commit}`])).match(/\w+/g) ?? [];
}
