import { Injectable, type NestMiddleware } from '@nestjs/common';
import { json, type NextFunction, type Request, type Response } from 'express';
import { type Member, messageOf } from '#domain';
import { Admission, TurnedAway } from './limits/admission.js';
import { MAX_REQUEST_BYTES } from './limits/cost.js';
import { traceRequest } from './tracing.js';

const readJson = json({ limit: MAX_REQUEST_BYTES });

/** Nothing of a request is read, not even its query, until its token is known. */
@Injectable()
export class Authenticate implements NestMiddleware {
  constructor(private readonly admission: Admission) {}

  async use(request: Request, response: Response, next: NextFunction): Promise<void> {
    response.set('Cache-Control', 'no-store');
    try {
      response.locals['caller'] = await this.admission.admit(request);
    } catch (error) {
      if (!(error instanceof TurnedAway)) throw error;
      const { status, extensions, message, lacksToken } = error;
      if (lacksToken) response.set('WWW-Authenticate', 'Bearer');
      if (extensions.retryAfterSeconds) response.set('Retry-After', String(extensions.retryAfterSeconds));
      return turnAway(response, status, extensions, message);
    }
    readJson(request, response, (error?: { status?: number; type?: string }) => {
      if (!error) return traceRequest(request, response, next);
      // The parser's own message quotes the body, which may hold a token.
      const message = error.type === 'entity.parse.failed' ? 'The body is not valid JSON.' : messageOf(error);
      turnAway(response, error.status ?? 400, { code: 'BAD_REQUEST' }, message);
    });
  }
}

export function callerOf(response: Response): Member {
  const caller = response.locals['caller'] as Member | undefined;
  if (!caller) throw new Error('The request was not authenticated.');
  return caller;
}

function turnAway(response: Response, status: number, extensions: object, message: string): void {
  response.status(status).json({ errors: [{ message, extensions }] });
}
