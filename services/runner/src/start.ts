import { mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { lock } from 'proper-lockfile';
import type { RunnerOptions } from './command.js';
import { enrolled, fingerprintOf, readIdentity } from './identity.js';
import { Journal } from './journal.js';
import { secretsIn } from './output.js';
import { Runner } from './runner.js';
import { say } from './say.js';
import { addressOf, Server } from './server.js';

/** After which the lock of a runner that was killed is taken over. */
const STALE_MS = 3000;

export async function startRunner(options: RunnerOptions, localUrl: () => string | undefined): Promise<void> {
  const data = resolve(options.data);
  await mkdir(data, { recursive: true, mode: 0o700 });
  await using stack = new AsyncDisposableStack();
  stack.defer(await lockFolder(data));

  const token = options.token?.trim() || undefined;
  const known = await readIdentity(data);
  // `suture up` may have another port at each start.
  const url = addressOf(options.url || (known && !known.isLocal ? known.url : (localUrl() ?? known?.url)), options);
  const identity = await enrolled(data, { url, isLocal: !options.url && url === localUrl(), token }, known);

  const [draining, ending] = [new AbortController(), new AbortController()];
  const stop = (): void => (draining.signal.aborted ? ending : draining).abort();
  process.on('SIGINT', stop).on('SIGTERM', stop);
  // A reader of its log that has gone must not end a command half-way.
  process.stdout.on('error', () => {});

  const { allow, concurrency } = options;
  const secrets = [identity.credential, token ?? '', ...secretsIn(process.env, options.mask)];
  const runner = new Runner(new Server(url, identity.credential), await Journal.open(data), {
    identity,
    allow,
    concurrency,
    secrets,
    draining: draining.signal,
    ending: ending.signal,
  });
  say(`Runner ${identity.name} polls ${url}. It allows: ${allow.join(', ')}.`);
  say(`It trusts approvals signed by the key ${fingerprintOf(identity.approvalKey)}.`);
  await runner.run();
}

/** A second runner on the folder would report the first one's jobs as interrupted. */
async function lockFolder(data: string): Promise<() => Promise<void>> {
  const release = await lock(data, {
    lockfilePath: `${data}/lock`,
    stale: STALE_MS,
    retries: { retries: (STALE_MS + 2000) / 200, factor: 1, minTimeout: 200 },
    // As after a machine has slept. The journal still keeps each job to one start.
    onCompromised: () => say(`The lock on ${data} was lost.`),
  }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ELOCKED' ? new Error(`Another runner is using ${data}. Give each its own --data.`) : error;
  });
  return () => release().catch(() => {});
}
