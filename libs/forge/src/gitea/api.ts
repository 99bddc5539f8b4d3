import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { Refusal } from '#domain';
import { retryAfterMsOf } from '#http';

const REQUEST_TIME_LIMIT_MS = 30_000;
const MAX_REQUESTS_AT_ONCE = 8;
/** Counts redirects, waits and retries together. */
const MAX_TRIES = 6;
const MAX_RETRIES = 2;
const FIRST_PAUSE_MS = 250;
const MAX_RATE_LIMIT_WAIT_MS = 120_000;
const PAGE_SIZE = 50;
const MAX_PAGES = 1000;
const MAX_COMPLAINT_LENGTH = 300;
const PERMANENT_STATUSES = [400, 401, 403, 404, 405, 409, 410, 412, 413, 422, 423];

type Method = 'GET' | 'POST' | 'PATCH' | 'DELETE';
type Query = Readonly<Record<string, string>>;

interface Answer {
  readonly status: number;
  readonly headers: Headers;
  readonly text: string;
}

/** An answer that asking again will not change. */
export class GiteaRefusal extends Refusal {
  constructor(
    readonly status: number,
    message: string,
    /** In Gitea's own words. */
    readonly complaint: string,
  ) {
    super('FORGE_REFUSED', message);
  }
}

/** For `catch`: undefined if Gitea answered with one of these statuses. */
export function ignoring(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof GiteaRefusal && statuses.includes(error.status)) return undefined;
    throw error;
  };
}

/** Waits for rate limits, never repeats a POST that may have taken effect, and shows the token to no other address. */
export class GiteaApi {
  private readonly root: string;
  private readonly inTurn = pLimit(MAX_REQUESTS_AT_ONCE);

  constructor(
    webUrl: string,
    private readonly token: string,
    private readonly beforeWrite?: () => Promise<void>,
  ) {
    this.root = `${webUrl}/api/v1/`;
  }

  async call<Body>(method: Method, path: string, body?: object): Promise<Body> {
    return this.parse<Body>(await this.send(method, path, body));
  }

  async list<Item>(path: string, query: Query = {}): Promise<Item[]> {
    return (await this.datedList<Item>(path, query)).items;
  }

  /** `asOfMs` is a time, by Gitea's clock, before it began to answer. */
  async datedList<Item>(path: string, query: Query): Promise<{ items: Item[]; asOfMs: number }> {
    const items: Item[] = [];
    const startedMs = performance.now();
    let asOfMs;
    for (let page = 1; page <= MAX_PAGES; page++) {
      const search = new URLSearchParams({ ...query, limit: String(PAGE_SIZE), page: String(page) });
      const answer = await this.send('GET', `${path}?${search.toString()}`);
      asOfMs ??= (Date.parse(answer.headers.get('date') ?? '') || Date.now()) - (performance.now() - startedMs);
      const found = this.parse<Item[] | null>(answer) ?? [];
      items.push(...found);
      // A short page need not be the last: the server may cap its size, and the total counts items that are hidden.
      const total = Number(answer.headers.get('x-total-count'));
      if (items.length >= total || (found.length === 0 && page * PAGE_SIZE >= total)) return { items, asOfMs };
    }
    throw new Refusal(
      'TOO_LARGE',
      `Gitea has more than ${MAX_PAGES} pages of ${path}, which is more than Suture reads.`,
    );
  }

  private async send(method: Method, path: string, body?: object): Promise<Answer> {
    let url = this.root + path;
    for (let tries = 1; ; tries++) {
      if (method !== 'GET') await this.beforeWrite?.();
      const answer = await this.inTurn(() => this.fetchOnce(method, url, body));
      if (answer.status >= 200 && answer.status < 300) return answer;
      const location = answer.status < 400 && answer.headers.get('location');
      if (location) url = this.redirected(url, location);
      const pauseMs = location ? 0 : pauseBeforeRetry(method, answer, tries);
      if (pauseMs === undefined || tries === MAX_TRIES) throw failureOf(`${method} ${path.split('?')[0]}`, answer);
      await sleep(pauseMs);
    }
  }

  /** The status is 0 when nothing answered. */
  private async fetchOnce(method: Method, url: string, body?: object): Promise<Answer> {
    try {
      const response = await fetch(url, {
        method,
        headers: { authorization: `token ${this.token}`, 'content-type': 'application/json', 'user-agent': 'suture' },
        body: JSON.stringify(body),
        redirect: 'manual',
        signal: AbortSignal.timeout(REQUEST_TIME_LIMIT_MS),
      });
      return { status: response.status, headers: response.headers, text: await response.text() };
    } catch (error) {
      const { message, cause } = error as Error & { cause?: Error };
      return { status: 0, headers: new Headers(), text: (cause?.message || message).replaceAll(this.token, '…') };
    }
  }

  /** Gitea redirects from a repository's former name. */
  private redirected(from: string, location: string): string {
    const { href, origin, pathname } = new URL(location, from);
    if (href.startsWith(this.root)) return href;
    throw new Refusal(
      'FORGE_REFUSED',
      `Gitea redirected to ${origin}${pathname}, and Suture sends its token only to ${this.root}. Check SUTURE_GITEA_URL.`,
    );
  }

  private parse<Body>({ text }: Answer): Body {
    try {
      return JSON.parse(text || 'null') as Body;
    } catch {
      throw new Error(`${this.root} did not answer with JSON. Check that SUTURE_GITEA_URL is the address of Gitea.`);
    }
  }
}

function pauseBeforeRetry(method: Method, { status, headers }: Answer, tries: number): number | undefined {
  const mayRetry = method !== 'POST' && tries <= MAX_RETRIES && (status === 0 || status >= 500);
  if (status !== 429 && !mayRetry) return undefined;
  const pauseMs = retryAfterMsOf(headers.get('retry-after')) ?? FIRST_PAUSE_MS * 2 ** (tries - 1);
  return pauseMs <= MAX_RATE_LIMIT_WAIT_MS ? pauseMs : undefined;
}

function failureOf(request: string, { status, text }: Answer): Error {
  const complaint = messageIn(text)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .slice(0, MAX_COMPLAINT_LENGTH);
  if (status === 0) return new Error(`Gitea did not answer ${request}: ${complaint}`);
  const remedy = status === 401 ? ' (check SUTURE_GITEA_TOKEN)' : '';
  const message = `Gitea answered ${status} to ${request}: ${complaint}${remedy}`;
  return PERMANENT_STATUSES.includes(status) ? new GiteaRefusal(status, message, complaint) : new Error(message);
}

function messageIn(text: string): string {
  try {
    return String((JSON.parse(text) as { message?: string }).message ?? text);
  } catch {
    return text;
  }
}
