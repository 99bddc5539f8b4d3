import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { RunningService } from './service.js';

const CLOSE_GRACE_MS = 2000;
const KEEP_ALIVE_MS = 75_000;

/** A process's one HTTP port: health checks, and the paths of the services in it. */
export class FrontDoor {
  private services: readonly RunningService[] | undefined;
  private readonly server: Server;

  private constructor() {
    // Some clients offer to upgrade every request to HTTP/2. Those are answered as they are.
    this.server = createServer(
      { shouldUpgradeCallback: (request) => Boolean(this.socketServerFor(request)) },
      (request, response) => this.answer(request, response),
    );
    // Longer than clients and proxies keep a connection, or a busy moment could close one that was just used again.
    this.server.keepAliveTimeout = KEEP_ALIVE_MS;
    this.server.on('upgrade', (request, socket, head) => {
      if (!this.socketServerFor(request)?.emit('upgrade', request, socket, head)) socket.destroy();
    });
  }

  /** Takes the port before anything slow is started, and answers 503 until `admit`. */
  static async open(host: string, port: number): Promise<FrontDoor> {
    const door = new FrontDoor();
    await once(door.server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
      const cause = error.code === 'EADDRINUSE' ? 'it is already in use' : error.message;
      throw new Error(`Cannot listen on port ${port}: ${cause}. Choose another with --port.`);
    });
    return door;
  }

  get url(): string {
    return urlOf(this.server);
  }

  admit(services: readonly RunningService[] | undefined): void {
    this.services = services;
  }

  async close(): Promise<void> {
    this.services = undefined;
    const grace = setTimeout(() => this.server.closeAllConnections(), CLOSE_GRACE_MS);
    await once(this.server.close(), 'close');
    clearTimeout(grace);
  }

  private answer(request: IncomingMessage, response: ServerResponse): void {
    const path = pathOf(request);
    const say = (status: number, text: string): void =>
      void response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
    if (path === '/healthz') return say(200, 'ok');
    if (!this.services) return say(503, 'not ready');
    if (path === '/readyz' || covers('/readyz/*', path)) {
      const asked = this.services.filter(({ name }) => ['/readyz', `/readyz/${name}`].includes(path));
      return void areReady(asked).then((are) => (are ? say(200, 'ok') : say(503, 'not ready')));
    }
    const routes = this.routesFor(path);
    if (routes) routes.listener.answer(request, response, path);
    else say(404, 'not found');
  }

  private routesFor(requested: string): RunningService['routes'] {
    return this.services?.find(({ routes }) => routes?.paths.some((path) => covers(path, requested)))?.routes;
  }

  private socketServerFor(request: IncomingMessage): Server | undefined {
    const server = this.routesFor(pathOf(request))?.server;
    return request.headers.upgrade?.toLowerCase() === 'websocket' && server?.listenerCount('upgrade')
      ? server
      : undefined;
  }
}

/** A client that takes this for a proxy sends a whole URL. */
function pathOf({ url = '' }: IncomingMessage): string {
  return url.startsWith('/') ? url.split('?', 1).join() : (URL.parse(url)?.pathname ?? '');
}

function covers(path: string, requested: string): boolean {
  return path.endsWith('/*') ? requested.startsWith(path.slice(0, -1)) : requested === path;
}

export function urlOf(server: Server): string {
  const { address, family, port } = server.address() as AddressInfo;
  const host = ['0.0.0.0', '::'].includes(address) ? '127.0.0.1' : family === 'IPv6' ? `[${address}]` : address;
  return `http://${host}:${port}`;
}

async function areReady(services: readonly RunningService[]): Promise<boolean> {
  const each = await Promise.all(services.map(({ readiness }) => readiness.holds()));
  return each.length > 0 && each.every(Boolean);
}
