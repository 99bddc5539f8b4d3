import { Octokit } from 'octokit';
import pLimit from 'p-limit';
import { hasStatus } from './failures.js';
import type { Pace } from './pace.js';

const REQUEST_TIME_LIMIT_MS = 30_000;
/** A large file gets longer, as it needs on a slow line. */
const SLOWEST_UPLOAD_BYTES_PER_MS = 100;
/** GitHub allows 100. */
const MAX_CONCURRENT_REQUESTS = 80;
const MAX_RETRIES = 2;

/** An Octokit that repeats a read after a server error, and never a write, which may have taken effect. */
export function octokitFor(apiUrl: string): typeof Octokit {
  const limit = pLimit(MAX_CONCURRENT_REQUESTS);
  const timedFetch = (url: string, init: RequestInit & { body?: string }): Promise<Response> => {
    const timeLimitMs = REQUEST_TIME_LIMIT_MS + Math.ceil((init.body?.length ?? 0) / SLOWEST_UPLOAD_BYTES_PER_MS);
    return limit(() => fetch(url, { ...init, signal: AbortSignal.timeout(timeLimitMs) }));
  };

  return Octokit.plugin((octokit) => {
    octokit.hook.before('request', (options) => {
      // A copy, because the retry plugin counts tries in this object, and by default all requests share it.
      options.request = { ...options.request, ...(options.method !== 'GET' && { retries: 0 }) };
    });
  }).defaults({
    baseUrl: apiUrl.replace(/\/+$/, ''),
    userAgent: 'suture',
    request: { fetch: timedFetch },
    retry: { retries: MAX_RETRIES, doNotRetry: [400, 401, 403, 404, 409, 410, 422, 429, 451] },
    // The plugin spaces writes by seconds, and misses Enterprise Server's GraphQL and a bare Retry-After. `Pace` does not.
    throttle: { enabled: false },
  });
}

/** `token` is asked for each request, and asked to `renew` when GitHub no longer accepts the last one. */
export function withToken(octokit: Octokit, token: (options: { renew: boolean }) => Promise<string>): Octokit {
  octokit.hook.wrap('request', (request, options) => {
    const send = async (renew: boolean): Promise<Awaited<ReturnType<typeof request>>> => {
      options.headers.authorization = `token ${await token({ renew })}`;
      return request(options);
    };
    return send(false).catch((error: unknown) => {
      if (!hasStatus(error, 401)) throw error;
      return send(true);
    });
  });
  return octokit;
}

export function paced(octokit: Octokit, pace: Pace, beforeWrite?: () => Promise<void>, repository?: string): Octokit {
  octokit.hook.wrap('request', (request, options) =>
    pace.send(
      `${options.method} ${options.url}`,
      async () => {
        if (isWrite(options)) await beforeWrite?.();
        return request(options);
      },
      repository,
    ),
  );
  return octokit;
}

function isWrite({ method, url, query }: { method: string; url: string; query?: unknown }): boolean {
  const isQuery = typeof query === 'string' && /^\s*query\b/.test(query);
  return method !== 'GET' && !isQuery && !url.endsWith('/access_tokens');
}
