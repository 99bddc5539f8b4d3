import { setTimeout as sleep } from 'node:timers/promises';

const GIVE_UP_MS = 600_000;

/** Gives the first thing that is found. The wait between two looks is the error of a time that ends with it. */
export async function until<T>(look: () => T | false | Promise<T | false>, everyMs = 10): Promise<T> {
  for (const giveUpAtMs = Date.now() + GIVE_UP_MS; Date.now() < giveUpAtMs; await sleep(everyMs)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error('Suture did not get there in ten minutes.');
}
