const TIMEOUT_MS = 10_000;
const MAX_BYTES = 1024 * 1024;

export type Answer =
  | { readonly status: number; readonly text: string; readonly isWhole: boolean; readonly tookMs: number }
  | { readonly failure: string };

/** A failure is in Suture's own words, since those of `fetch` may quote a header. */
export async function get(url: URL, authorization: string, readsBody: boolean): Promise<Answer> {
  const headers = { 'user-agent': 'Suture', ...(authorization && { authorization }) };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const startedAtMs = performance.now();
  try {
    const { status, body } = await fetch(url, { headers, redirect: 'manual', signal });
    const tookMs = Math.round(performance.now() - startedAtMs);
    if (!readsBody) await body?.cancel();
    return { status, tookMs, ...(await startOf(readsBody ? body : null)) };
  } catch (error) {
    if (signal.aborted) return { failure: `It did not answer within ${TIMEOUT_MS / 1000} s.` };
    const { code } = (error as { cause?: { code?: unknown } }).cause ?? {};
    return { failure: `It could not be reached${typeof code === 'string' ? ` (${code})` : ''}.` };
  }
}

async function startOf(body: ReadableStream<Uint8Array> | null): Promise<{ text: string; isWhole: boolean }> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > MAX_BYTES) break;
  }
  return { text: Buffer.concat(chunks).toString('utf8', 0, MAX_BYTES), isWhole: length <= MAX_BYTES };
}
