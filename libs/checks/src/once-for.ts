import type { Candidate } from './check.js';

/** Work that several checks of one candidate share. */
export function onceFor<Result>(work: (candidate: Candidate) => Promise<Result>): typeof work {
  const begun = new WeakMap<Candidate, Promise<Result>>();
  return (candidate) => {
    const result = begun.get(candidate) ?? work(candidate);
    begun.set(candidate, result);
    return result;
  };
}
