import { promisify } from 'node:util';
import {
  BadRequestException,
  Controller,
  HttpCode,
  HttpException,
  Logger,
  Param,
  Post,
  Req,
  Res,
  ServiceUnavailableException,
  UnauthorizedException,
} from '@nestjs/common';
import { SpanKind } from '@opentelemetry/api';
import { raw, type Request, type Response } from 'express';
import { messageOf } from '#domain';
import { Deliveries } from '#log';
import { Config } from '#platform';
import { inSpan } from '#telemetry';
import { type Sender, SENDERS } from './senders.js';

/** GitHub sends nothing larger. */
const MAX_BODY_BYTES = 25 * 1024 * 1024;

const readBody = promisify(raw({ type: () => true, limit: MAX_BODY_BYTES, inflate: false }));

@Controller('webhooks')
export class Webhooks {
  private readonly logger = new Logger('ingest');

  constructor(
    private readonly deliveries: Deliveries,
    private readonly config: Config,
  ) {}

  /** 202 means that the delivery is on disk. Only the senders' paths are routed here. */
  @Post(':forge')
  @HttpCode(202)
  receive(
    @Param('forge') forge: keyof typeof SENDERS,
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
  ): Promise<{ stored: string }> {
    const sender: Sender = SENDERS[forge];
    const route = `/webhooks/${forge}`;
    const attributes = { 'suture.service': 'ingest', 'http.request.method': 'POST', 'http.route': route };
    return inSpan(`POST ${route}`, SpanKind.SERVER, attributes, async () => {
      const body = await bodyOf(request, response);
      if (!sender.verify(this.config[sender.secret] ?? '', body, request.get(sender.headers.signature))) {
        throw new UnauthorizedException(`${sender.headers.signature} does not match ${sender.secret}.`);
      }
      requireJson(body);
      const [event, id] = [wordIn(request, sender.headers.event), wordIn(request, sender.headers.delivery)];
      await this.deliveries.store({ forge, event, id, body }).catch((error: unknown) => {
        this.logger.error(`Delivery ${id} was not stored: ${messageOf(error)}`);
        throw new ServiceUnavailableException('The delivery was not stored. Send it again later.');
      });
      return { stored: id };
    });
  }
}

async function bodyOf(request: Request, response: Response): Promise<Buffer> {
  await readBody(request, response).catch(({ status = 400, message }: { status?: number; message: string }) => {
    throw new HttpException(status === 413 ? 'The body is over the limit of 25 MB.' : message, status);
  });
  return Buffer.isBuffer(request.body) ? request.body : Buffer.alloc(0);
}

function requireJson(body: Buffer): void {
  try {
    JSON.parse(body.toString());
  } catch (error) {
    throw new BadRequestException(`The body is not JSON: ${messageOf(error)}`);
  }
}

function wordIn(request: Request, header: string): string {
  const word = request.get(header) ?? '';
  if (/^[\w.-]{1,100}$/.test(word)) return word;
  throw new BadRequestException(`${header} must be one word of at most 100 characters.`);
}
