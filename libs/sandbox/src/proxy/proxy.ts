import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import type { Host } from '../runner.js';
import { admittingHost } from './admit.js';
import { authority } from './authority.js';
import { forward } from './forward.js';
import { withoutAlias } from './loopback-alias.js';
import { proxyVariables } from './variables.js';

const MAX_CONNECTIONS = 512;
const MAX_FAILURES = 20;
const TLS_HANDSHAKE = 0x16;
const LOG_IN = 'HTTP/1.1 407 Log In\r\nProxy-Authenticate: Basic\r\nConnection: close\r\n\r\n';

export interface ProxyOptions {
  hosts: readonly Host[];
  /** What becomes of a request that `hosts` does not admit. It never gets credentials. */
  others: 'refuse' | 'forward';
  /** Where to leave the certificate. */
  dir: string;
  /** Listen on this socket, which the job reaches through this port. Otherwise on loopback, with a password. */
  relay?: { socket: string; port: number };
}

export interface Proxy {
  /** Makes tools use and trust the proxy. */
  env: Record<string, string>;
  /** Why requests were not served: tools seldom print the proxy's answer. */
  failures: Iterable<string>;
  close(): void;
}

/** One job's way to its registries. It ends TLS itself, to check each path and to add credentials. */
export async function startProxy({ hosts, others, dir, relay }: ProxyOptions): Promise<Proxy> {
  const urls = hosts.map((host) => new URL(host.url));
  const ca = others === 'forward' || urls.some((url) => url.protocol === 'https:') ? await authority() : undefined;
  const login = relay ? undefined : `suture:${randomBytes(16).toString('hex')}`;
  const failures = new Set<string>();
  const sockets = new Set<Socket>();
  const tunnelOrigins = new WeakMap<Duplex, string>();

  const loggedIn = ({ headers }: IncomingMessage): boolean =>
    !login || headers['proxy-authorization']?.replace(/^basic /i, '') === btoa(login);

  function note(failure: string): string {
    if (failures.size < MAX_FAILURES) failures.add(failure);
    return failure;
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const origin = tunnelOrigins.get(request.socket);
    if (!origin && !loggedIn(request)) return void response.writeHead(407, { 'proxy-authenticate': 'Basic' }).end();
    const { method = 'GET', url: target = '' } = request;
    const url = URL.parse(target.startsWith('/') ? `${origin ?? `http://${request.headers.host}`}${target}` : target);
    if (!url) return void response.writeHead(400).end();
    url.hostname = withoutAlias(url.hostname);

    const address = `${url.origin}${url.pathname}`;
    const host = admittingHost(hosts, method, url);
    if (!host && others === 'refuse') return void response.writeHead(403).end(note(refusal(method, address)));
    try {
      await forward(request, response, url, host);
    } catch (error) {
      if (response.headersSent || response.destroyed) return void response.destroy();
      // The message of an error can quote a header, so only its code is passed on.
      const code = (error as { cause?: { code?: string } }).cause?.code ?? 'the request failed';
      response.writeHead(502).end(note(`Suture could not reach ${address}: ${code}.`));
    }
  }

  function openTunnel(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on('error', () => socket.destroy());
    if (!loggedIn(request)) return void socket.end(LOG_IN);
    const target = URL.parse(`https://${request.url}`);
    if (!target || (others === 'refuse' && !urls.some((url) => url.hostname === withoutAlias(target.hostname)))) {
      note(refusal('CONNECT', String(request.url)));
      return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    }
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.unshift(head);
    // Some clients tunnel plain HTTP too.
    socket.once('readable', () => {
      const first = socket.read() as Buffer | null;
      if (!first) return void socket.destroy();
      socket.unshift(first);
      const secure = ca && first[0] === TLS_HANDSHAKE;
      const hostname = target.hostname.replaceAll(/[[\]]/g, '');
      const inner = secure ? new TLSSocket(socket, { isServer: true, secureContext: ca.contextFor(hostname) }) : socket;
      tunnelOrigins.set(inner, `${secure ? 'https' : 'http'}://${request.url}`);
      tunnels.emit('connection', inner);
    });
  }

  const onRequest = (request: IncomingMessage, response: ServerResponse): void => void serve(request, response);
  const tunnels = createServer({ keepAliveTimeout: 0 }, onRequest);
  const server = createServer({ keepAliveTimeout: 0 }, onRequest).on('connect', openTunnel);
  server.maxConnections = MAX_CONNECTIONS;
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));

  const certificate = join(dir, 'ca.pem');
  if (ca) await writeFile(certificate, ca.certificate);
  await once(server.listen(relay ? { path: relay.socket } : { host: '127.0.0.1', port: 0 }), 'listening');
  const url = `http://${login ? `${login}@` : ''}127.0.0.1:${relay?.port ?? (server.address() as AddressInfo).port}`;
  return {
    env: proxyVariables(url, ca && certificate),
    failures,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

function refusal(method: string, address: string): string {
  return `The sandbox refused ${method} ${address}: a job may make only the requests that it was given.`;
}
