import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import type { ChangeKind } from './operations.generated.js';
import { hasCode } from './request.js';

declare module '@tanstack/react-query' {
  interface Register {
    queryMeta: { readonly on: readonly ChangeKind[]; readonly costly?: boolean };
  }
}

export const ME_KEY = ['me'];

/** Asking who is signed in is what leads to the sign-in page. */
function noticeEndOfSession(error: Error): void {
  if (hasCode(error, 'UNAUTHENTICATED')) void cache.invalidateQueries({ queryKey: ME_KEY }, { cancelRefetch: false });
}

export const cache: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onError: (error, { queryKey }) => (queryKey[0] === ME_KEY[0] ? undefined : noticeEndOfSession(error)),
  }),
  mutationCache: new MutationCache({ onError: noticeEndOfSession }),
  defaultOptions: {
    // The browser's idea of being offline says nothing about a server on loopback.
    queries: {
      networkMode: 'always',
      refetchOnWindowFocus: false,
      retry: (failures, error) => failures < 2 && hasCode(error, 'UNREACHABLE', 'UNAVAILABLE', 'RATE_LIMITED'),
    },
    // Nor may an approval be kept, and sent when nobody is looking.
    mutations: { networkMode: 'always' },
  },
});

/** Reads again what is on screen and depends on any of those. */
export async function refresh(kinds: ReadonlySet<ChangeKind> = new Set(['EVERYTHING'])): Promise<void> {
  const queries = cache
    .getQueryCache()
    .findAll()
    .filter(({ meta }) => meta?.on.some((kind) => kinds.has('EVERYTHING') || kinds.has(kind)));
  // A read that is under way may have begun before the change.
  await Promise.allSettled(
    queries.flatMap(({ promise, state }) => (promise && state.fetchStatus === 'fetching' ? [promise] : [])),
  );
  // A costly one is only marked, and `useRead` reads it again in its own time.
  await cache.invalidateQueries({ predicate: (query) => queries.includes(query), refetchType: 'none' });
  await cache.refetchQueries({ predicate: (query) => queries.includes(query) && !query.meta?.costly, type: 'active' });
}
