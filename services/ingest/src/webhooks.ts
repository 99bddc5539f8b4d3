import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable, Logger } from '@nestjs/common';
import { SpanKind, trace } from '@opentelemetry/api';
import { messageOf } from '#domain';
import { Deliveries } from '#log';
import { Config, type Listener } from '#platform';
import { failSpan, inSpan, record, startAtZero } from '#telemetry';
import { isJson } from './is-json.js';
import { type Sender, SENDERS } from './senders.js';

/** GitHub sends nothing larger. */
const MAX_BODY_BYTES = 25 * 1024 * 1024;
const STATUSES = [202, 400, 401, 413, 500, 503];

class TurnedAway extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Answers without Express, which would cost more than all that is done here. */
@Injectable()
export class Webhooks implements Listener {
  private readonly logger = new Logger('ingest');

  constructor(
    private readonly deliveries: Deliveries,
    private readonly config: Config,
  ) {
    for (const forge of Object.keys(SENDERS)) {
      for (const status of STATUSES) startAtZero('suture.webhook.answered', { forge, status });
    }
  }

  /** 202 means that the delivery is on disk. Only the senders' paths are routed here. */
  answer(request: IncomingMessage, response: ServerResponse, route: string): Promise<void> {
    const forge = route.slice(route.lastIndexOf('/') + 1) as keyof typeof SENDERS;
    const attributes = {
      'suture.service': 'ingest',
      'http.request.method': 'POST',
      'http.route': route,
      'url.path': route,
      'url.scheme': 'http',
    };
    if (request.method !== 'POST') {
      return Promise.resolve(reply(response.setHeader('allow', 'POST'), 405, { message: 'A webhook is a POST.' }));
    }
    return inSpan(`POST ${route}`, SpanKind.SERVER, attributes, async () => {
      try {
        reply(response, 202, { stored: await this.store(forge, request) });
      } catch (error) {
        const status = error instanceof TurnedAway ? error.status : 500;
        if (status >= 500) failSpan({ code: String(status) });
        reply(response, status, { message: messageOf(error) });
      }
      record('suture.webhook.answered', 1, { forge, status: response.statusCode });
      trace.getActiveSpan()?.setAttribute('http.response.status_code', response.statusCode);
    });
  }

  private async store(forge: keyof typeof SENDERS, request: IncomingMessage): Promise<string> {
    const { verify, secret, headers }: Sender = SENDERS[forge];
    const body = await bodyOf(request);
    if (!verify(this.config[secret] ?? '', body, headerOf(request, headers.signature))) {
      throw new TurnedAway(401, `${headers.signature} does not match ${secret}.`);
    }
    if (!isJson(body)) throw new TurnedAway(400, 'The body is not JSON. Set the content type to application/json.');
    const [event, id] = [wordIn(request, headers.event), wordIn(request, headers.delivery)];
    await this.deliveries.store({ forge, event, id, body }).catch((error: unknown) => {
      this.logger.error(`Delivery ${id} was not stored: ${messageOf(error)}`);
      throw new TurnedAway(503, 'The delivery was not stored. Send it again later.');
    });
    return id;
  }
}

function reply(response: ServerResponse, status: number, content: object): void {
  const body = JSON.stringify(content);
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) });
  response.end(body);
}

/** One that is too large is read to its end and dropped, so that its sender hears why. */
function bodyOf(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    request.on('data', (chunk: Buffer) => {
      if ((bytes += chunk.length) <= MAX_BODY_BYTES) chunks.push(chunk);
      else chunks.length = 0;
    });
    request.on('error', (error) => reject(new TurnedAway(400, `The body did not arrive: ${error.message}`)));
    request.on('end', () => {
      if (bytes > MAX_BODY_BYTES) reject(new TurnedAway(413, 'The body is over the limit of 25 MB.'));
      else resolve(chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks));
    });
  });
}

function headerOf({ headers }: IncomingMessage, name: string): string | undefined {
  return headers[name.toLowerCase()]?.toString();
}

function wordIn(request: IncomingMessage, header: string): string {
  const word = headerOf(request, header) ?? '';
  if (/^[\w.-]{1,100}$/.test(word)) return word;
  throw new TurnedAway(400, `${header} must be one word of at most 100 characters.`);
}
