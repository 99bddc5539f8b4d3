import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { ChangeKind } from './operations.generated.js';
import { type Operation, request } from './request.js';

const COSTLY_AFTER_MS = 10_000;

export interface ReadOptions {
  /** The changes after which it is read again. With none, it is read each time that it comes on screen. */
  readonly on: readonly ChangeKind[];
  readonly enabled?: boolean;
  /** Whether the last answer stays on screen while that to new variables is on its way. */
  readonly keepPrevious?: boolean;
}

export type Read<Result> = UseQueryResult<Result>;

export function useRead<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  {
    on,
    enabled,
    keepPrevious,
    costly,
    version,
  }: ReadOptions & {
    /** For a read of the whole backlog. It follows a change after some seconds, and so once for a burst of them. */
    readonly costly?: boolean;
    /** For what is large, and changes only with this. An answer for another version is never shown. */
    readonly version?: string | null;
  },
): Read<Result> {
  return useQuery({
    queryKey: [operation.toString(), variables, version],
    queryFn: ({ signal }) => request(operation, variables, signal),
    meta: { on, costly },
    refetchInterval: ({ state }) => Boolean(costly && state.isInvalidated) && COSTLY_AFTER_MS,
    enabled,
    gcTime: on.length === 0 ? 0 : undefined,
    placeholderData: keepPrevious ? (previous) => previous : undefined,
  });
}
