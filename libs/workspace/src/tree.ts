import { type Patch, sha256 } from '#domain';

/** A read-only view of a project's regular files. Paths are relative and use `/`; links are never followed. */
export interface Tree {
  paths(): Promise<readonly string[]>;
  /** The file as UTF-8, with any byte-order mark kept. Throws, naming the cause, if it is there and cannot be read. */
  read(path: string): Promise<string | undefined>;
  /** Where the tree holds more than text. Use `entriesIn`. */
  entries?(): AsyncIterable<Entry>;
  /** Where the tree has symbolic links: how to read each one's target, by its path. */
  links?(): Promise<Map<string, () => Promise<string>>>;
}

/** A file as it is stored. A link's bytes are its target. */
export interface Entry {
  readonly path: string;
  readonly kind: 'file' | 'executable' | 'link';
  readonly bytes: Buffer;
}

/** The whole tree byte for byte, with its links. Submodules are left out. */
export function entriesIn(tree: Tree): AsyncIterable<Entry> {
  return tree.entries?.() ?? textEntries(tree);
}

async function* textEntries(tree: Tree): AsyncIterable<Entry> {
  for (const path of await tree.paths())
    yield { path, kind: 'file', bytes: Buffer.from((await tree.read(path)) ?? '') };
}

export function memoryTree(files: Readonly<Record<string, string>>): Tree {
  const contents = new Map(Object.entries(files));
  return {
    paths: () => Promise.resolve([...contents.keys()]),
    read: (path) => Promise.resolve(contents.get(path)),
  };
}

/** The tree with those files as the other has them, or lacks them. */
export function withFilesOf(tree: Tree, other: Tree, files: ReadonlySet<string>): Tree {
  return {
    paths: async () => [
      ...(await tree.paths()).filter((path) => !files.has(path)),
      ...(await other.paths()).filter((path) => files.has(path)),
    ],
    read: (path) => (files.has(path) ? other : tree).read(path),
    async *entries() {
      for await (const entry of entriesIn(tree)) if (!files.has(entry.path)) yield entry;
      for await (const entry of entriesIn(other)) if (files.has(entry.path)) yield entry;
    },
  };
}

/** The patch was made from other content than the tree has. */
export class PatchConflict extends Error {}

/** The tree as it would be with the patch. Nothing is written. */
export async function applyPatch(tree: Tree, patch: Patch): Promise<Tree> {
  const changed = new Map<string, string>();
  for (const { path, beforeHash, content } of patch) {
    const before = await tree.read(path);
    if (changed.has(path) || (before === undefined ? null : sha256(before)) !== beforeHash) {
      throw new PatchConflict(`${path} is not the file that the fix was made from.`);
    }
    changed.set(path, content);
  }
  return {
    paths: async () => [...new Set([...(await tree.paths()), ...changed.keys()])],
    read: async (path) => changed.get(path) ?? tree.read(path),
    async *entries() {
      const executable = new Set<string>();
      for await (const entry of entriesIn(tree)) {
        if (!changed.has(entry.path)) yield entry;
        else if (entry.kind === 'executable') executable.add(entry.path);
      }
      for (const [path, content] of changed) {
        yield { path, kind: executable.has(path) ? 'executable' : 'file', bytes: Buffer.from(content) };
      }
    },
  };
}
