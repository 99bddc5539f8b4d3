import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sha256 } from '#domain';
import { retryAfterMsOf } from '#http';
import { RegistryUnavailable } from '../ecosystem.js';

export interface MetadataRequest<T> {
  /** Names the request in errors, which must not hold the address: "the npm registry for left-pad". */
  readonly subject: string;
  readonly url: string;
  readonly authorization: string | undefined;
  readonly cacheDir: string;
  /** See `Registries.generation`. */
  readonly generation?: number;
  readonly signal: AbortSignal;
  /** JSON unless this says otherwise. */
  readonly accept?: string;
  /** Whether a cached answer is fresh for ever. */
  readonly immutable?: boolean;
  /** What `trim` is given, in place of the parsed JSON. */
  readonly read?: (response: Response) => Promise<unknown>;
  /** Reduces the answer to what is worth keeping. */
  trim(answer: unknown): T;
}

interface Cached<T> {
  readonly freshUntilMs: number;
  /** Absent for what never changes. */
  readonly generation?: number;
  readonly etag: string | null;
  /** Absent for a file that is not there. */
  readonly value?: T;
}

const MAX_FRESH_SECONDS = 300;
const NOT_THERE = [404, 410];
const MAX_TRIES = 4;
const FIRST_RETRY_MS = 200;
const MAX_RETRY_MS = 60_000;
const TIMEOUT_MS = 120_000;

/** Fetches through a cache on disk. Undefined for what the registry does not have. Throws `RegistryUnavailable`. */
export async function cachedFetch<T>(request: MetadataRequest<T>): Promise<T | undefined> {
  const path = join(request.cacheDir, `${sha256(`${request.url} ${request.authorization}`)}.json`);
  const cached = stored<T>(path);
  const { generation = 0 } = request;
  if (cached && Date.now() < cached.freshUntilMs && (cached.generation ?? generation) >= generation)
    return cached.value;

  const { status, headers, answer } = await fetchWithRetries(request, cached?.etag);
  const isMissing = NOT_THERE.includes(status);
  // A package may be published at any moment, but an index that lacks a wheel's metadata is asked for it at every step.
  if (isMissing && !request.immutable) return undefined;
  const value = isMissing ? undefined : status === 304 && cached ? cached.value : request.trim(answer);
  const maxAge = Number(/max-age=(\d+)/.exec(headers.get('cache-control') ?? '')?.[1] ?? Infinity);
  const freshness =
    request.immutable && !isMissing
      ? { freshUntilMs: Number.MAX_SAFE_INTEGER }
      : { freshUntilMs: Date.now() + Math.min(maxAge, MAX_FRESH_SECONDS) * 1000, generation };
  // A cache that cannot be written only makes the next run slower.
  await store(request.cacheDir, path, { ...freshness, etag: isMissing ? null : headers.get('etag'), value }).catch(
    () => undefined,
  );
  return value;
}

/** A fix reads hundreds of these, and doing so without the thread pool takes a fraction of the time. */
function stored<T>(path: string): Cached<T> | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as Cached<T>;
  } catch {
    return undefined;
  }
}

async function store(dir: string, path: string, cached: Cached<unknown>): Promise<void> {
  const temporary = `${path}.${randomUUID()}`;
  await mkdir(dir, { recursive: true, mode: 0o700 });
  await writeFile(temporary, JSON.stringify(cached));
  await rename(temporary, path);
}

async function fetchWithRetries(
  { subject, url, authorization, accept = 'application/json', read, signal }: MetadataRequest<unknown>,
  etag: string | null | undefined,
): Promise<{ status: number; headers: Headers; answer?: unknown }> {
  const sent = {
    accept,
    ...(authorization && { authorization }),
    ...(etag && { 'if-none-match': etag }),
  };
  for (let tries = 1; ; tries++) {
    let trouble: string;
    let waitMs = FIRST_RETRY_MS * 2 ** (tries - 1);
    try {
      const response = await fetch(url, {
        headers: sent,
        signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
      });
      const { status, headers } = response;
      if (response.ok) return { status, headers, answer: await (read ? read(response) : response.json()) };
      await response.body?.cancel();
      if (status === 304 || NOT_THERE.includes(status)) return { status, headers };
      if (status !== 429 && status < 500) {
        throw new RegistryUnavailable(`A request to ${subject} was refused (${status}). Check the credentials for it.`);
      }
      trouble = `status ${status}`;
      waitMs = retryAfterMsOf(headers.get('retry-after')) ?? waitMs;
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof RegistryUnavailable) throw error;
      const { name, cause } = error as Error & { cause?: { code?: string } };
      trouble = name === 'SyntaxError' ? 'its answer is not JSON' : (cause?.code ?? name);
    }
    if (tries === MAX_TRIES) {
      throw new RegistryUnavailable(
        `Could not reach ${subject} (${trouble}). Check its address and the network, and try again.`,
      );
    }
    await sleep(Math.min(waitMs, MAX_RETRY_MS), undefined, { signal });
  }
}
