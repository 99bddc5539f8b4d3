import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { SUTURE } from './measure.js';
import { type Command, ROOT } from './programs.js';

export const READY = /Suture is ready at (\S+)/;
export const SERVING = /Serving .* at ([^"]+)/;

export interface Server {
  readonly url: string;
  readonly pid: number;
}

/** Runs `suture up`, and gives its address. */
export async function startSuture(env: NodeJS.ProcessEnv, cleanUp: AsyncDisposableStack): Promise<string> {
  return (await startServer([SUTURE, 'up', '--port', '0'], READY, env, cleanUp)).url;
}

/** Ends when the program prints its address. */
export async function startServer(
  [program, ...args]: Command,
  address: RegExp,
  env: NodeJS.ProcessEnv,
  cleanUp: AsyncDisposableStack,
): Promise<Server> {
  const child = spawn(program, args, { cwd: ROOT, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'close');
  cleanUp.defer(async () => {
    child.kill('SIGINT');
    await exited;
  });
  const started = Promise.withResolvers<Server>();
  const printed: string[] = [];
  for (const output of [child.stdout, child.stderr]) {
    createInterface(output).on('line', (line) => {
      const url = address.exec(line)?.[1];
      if (url) started.resolve({ url, pid: child.pid ?? NaN });
      else if (/"level":"error"/.test(line)) process.stderr.write(`${line}\n`);
      printed.push(line);
    });
  }
  void exited.then(() => started.reject(new Error(`${program} did not start:\n${printed.join('\n')}`)));
  return started.promise;
}
