/** The wait that a Retry-After header asks for, in seconds or as a date. Undefined if it is neither. */
export function retryAfterMsOf(header: string | null | undefined, nowMs = Date.now()): number | undefined {
  const given = header ?? '';
  if (/^\d+(\.\d+)?$/.test(given)) return Number(given) * 1000;
  // `Date.parse` finds a date in almost any text with a number. HTTP's begin with the day of the week.
  const atMs = /^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)/.test(given) ? Date.parse(given) : NaN;
  return Number.isNaN(atMs) ? undefined : Math.max(0, atMs - nowMs);
}
