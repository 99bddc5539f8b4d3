import { setTimeout as sleep } from 'node:timers/promises';
import { dataOf, type GraphqlClient, type GraphqlResponse, type TypedDocument } from '#client';
import { dataDir, localConnection } from '../places.js';

export { accepted } from '#client';

const PAGE_SIZE = 1000;
const MAX_WAITS = 5;
const MAX_WAIT_SECONDS = 120;

export interface Connection {
  readonly url: string;
  readonly token: string;
}

export class Client implements GraphqlClient {
  constructor(
    private readonly connection: Connection,
    private readonly signal?: AbortSignal,
  ) {}

  /** `SUTURE_URL` and `SUTURE_TOKEN`, or else the stack that `suture up` is running. */
  static fromEnvironment(signal?: AbortSignal): Client {
    const { SUTURE_URL: url, SUTURE_TOKEN: token } = process.env;
    const local = localConnection();
    if (url && !/^https?:\/\//i.test(url)) throw new Error('SUTURE_URL must start with http:// or https://.');
    // The local token goes to no other address.
    if (url && url !== local?.url) return new Client({ url, token: token ?? '' }, signal);
    if (local) return new Client({ url: local.url, token: token || local.token }, signal);
    throw new Error(
      `No Suture is running on ${dataDir()}. Start one with \`suture up\`, set SUTURE_DATA to its --data, ` +
        'or set SUTURE_URL and SUTURE_TOKEN.',
    );
  }

  async request<Result, Variables>(
    document: TypedDocument<Result, Variables>,
    variables: NoInfer<Variables>,
  ): Promise<Result> {
    const { url } = this.connection;
    const answer = await this.post(JSON.stringify({ query: document.toString(), variables }))
      .then((response) => response.json() as Promise<GraphqlResponse<Result>>)
      .catch(() => {
        throw new Error(`Suture does not answer at ${url}. Check that it is running, and that SUTURE_URL is right.`);
      });
    return dataOf(answer, url);
  }

  /** A request that was over the rate limit did nothing, so it is safe to send again. */
  private async post(body: string): Promise<Response> {
    const { connection, signal } = this;
    const headers = { 'content-type': 'application/json', authorization: `Bearer ${connection.token}` };
    for (let waits = 0; ; waits++) {
      const response = await fetch(`${connection.url.replace(/\/+$/, '')}/graphql`, {
        method: 'POST',
        headers,
        body,
        signal,
      });
      const seconds = Number(response.headers.get('retry-after') ?? NaN);
      // With a challenge, it is the token that is wrong, and no wait mends that.
      const isWorthIt = response.status === 429 && !response.headers.has('www-authenticate');
      if (!isWorthIt || !(seconds <= MAX_WAIT_SECONDS) || waits === MAX_WAITS) return response;
      await response.body?.cancel();
      process.stderr.write(`Suture is limiting your requests. Waiting ${seconds} s.\n`);
      await sleep(seconds * 1000, undefined, { signal });
    }
  }
}

interface Page<Node> {
  readonly nodes: Node[];
  readonly pageInfo: { readonly hasNextPage: boolean; readonly endCursor: string | null };
}

/** Follows a list's cursors to its end, or to the limit. */
export async function allNodes<Node>(
  fetchPage: (page: { first: number; after: string | null }) => Promise<Page<Node>>,
  limit = Infinity,
): Promise<Node[]> {
  const all: Node[] = [];
  for (let after: string | null = null; ;) {
    const { nodes, pageInfo }: Page<Node> = await fetchPage({ first: Math.min(PAGE_SIZE, limit - all.length), after });
    all.push(...nodes);
    if (!pageInfo.hasNextPage || all.length >= limit) return all;
    after = pageInfo.endCursor;
  }
}
