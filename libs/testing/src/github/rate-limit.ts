import type { Reply } from './holds.js';

/** Requests that were already on their way are not held against the client. */
const IN_FLIGHT_MS = 500;
const HOURLY_LIMIT = 5000;

export interface RateLimitOptions {
  /** A secondary limit says how long to wait, and the primary one when it resets. */
  readonly kind?: 'primary' | 'secondary';
  readonly seconds?: number;
}

export class RateLimit {
  unchangedReplies = 0;
  private readonly coming: RateLimitOptions[] = [];
  private answered = 0;
  private ban = { fromMs: 0, untilMs: 0 };

  constructor(private readonly violations: string[]) {}

  limitNext(count: number, options: RateLimitOptions = {}): void {
    this.coming.push(...Array.from({ length: count }, () => options));
  }

  /** The headers of a REST answer. Only `limitNext` has one refused. */
  count(): Record<string, string> {
    return {
      'x-ratelimit-resource': 'core',
      'x-ratelimit-limit': String(HOURLY_LIMIT),
      'x-ratelimit-remaining': String(Math.max(1, HOURLY_LIMIT - ++this.answered)),
      'x-ratelimit-reset': String(Math.ceil(Date.now() / 3_600_000) * 3600),
    };
  }

  /** The answer to a request that is over the limit. */
  refusal(api: 'rest' | 'graphql'): Reply | undefined {
    const nowMs = Date.now();
    if (nowMs > this.ban.fromMs && nowMs < this.ban.untilMs) this.violations.push('A rate limit was not waited for');
    const limit = this.coming.shift();
    if (!limit) return undefined;
    const { kind = 'secondary', seconds = 1 } = limit;
    const reset = Math.floor(nowMs / 1000) + seconds;
    // Less a moment, since a timer can be early.
    this.ban = {
      fromMs: nowMs + IN_FLIGHT_MS,
      untilMs: (kind === 'primary' ? reset * 1000 : nowMs + seconds * 1000) - 50,
    };
    if (kind === 'secondary') {
      const message = 'You have exceeded a secondary rate limit.';
      return { status: 403, headers: { 'retry-after': String(seconds) }, body: { message } };
    }
    const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(reset) };
    const message = 'API rate limit exceeded for this installation.';
    return api === 'rest'
      ? { status: 403, headers, body: { message } }
      : { status: 200, headers, body: { errors: [{ type: 'RATE_LIMITED', message }] } };
  }
}
