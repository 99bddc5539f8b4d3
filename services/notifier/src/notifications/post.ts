import { DAY_MS, type EndpointAnswer } from '#domain';
import { retryAfterMsOf, whyUnanswered } from '#http';
import type { Dialect } from './dialect.js';
import type { Endpoint } from './endpoints.js';

const TIMEOUT_MS = 15_000;
const MAX_RETRY_AFTER_MS = DAY_MS;
/** Such as Slack's `channel_is_archived`. Nothing else of an answer is kept, as it may quote the address. */
const ERROR_WORD = /^[a-z]{1,20}(_[a-z]{1,20}){1,5}$/;

/** One request. Its failure is in Suture's own words, since those of `fetch` may hold the address. */
export async function post(
  dialect: Dialect,
  { url, secrets }: Endpoint,
  { id, body }: { readonly id: string; readonly body: string },
  timeoutMs = TIMEOUT_MS,
): Promise<EndpointAnswer> {
  const headers = {
    'content-type': 'application/json',
    'user-agent': 'Suture',
    ...dialect.headersOf(id, body, secrets),
  };
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal });
    const { ok, status: httpStatus } = response;
    if (ok) {
      await response.body?.cancel().catch(() => undefined);
      return { httpStatus };
    }
    const said = await startOf(response).catch(() => '');
    const word = ERROR_WORD.test(said) && !url.includes(said) ? ` (${said})` : '';
    const waitMs = retryAfterMsOf(response.headers.get('retry-after'));
    return {
      httpStatus,
      failure: `It answered ${httpStatus}${httpStatus < 400 ? ', and a redirect is not followed' : word}.`,
      isFinal: dialect.isFinal(httpStatus),
      retryAfterMs: waitMs ? Math.min(waitMs, MAX_RETRY_AFTER_MS) : undefined,
    };
  } catch (error) {
    return { failure: whyUnanswered(error, signal, timeoutMs) };
  }
}

/** The first chunk alone, however long the answer is. */
async function startOf({ body }: Response): Promise<string> {
  for await (const chunk of body ?? [])
    return Buffer.from(chunk as Uint8Array)
      .toString('utf8', 0, 200)
      .trim();
  return '';
}
