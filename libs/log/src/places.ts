import pLimit, { type LimitFunction } from 'p-limit';
import { causedBy } from './cause.js';

/** How many handlers work at once. One that stands aside goes on without its place. */
export class Places {
  private readonly limit: LimitFunction;
  private wanted = 0;
  private onLeaving: (() => void) | undefined;

  constructor(private readonly count: number) {
    this.limit = pLimit(count);
  }

  /** Waits until nothing waits for a place and one is free, and gives how many are. For one caller at a time. */
  async free(): Promise<number> {
    while (this.wanted >= this.count) await new Promise<void>((wake) => (this.onLeaving = wake));
    return this.count - this.wanted;
  }

  run<T>(work: () => Promise<T>): Promise<T> {
    this.wanted++;
    return new Promise((resolve) => {
      const occupy = (): Promise<void> =>
        new Promise((standAside) => resolve(causedBy({ standAside }, async () => work()).finally(standAside)));
      void this.limit(occupy).finally(() => {
        this.wanted--;
        this.onLeaving?.();
      });
    });
  }
}
