import { APICallError } from 'ai';
import { messageOf } from '#domain';
import { retryAfterMsOf } from '#http';

const MAX_TRIES = 6;
const FIRST_WAIT_MS = 500;
const MAX_WAIT_MS = 120_000;
const MAX_MESSAGE_LENGTH = 300;
/** The request never left. */
const NOT_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|SSL/;

const REMEDIES: Record<number, string> = {
  401: ' Check SUTURE_MODEL_API_KEY.',
  403: ' Check SUTURE_MODEL_API_KEY.',
  404: ' Check SUTURE_MODEL and SUTURE_MODEL_URL.',
};

export interface Failure {
  readonly reason: string;
  readonly mayBeCharged: boolean;
  /** Until the next try. Not set when there should be none. */
  readonly waitMs: number | undefined;
}

/** What to make of a call that has now failed `tries` times in a row. `hide` takes the key out of the server's words. */
export function failureOf(error: unknown, tries: number, hide: (text: string) => string): Failure {
  const { statusCode: status = 200, responseHeaders, isRetryable } = APICallError.isInstance(error) ? error : {};
  const said = hide(messageOf(error)).slice(0, MAX_MESSAGE_LENGTH).replace(/\.?$/, '.');
  const wasRejected = status >= 300;
  const neverLeft = codesOf(error).some((code) => NOT_CONNECTED.test(code));
  const waitMs = retryAfterMsOf(responseHeaders?.['retry-after']) ?? FIRST_WAIT_MS * 2 ** (tries - 1);
  const isWorthRetrying = (!wasRejected || isRetryable) && tries < MAX_TRIES && waitMs <= MAX_WAIT_MS;
  return {
    reason: wasRejected
      ? `The model answered ${status}: ${said}${REMEDIES[status] ?? ''}`
      : `The call of the model failed: ${said}${neverLeft ? ' Check SUTURE_MODEL_URL.' : ''}`,
    mayBeCharged: !wasRejected && !neverLeft,
    waitMs: isWorthRetrying ? waitMs : undefined,
  };
}

function codesOf(error: unknown): string[] {
  if (typeof error !== 'object' || error === null) return [];
  const { code, cause } = error as { code?: unknown; cause?: unknown };
  return [String(code), ...codesOf(cause)];
}
