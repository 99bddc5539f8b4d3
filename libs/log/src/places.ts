import pLimit, { type LimitFunction } from 'p-limit';
import { causedBy } from './cause.js';

/** How many handlers work at once. One that stands aside goes on without its place. */
export class Places {
  private readonly limit: LimitFunction;
  private readonly wanted = new Set<Promise<unknown>>();

  constructor(private readonly count: number) {
    this.limit = pLimit(count);
  }

  /** Waits until nothing waits for a place and one is free, and gives how many are. */
  async free(): Promise<number> {
    while (this.wanted.size >= this.count) await Promise.race(this.wanted);
    return this.count - this.wanted.size;
  }

  run<T>(work: () => Promise<T>): Promise<T> {
    return new Promise((resolve) => {
      const occupy = (): Promise<void> =>
        new Promise((standAside) => resolve(causedBy({ standAside }, async () => work()).finally(standAside)));
      const place = this.limit(occupy).finally(() => this.wanted.delete(place));
      this.wanted.add(place);
    });
  }
}
