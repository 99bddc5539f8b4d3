import { BlobReader } from './blob-reader.js';
import { git, type GitPlace } from './git.js';
import type { Entry, Tree } from './tree.js';

export interface TreeEntry {
  readonly mode: string;
  readonly id: string;
}

const KINDS: Partial<Record<string, Entry['kind']>> = { 100644: 'file', 100755: 'executable', 120000: 'link' };

export function isRegularFile({ mode }: TreeEntry): boolean {
  return mode.startsWith('100');
}

/** Files, links and submodules by path. In a subfolder of a checkout, only those below it. */
export async function entriesOf(place: GitPlace, commit: string): Promise<Map<string, TreeEntry>> {
  const listing = await git(place, ['ls-tree', '-r', '-z', '--end-of-options', commit]);
  const entries = new Map<string, TreeEntry>();
  for (const [, mode = '', id = '', path = ''] of listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)) {
    entries.set(path, { mode, id });
  }
  return entries;
}

export function gitTree(place: GitPlace, commit: string): Tree {
  const blobs = new BlobReader(place);
  let listed: Promise<Map<string, TreeEntry>> | undefined;
  const entries = (): Promise<Map<string, TreeEntry>> => (listed ??= entriesOf(place, commit));
  return {
    paths: async () => [...(await entries())].filter(([, entry]) => isRegularFile(entry)).map(([path]) => path),
    async read(path) {
      const entry = (await entries()).get(path);
      return entry && isRegularFile(entry) ? (await blobs.read(entry.id, path)).toString() : undefined;
    },
    async links() {
      const links = [...(await entries())].filter(([, { mode }]) => KINDS[mode] === 'link');
      return new Map(links.map(([path, { id }]) => [path, async () => (await blobs.read(id, path)).toString()]));
    },
    async *entries() {
      for (const [path, { mode, id }] of await entries()) {
        const kind = KINDS[mode];
        if (kind) yield { path, kind, bytes: await blobs.read(id, path) };
      }
    },
  };
}
