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
/** What one repository may take of each. The rest is kept for the others. */
const SHARE = 3 / 4;
const CREATES_CONTENT = /^POST .*\/(pulls|comments|reviews|requested_reviewers)$/;

/** Keeps one installation's requests within GitHub's rate limits, whichever of its tokens they use. */
export class Pace {
  private readonly budgets = new Map<string, WriteBudget>();
  private pausedUntilMs = 0;
  private hourly: { limit: number; remaining: number; resetAtMs: number } | undefined;

  /** The primary limit of the REST API, once an answer has told it. */
  get quota(): { readonly limit: number; readonly remaining: number } | undefined {
    const { hourly } = this;
    return hourly && hourly.resetAtMs <= Date.now() ? { ...hourly, remaining: hourly.limit } : hourly;
  }

  /** A request that met a rate limit had no effect, so even a write is sent again. */
  async send<Reply extends Answer>(
    endpoint: string,
    request: () => Promise<Reply>,
    repository?: string,
  ): Promise<Reply> {
    for (const sharer of repository ? [repository, undefined] : [undefined]) {
      const turnMs = this.budgetOf(endpoint, sharer)?.reserve(performance.now());
      if (turnMs) await sleep(turnMs, undefined, { ref: false });
    }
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

  /** That of one repository, or else of them all. */
  private budgetOf(endpoint: string, repository: string | undefined): WriteBudget | undefined {
    if (endpoint.startsWith('GET ') || endpoint.endsWith('/access_tokens')) return undefined;
    const [kind, limits] = CREATES_CONTENT.test(endpoint) ? ['content', CONTENT_LIMITS] : [endpoint, ENDPOINT_LIMITS];
    const [key, share] = repository ? [`${kind} ${repository}`, SHARE] : [kind, 1];
    const budget = this.budgets.get(key) ?? new WriteBudget(limits.map((it) => ({ ...it, count: it.count * share })));
    this.budgets.set(key, budget);
    return budget;
  }
}
