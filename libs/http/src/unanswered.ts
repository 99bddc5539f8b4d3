/** Why a `fetch` with that time limit failed, in Suture's own words, since its own may hold the address or a header. */
export function whyUnanswered(error: unknown, timeout: AbortSignal, timeoutMs: number): string {
  if (timeout.aborted) return `It did not answer within ${timeoutMs / 1000} s.`;
  const { code } = (error as { cause?: { code?: unknown } }).cause ?? {};
  return `It could not be reached${typeof code === 'string' ? ` (${code})` : ''}.`;
}
