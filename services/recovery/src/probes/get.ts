import { readUpTo, whyUnanswered } from '#http';

const TIMEOUT_MS = 10_000;
const MAX_BYTES = 1024 * 1024;

export type Answer =
  | { readonly status: number; readonly text: string; readonly isWhole: boolean; readonly tookMs: number }
  | { readonly failure: string };

export async function get(url: URL, authorization: string, readsBody: boolean): Promise<Answer> {
  const headers = { 'user-agent': 'Suture', ...(authorization && { authorization }) };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const startedAtMs = performance.now();
  try {
    const { status, body } = await fetch(url, { headers, redirect: 'manual', signal });
    const tookMs = Math.round(performance.now() - startedAtMs);
    if (!readsBody) await body?.cancel();
    return { status, tookMs, ...(await readUpTo(readsBody ? body : null, MAX_BYTES)) };
  } catch (error) {
    return { failure: whyUnanswered(error, signal, TIMEOUT_MS) };
  }
}
