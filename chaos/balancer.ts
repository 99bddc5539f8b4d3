import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Service } from '#domain';
import type { Install } from './install.js';
import type { Random } from './random.js';

const PROBE_EVERY_MS = 1000;
const ANSWER_WITHIN_MS = { ingest: 10_000, gateway: 30_000 };
const LONGEST_DELAY_MS = 3000;
const PASSED_ON = /^(authorization|content-type|x-github-.*|x-hub-.*)$/;

export interface Acknowledged {
  readonly id: string;
  readonly event: string;
  readonly body: string;
}

interface Sent {
  readonly path: string;
  readonly headers: Record<string, string>;
  readonly body: Buffer<ArrayBuffer>;
}

/** The way in. It delays and repeats webhooks, sends each until it is acknowledged, and notes those that were. */
export class Balancer {
  readonly acknowledged = new Map<string, Acknowledged>();
  readonly counts = { delayed: 0, repeated: 0, refused: 0 };
  disturbing = true;
  /** For the checker to catch: acknowledges webhooks, and passes none on. */
  losing = false;
  private readonly underWay = new Set<Promise<void>>();
  private readonly closing = new AbortController();
  private readonly server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    this.answer(request, response).catch(() => response.writeHead(502).end());
  });

  constructor(
    private readonly install: Install,
    private readonly random: Random,
  ) {}

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  async open(): Promise<this> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    const probe = (): void =>
      [...this.replicasOf('ingest'), ...this.replicasOf('gateway')].forEach((it) => void it.isReady());
    const probing = setInterval(probe, PROBE_EVERY_MS);
    this.closing.signal.addEventListener('abort', () => clearInterval(probing));
    return this;
  }

  async drained(): Promise<void> {
    while (this.underWay.size > 0) await Promise.all(this.underWay);
  }

  [Symbol.dispose](): void {
    this.closing.abort();
    this.server.close().closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => PASSED_ON.test(name)));
    const sent = { path: request.url, headers, body: await buffer(request) } as Sent;
    if (sent.path.startsWith('/webhooks/')) {
      const delivering = this.deliver(sent).finally(() => this.underWay.delete(delivering));
      this.underWay.add(delivering);
      return void response.writeHead(202).end();
    }
    const gone = new AbortController();
    response.once('close', () => gone.abort());
    const answer = await this.forward('gateway', sent, gone.signal);
    const body = await answer.bytes();
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') ?? '' }).end(body);
  }

  private async deliver(sent: Sent): Promise<void> {
    const { 'x-github-delivery': id = '', 'x-github-event': event = '' } = sent.headers;
    const [delayed, repeated] = [this.random.next() < 0.4, this.random.next() < 0.3].map((it) => it && this.disturbing);
    const delayMs = (): number => this.random.between(0, LONGEST_DELAY_MS);
    const times = [delayed ? delayMs() : 0, ...(repeated ? [delayMs()] : [])];
    this.counts.delayed += Number(delayed);
    this.counts.repeated += Number(repeated);
    const isTaken = async (): Promise<boolean> => {
      const answer = await this.forward('ingest', sent, this.closing.signal).catch(() => undefined);
      await answer?.body?.cancel();
      return Boolean(answer?.ok);
    };
    await Promise.all(
      times.map(async (waitMs) => {
        await sleep(waitMs);
        for (; !this.losing && !this.closing.signal.aborted && !(await isTaken()); await sleep(500))
          this.counts.refused++;
        this.acknowledged.set(id, { id, event, body: sent.body.toString() });
      }),
    );
  }

  private forward(service: 'ingest' | 'gateway', { path, headers, body }: Sent, gone: AbortSignal): Promise<Response> {
    const all = this.replicasOf(service);
    const ready = all.filter(({ inRotation }) => inRotation);
    const { url } = this.random.pick(ready.length > 0 ? ready : all);
    const signal = AbortSignal.any([gone, AbortSignal.timeout(ANSWER_WITHIN_MS[service])]);
    return fetch(url + path, { method: 'POST', headers, body, signal });
  }

  private replicasOf(service: Service): Install['processes'] {
    return this.install.processes.filter(({ services }) => services.includes(service));
  }
}
