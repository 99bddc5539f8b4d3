// The program of a sandbox's pod. It takes one job from the worker that made the pod, runs it, and reports back.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { type ClientRequest, type IncomingMessage, request } from 'node:http';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { deserialize } from 'node:v8';
import { LimitExceeded } from '../limits.js';
import { javaVariables } from '../linux/java.js';
import type { Proxy } from '../proxy/proxy.js';
import { proxyVariables } from '../proxy/variables.js';
import { runJob } from '../run-job.js';
import { type Order, type Outcome, POD_VARIABLES, PROXY_PORT } from './protocol.js';

/** A network policy can take some seconds to reach a new pod, whether it opens the way or closes it. */
const POLICY_TRIES = 10;
const TRY_EVERY_MS = 500;
const CANARY_SILENT_MS = 500;
const CANARY_TRIES = 3;
const CONNECT_WITHIN_MS = 3000;

const worker = new URL(process.env[POD_VARIABLES.worker] ?? '');

function ask(method: string, path: string, token: string): ClientRequest {
  return request(worker, { method, path, agent: false, headers: { authorization: token } });
}

async function answerTo(asking: ClientRequest): Promise<IncomingMessage> {
  const [response] = (await once(asking, 'response')) as [IncomingMessage];
  if (response.statusCode !== 200) throw new Error(`The worker answered ${response.statusCode}: the job is over.`);
  return response;
}

async function reaches(port: number, withinMs: number): Promise<boolean> {
  const socket = connect(port, worker.hostname.replaceAll(/[[\]]/g, ''));
  return once(socket, 'connect', { signal: AbortSignal.timeout(withinMs) })
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** One silence may be only a lost packet, or a busy node. */
async function isClosed(port: number): Promise<boolean> {
  for (let tries = 0; tries < CANARY_TRIES; tries++) if (await reaches(port, CANARY_SILENT_MS)) return false;
  return true;
}

async function soon(holds: () => Promise<boolean>): Promise<boolean> {
  for (let tries = 0; tries < POLICY_TRIES; tries++) {
    if (await holds()) return true;
    await sleep(TRY_EVERY_MS);
  }
  return false;
}

async function takeOrder(): Promise<Order> {
  if (!(await soon(() => reaches(Number(worker.port), CONNECT_WITHIN_MS))))
    throw new Error(`Cannot reach ${worker.host}.`);
  const response = await answerTo(ask('GET', '/job', process.env[POD_VARIABLES.token] ?? '').end());
  // The worker has the result, or has given up. The pod's other processes end with this one.
  response.on('error', () => {}).once('close', () => process.exit(0));
  const bytes = Buffer.allocUnsafe(Number(response.headers['order-bytes']));
  return new Promise((resolve) => {
    let filled = 0;
    response.on('data', (chunk: Buffer) => {
      if ((filled += chunk.copy(bytes, filled)) === bytes.length) resolve(deserialize(bytes) as Order);
    });
  });
}

async function fetchPrograms(token: string): Promise<void> {
  const tar = spawn('tar', ['-x', '--ignore-zeros', '-C', '/'], { stdio: ['pipe', 'inherit', 'inherit'] });
  const response = await answerTo(ask('GET', '/programs', token).end());
  const [[code]] = await Promise.all([once(tar, 'exit') as Promise<[number]>, pipeline(response, tar.stdin)]);
  if (code !== 0) throw new Error("the job's programs could not be unpacked");
}

/** Carries each connection to the job's proxy, which is in the worker, with the credentials. */
async function relay(token: string, certificate: string | undefined, dir: string): Promise<Proxy> {
  const carry = async (socket: Socket): Promise<void> => {
    const [, tunnel] = (await once(ask('CONNECT', 'proxy', token).end(), 'connect')) as [unknown, Socket];
    await pipeline(socket, tunnel.setNoDelay(), socket);
  };
  const server = createServer({ noDelay: true }, (socket) => {
    carry(socket.on('error', () => {})).catch(() => socket.destroy());
  });
  await once(server.listen(PROXY_PORT, '127.0.0.1'), 'listening');
  const file = join(dir, 'ca.pem');
  if (certificate) await writeFile(file, certificate);
  const env = proxyVariables(`http://127.0.0.1:${PROXY_PORT}`, certificate && file);
  return { env, failures: [], close: () => server.close() };
}

async function carryOut({ token, canaryPort, hasPrograms, proxy, ...job }: Order): Promise<Outcome> {
  if (!(await soon(() => isClosed(canaryPort)))) return { unconfined: true };
  if (hasPrograms) await fetchPrograms(token);
  const { changed, ...ran } = await runJob(
    { ...job, hosts: [], signal: new AbortController().signal },
    {
      env: { PATH: '/usr/bin:/bin' },
      proxy: ({ link }) => proxy && relay(token, proxy.certificate, link),
      launch: async (setting) => ({
        argv: setting.command,
        env: { ...setting.env, ...(proxy && (await javaVariables(setting, PROXY_PORT))) },
      }),
    },
  );
  return { ...ran, changed: [...changed] };
}

const order = await takeOrder();
const outcome = await carryOut(order).catch((error: Error): Outcome =>
  error instanceof LimitExceeded ? { exceeded: error.limit } : { error: error.message },
);
await answerTo(ask('POST', '/outcome', order.token).end(JSON.stringify(outcome)));
