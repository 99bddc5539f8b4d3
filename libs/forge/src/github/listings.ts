import { LRUCache } from 'lru-cache';
import { type Answer, clockOf, type Failure } from './failures.js';
import type { Api } from './session.js';

const MAX_CACHED_LENGTH = 64 * 1024 * 1024;

interface Page<Item> {
  readonly items: readonly Item[];
  readonly isLast: boolean;
  /** By GitHub's clock. */
  readonly readAtMs: number;
}

/** Lists that are read again and again. GitHub's answer that one is unchanged does not count toward the rate limit. */
export class Listings {
  private readonly known = new LRUCache<string, { etag: string; json: string; isLast: boolean }>({
    maxSize: MAX_CACHED_LENGTH,
    sizeCalculation: ({ json }, key) => json.length + key.length,
  });

  async *pages<Item>(api: Api, route: string, query: object, fields: readonly string[]): AsyncGenerator<Page<Item>> {
    for (let page = 1, isLast = false; !isLast; page++) {
      const read = await this.read<Item>(api, route, { ...query, page }, fields);
      ({ isLast } = read);
      yield read;
    }
  }

  /** `fields` are those to keep of each item, at any depth. */
  async read<Item>(
    { octokit, repository }: Api,
    route: string,
    query: object,
    fields: readonly string[],
  ): Promise<Page<Item>> {
    const parameters = { ...repository, ...query };
    const key = JSON.stringify([route, parameters]);
    let listing = this.known.get(key);
    const answer: Answer = await octokit
      .request(route, { ...parameters, headers: listing ? { 'if-none-match': listing.etag } : {} })
      .catch((error: Failure) => {
        if (error.status === 304 && error.response) return error.response;
        throw error;
      });
    const { status, headers, data } = answer;
    if (status !== 304 || !listing) {
      // Some lists come inside an object, under a name of their own.
      const list = Array.isArray(data) ? data : Object.values(data ?? {}).find(Array.isArray);
      const json = JSON.stringify(list, [...fields]);
      listing = { etag: String(headers['etag']), json, isLast: !String(headers['link']).includes('rel="next"') };
      this.known.set(key, listing);
    }
    return { items: JSON.parse(listing.json) as Item[], isLast: listing.isLast, readAtMs: clockOf(headers) };
  }
}
