import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Job, type JobReport, messageOf } from '#domain';
import { Output } from './output.js';
import { CLAIM_VARIABLE, ProcessTree } from './process-tree.js';
import type { Claim } from './server.js';

/** How long a process that left the group may keep the output open after the command has ended. */
const DRAIN_MS = 1000;

/** Runs the arguments as they are, with no shell and no input, to their end, their timeout or the signal. */
export async function execute(
  { argv: [program = '', ...args], timeoutSeconds }: Job,
  { actionId, claimId }: Claim,
  secrets: readonly string[],
  ending: AbortSignal,
): Promise<JobReport> {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('SUTURE_'));
  const env = { ...Object.fromEntries(inherited), SUTURE_ACTION_ID: actionId, [CLAIM_VARIABLE]: claimId };
  let child;
  try {
    child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'pipe'], detached: true });
    if (child.pid === undefined) throw (await once(child, 'error'))[0];
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    return {
      outcome: 'refused',
      reason: `The runner could not start it: ${isMissing ? 'no such program is there' : messageOf(error)}.`,
    };
  }
  await using tree = new ProcessTree(child.pid, claimId);
  const output = new Output();
  output.read(child.stdout);
  output.read(child.stderr);
  const exited = once(child, 'exit') as Promise<[number | null, NodeJS.Signals]>;
  const closed = once(child, 'close');

  const over = new AbortController();
  const cause = await Promise.race([
    exited.then(() => 'exit' as const),
    sleep(timeoutSeconds * 1000, 'timeout' as const, { signal: AbortSignal.any([ending, over.signal]) }).catch(
      () => 'stop' as const,
    ),
  ]);
  over.abort();
  if (cause !== 'exit') await tree.end();
  const [code, signal] = await exited;
  await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false })]);
  child.stdout.destroy();
  child.stderr.destroy();
  if (cause === 'stop') return { outcome: 'interrupted' };
  const exitCode = code ?? 128 + constants.signals[signal];
  return { outcome: 'finished', exitCode, timedOut: cause === 'timeout', output: output.masked(secrets) };
}
