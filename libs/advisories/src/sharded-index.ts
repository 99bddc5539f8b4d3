import { LRUCache } from 'lru-cache';
import type { AdvisoryAge } from '#domain';
import type { AdvisoryIndex, AdvisoryMatch } from './advisory.js';
import { type Entry, unpackEntry } from './entry.js';
import { packageMatcher } from './matching.js';
import { findRows, packageKey, shardNumber, type Shard } from './shard.js';
import type { VersionOrder } from './versions/order.js';
import { versionOrder } from './versions/version-order.js';

const MAX_REMEMBERED_PACKAGES = 5_000;

/** One ecosystem's index, as it is built, cached and stored. */
export interface IndexData {
  readonly age: AdvisoryAge;
  readonly warning: string | null;
  readonly shards: readonly Shard[];
  /** The rows of advisories that were entered by hand. They join the others through their aliases. */
  readonly entered?: Shard;
}

export class ShardedIndex implements AdvisoryIndex, IndexData {
  readonly age: AdvisoryAge;
  readonly warning: string | null;
  readonly shards: readonly Shard[];
  readonly entered: Shard | undefined;
  private readonly order: VersionOrder;
  private readonly matchers = new LRUCache<string, (version: string) => AdvisoryMatch[]>({
    max: MAX_REMEMBERED_PACKAGES,
    memoMethod: (key) => {
      const entriesIn = (shard: Shard | undefined): Entry[] =>
        shard ? findRows(shard, key).map(([, id, , entry]) => unpackEntry(id, entry)) : [];
      const [published, entered] = [
        entriesIn(this.shards[shardNumber(key, this.shards.length)]),
        entriesIn(this.entered),
      ];
      const matcher = packageMatcher([...published, ...entered], this.order);
      if (entered.length === 0) return matcher;
      return (version) =>
        matcher(version).map((match) =>
          published.some(({ id }) => id === match.id) ? match : { ...match, isOnlyEntered: true },
        );
    },
  });

  constructor({ age, warning, shards, entered }: IndexData) {
    this.age = age;
    this.warning = warning;
    this.shards = shards;
    this.entered = entered;
    this.order = versionOrder(age.ecosystem);
  }

  readonly matches = (name: string, version: string): readonly AdvisoryMatch[] =>
    this.matchers.memo(packageKey(this.order.normaliseName(name)))(version);
}
