import { isUtf8 } from 'node:buffer';
import { type FileChange, type Patch, sha256 } from '#domain';
import type { Scratch } from './bare-repository.js';
import { BlobReader } from './blob-reader.js';
import { writeCommit } from './commit.js';
import { entriesOf, isRegularFile } from './git-tree.js';
import type { GitPlace } from './git.js';
import { type ChangedEntry, changedEntries, mergedTree } from './history.js';

const MAX_FILES = 2000;
const MAX_TEXT_BYTES = 64 * 2 ** 20;
const NOBODY = { name: 'Suture', email: 'suture@localhost' };

/** What tells two trees apart. */
export interface Difference {
  readonly patch: Patch;
  /** What no patch can say: a deletion, a mode, a link, a submodule, or bytes that are not text. */
  readonly others: readonly ChangedEntry[];
}

export class TooLarge extends Error {}

/** The id of the tree that git's merge gives, or undefined where it conflicts. The commits' history is not needed. */
export async function mergeOnto(
  scratch: Scratch,
  { base, target, head }: Readonly<Record<'base' | 'target' | 'head', string>>,
): Promise<string | undefined> {
  const standIn = (commit: string, ...parents: string[]): Promise<string> =>
    writeCommit(scratch, { tree: `${commit}^{tree}`, parents, message: commit, author: NOBODY });
  const root = await standIn(base);
  return mergedTree(scratch, await standIn(target, root), await standIn(head, root));
}

export async function differenceOf(place: GitPlace, from: string, to: string): Promise<Difference> {
  const [changed, before] = await Promise.all([changedEntries(place, from, to), entriesOf(place, from)]);
  if (changed.length > MAX_FILES) {
    throw new TooLarge(`It changes ${changed.length} files, and Suture verifies up to ${MAX_FILES}.`);
  }
  const blobs = new BlobReader(place);
  const patch: FileChange[] = [];
  const others: ChangedEntry[] = [];
  let textBytes = 0;
  for (const entry of changed) {
    const { path, mode, object } = entry;
    const old = before.get(path);
    const keepsKind = old ? isRegularFile(old) && old.mode === mode : mode === '100644';
    const bytes = keepsKind ? await blobs.read(object, path) : undefined;
    if (!bytes || !isUtf8(bytes)) {
      others.push(entry);
      continue;
    }
    if ((textBytes += bytes.length) > MAX_TEXT_BYTES) {
      throw new TooLarge(
        `The files that it changes hold over ${MAX_TEXT_BYTES / 2 ** 20} MiB, which is Suture's limit.`,
      );
    }
    const beforeHash = old ? sha256((await blobs.read(old.id, path)).toString()) : null;
    patch.push({ path, beforeHash, content: bytes.toString() });
  }
  return { patch, others };
}
