import { GitStore } from './git-store.js';

/** One store for each repository. Callers share a store, and so its fetches. */
export class GitStores {
  private readonly stores = new Map<string, { readonly dir: string; readonly store: GitStore }>();

  /** A repository's folder may change, and its store then starts empty. */
  constructor(private readonly dirOf: (repositoryId: string) => string) {}

  of(repositoryId: string): GitStore {
    const [dir, known] = [this.dirOf(repositoryId), this.stores.get(repositoryId)];
    const store = known?.dir === dir ? known.store : new GitStore(dir);
    this.stores.set(repositoryId, { dir, store });
    return store;
  }
}
