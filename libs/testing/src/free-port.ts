import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

const given = new Set<number>();

/**
 * For a program that cannot be asked to choose one. It is below those that the kernel hands out, so that nothing takes
 * it before the program starts, or while it restarts.
 */
export async function freePort(): Promise<number> {
  const port = randomInt(11_000, 32_000);
  if (given.has(port)) return freePort();
  given.add(port);
  const probe = createServer().listen(port, '127.0.0.1');
  try {
    await once(probe, 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    return freePort();
  }
  await once(probe.close(), 'close');
  return port;
}
