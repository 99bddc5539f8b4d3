import { hash } from 'node:crypto';
import { present } from '#events';

/** Each user of a seed has a sequence of its own, so the timing of one changes no other's choices. */
export class Random {
  private drawn = 0;

  constructor(
    private readonly seed: number,
    private readonly user: string,
  ) {}

  /** From 0, and below 1. */
  next(): number {
    return hash('sha256', `${this.seed} ${this.user} ${this.drawn++}`, 'buffer').readUInt32BE() / 2 ** 32;
  }

  between(least: number, most: number): number {
    return least + this.next() * (most - least);
  }

  pick<T>(choices: readonly T[]): T {
    return present(choices[Math.floor(this.next() * choices.length)]);
  }

  /** All of them in some order, then all again, so that a short run meets each. */
  *deal<T>(choices: readonly T[]): Generator<T, never> {
    for (;;) {
      const left = [...choices];
      while (left.length > 0) yield* left.splice(Math.floor(this.next() * left.length), 1);
    }
  }
}
