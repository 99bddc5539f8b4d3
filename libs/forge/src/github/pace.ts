import { setTimeout as sleep } from 'node:timers/promises';
import { record } from '#telemetry';
import { type Answer, type Failure, rateLimitWaitMs } from './failures.js';
import { WriteBudget } from './write-budget.js';

const MAX_RATE_LIMIT_WAITS = 6;

// GitHub's secondary rate limits. An endpoint takes 900 points a minute, and a write costs five.
const ENDPOINT_LIMITS = [{ count: 180, perMs: 60_000 }];
const CONTENT_LIMITS = [
  { count: 80, perMs: 60_000 },
  { count: 500, perMs: 3_600_000 },
];
const CREATES_CONTENT = /^POST .*\/(pulls|comments|reviews|requested_reviewers)$/;

/** Keeps one installation's requests within GitHub's rate limits, whichever of its tokens they use. */
export class Pace {
  private readonly content = new WriteBudget(CONTENT_LIMITS);
  private readonly byEndpoint = new Map<string, WriteBudget>();
  private pausedUntilMs = 0;
  private hourly: { limit: number; remaining: number; resetAtMs: number } | undefined;

  /** The primary limit of the REST API, once an answer has told it. */
  get quota(): { readonly limit: number; readonly remaining: number } | undefined {
    const { hourly } = this;
    return hourly && hourly.resetAtMs <= Date.now() ? { ...hourly, remaining: hourly.limit } : hourly;
  }

  /** A request that met a rate limit had no effect, so even a write is sent again. */
  async send<Reply extends Answer>(endpoint: string, request: () => Promise<Reply>): Promise<Reply> {
    const turnMs = this.budgetOf(endpoint)?.reserve(performance.now());
    if (turnMs) await sleep(turnMs);
    for (let waits = 0; waits < MAX_RATE_LIMIT_WAITS; waits++) {
      try {
        const reply = await this.afterPause(request);
        if (!this.pausesFor(reply, waits)) return reply;
      } catch (error) {
        if (!this.pausesFor((error as Failure).response, waits)) throw error;
      }
    }
    return this.afterPause(request);
  }

  private async afterPause<Reply>(request: () => Promise<Reply>): Promise<Reply> {
    while (performance.now() < this.pausedUntilMs) await sleep(this.pausedUntilMs - performance.now());
    return request();
  }

  /** Every request pauses, because GitHub may ban an App that keeps asking. */
  private pausesFor(answer: Answer | undefined, earlierWaits: number): boolean {
    if (answer) this.noteQuota(answer);
    const waitMs = answer && rateLimitWaitMs(answer, earlierWaits);
    if (waitMs === undefined) return false;
    record('suture.forge.rate_limited', 1, { forge: 'github' });
    this.pausedUntilMs = Math.max(this.pausedUntilMs, performance.now() + waitMs);
    return true;
  }

  private noteQuota({ headers }: Answer): void {
    const told = (name: string): number => Number(headers[`x-ratelimit-${name}`]);
    if (headers['x-ratelimit-resource'] !== 'core') return;
    this.hourly = { limit: told('limit'), remaining: told('remaining'), resetAtMs: told('reset') * 1000 };
  }

  private budgetOf(endpoint: string): WriteBudget | undefined {
    if (endpoint.startsWith('GET ') || endpoint.endsWith('/access_tokens')) return undefined;
    if (CREATES_CONTENT.test(endpoint)) return this.content;
    if (!this.byEndpoint.has(endpoint)) this.byEndpoint.set(endpoint, new WriteBudget(ENDPOINT_LIMITS));
    return this.byEndpoint.get(endpoint);
  }
}
