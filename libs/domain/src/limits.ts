export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** No attempt starts this long after a run's request. */
export const ATTEMPT_LIMIT_MINUTES = 50;
/** A run that has not ended this long after its request fails. */
export const RUN_LIMIT_MINUTES = 90;
/** On one pull request. */
export const MAX_FIX_RUNS_AN_HOUR = 6;

/** Earlier servers can refuse a batch that guards several subjects (nats-server issue 8376). */
export const OLDEST_NATS = '2.15.0';
