import { judgeCi, MINUTE_MS, Refusal, unreadableCi } from '#domain';
import type { Ci } from '#events';
import type { ConnectedRepository } from './forge-access.js';

/** As the forge has it now. A forge that refuses to say, as for a missing permission, has no green CI. */
export async function readCi({ access }: Pick<ConnectedRepository, 'access'>, commit: string): Promise<Ci> {
  try {
    return judgeCi(commit, await access.ci(commit));
  } catch (error) {
    if (error instanceof Refusal) return unreadableCi(commit, error.message);
    throw error;
  }
}

/** When to ask the forge again about what has been awaited since then: after a tenth of the time so far, within bounds. */
export function nextLookAfter(sinceMs: number, nowMs: number): number {
  return Math.round(nowMs + Math.min(Math.max((nowMs - sinceMs) / 10, 15_000), 15 * MINUTE_MS));
}
