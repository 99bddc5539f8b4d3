import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { type AddressInfo, connect, createServer as createTcpServer } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { serialize } from 'node:v8';
import { readUpTo } from '#http';
import { hostAndPort } from './cluster.js';
import { type Order, Outcome } from './protocol.js';

export interface Cargo {
  order: Omit<Order, 'token' | 'canaryPort' | 'hasPrograms'>;
  /** Folders that the image does not have. */
  programs: readonly string[];
  proxySocket?: string;
  maxOutcomeBytes: number;
}

/** One job's place at the dock. */
export interface Berth extends Disposable {
  token: string;
  /** Whether a pod has taken the order. */
  taken(): boolean;
  /** Nothing, if the pod went away without one. */
  outcome: Promise<Outcome | undefined>;
}

interface Moored extends Cargo {
  end(outcome: Outcome | undefined): void;
  close: AbortSignal;
}

const docks = new Map<string, Promise<Dock>>();
const newToken = (): string => randomBytes(24).toString('hex');

/** The one port of a worker that pods may reach: they take their job there, reach its proxy, and leave the result. */
export class Dock {
  private readonly waiting = new Map<string, Moored>();
  private readonly running = new Map<string, Moored>();
  private readonly canary = createTcpServer((socket) => socket.destroy()).unref();
  private readonly server: Server = createServer({ requestTimeout: 0 }, (request, response) => {
    this.serve(request, response).catch(() => response.destroy());
  })
    .on('connect', (request, socket, head) => this.tunnel(request, socket, head))
    .unref();

  private constructor(private readonly host: string) {}

  /** Services that share a process share it. The canary is on the next port. */
  static at(host: string, port: number): Promise<Dock> {
    const key = hostAndPort(host, port);
    const dock = docks.get(key) ?? new Dock(host).open(port);
    docks.set(key, dock);
    dock.catch(() => docks.delete(key));
    return dock;
  }

  get url(): string {
    return `http://${hostAndPort(this.host, (this.server.address() as AddressInfo).port)}`;
  }

  moor(cargo: Cargo): Berth {
    const token = newToken();
    const { promise, resolve } = Promise.withResolvers<Outcome | undefined>();
    const closing = new AbortController();
    this.waiting.set(token, { ...cargo, end: resolve, close: closing.signal });
    return {
      token,
      taken: () => !this.waiting.has(token),
      outcome: promise,
      [Symbol.dispose]: () => {
        this.waiting.delete(token);
        closing.abort();
      },
    };
  }

  private async open(port: number): Promise<this> {
    await once(this.server.listen(port, this.host), 'listening');
    await once(this.canary.listen(port && port + 1, this.host), 'listening').catch((error: unknown) => {
      this.server.close();
      throw error;
    });
    return this;
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { authorization: token = '' } = request.headers;
    const asked = `${request.method} ${request.url}`;
    const job = (asked === 'GET /job' ? this.waiting : this.running).get(token);
    if (!job) return void response.writeHead(403).end();
    switch (asked) {
      case 'GET /job':
        this.waiting.delete(token);
        return this.handOver(job, response);
      case 'GET /programs': {
        const args = ['-c', '-C', '/', '--', ...job.programs.map((folder) => `.${folder}`)];
        const tar = spawn('tar', args, { stdio: ['ignore', 'pipe', 'ignore'], signal: job.close });
        return void pipeline(tar.on('error', () => response.destroy()).stdout, response, () => {});
      }
      case 'POST /outcome':
        job.end(await outcomeIn(request, job.maxOutcomeBytes));
        return void response.end();
      default:
        response.writeHead(404).end();
    }
  }

  /** The answer is left open, so that each side learns at once when the other has gone. */
  private handOver(job: Moored, response: ServerResponse): void {
    const token = newToken();
    this.running.set(token, job);
    job.close.addEventListener('abort', () => {
      this.running.delete(token);
      response.destroy();
    });
    const canaryPort = (this.canary.address() as AddressInfo).port;
    const order = serialize({ ...job.order, token, canaryPort, hasPrograms: job.programs.length > 0 } satisfies Order);
    response.once('close', () => job.end(undefined));
    response.socket?.setKeepAlive(true, 10_000);
    response.writeHead(200, { 'order-bytes': order.length }).write(order);
  }

  private tunnel({ headers }: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on('error', () => socket.destroy());
    const path = this.running.get(headers.authorization ?? '')?.proxySocket;
    if (!path) return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.unshift(head);
    pipeline(socket, connect({ path }), socket, () => {});
  }
}

async function outcomeIn(request: IncomingMessage, maxBytes: number): Promise<Outcome> {
  const { text, isWhole } = await readUpTo(request, maxBytes);
  if (!isWhole) return { exceeded: 'changedBytes' };
  try {
    return Outcome.parse(JSON.parse(text));
  } catch {
    return { error: 'its result could not be read' };
  }
}
