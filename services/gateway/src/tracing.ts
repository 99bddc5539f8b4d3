import type { ApolloServerPlugin } from '@apollo/server';
import { context, SpanKind, trace } from '@opentelemetry/api';
import type { Request, Response } from 'express';
import { failSpan, inSpan, traceIn } from '#telemetry';

const MAX_NAME_LENGTH = 100;

/** One span from here to the end of the answer. It goes on with the caller's trace, so call it only for a member. */
export function traceRequest(
  { method, headers, originalUrl, protocol }: Request,
  response: Response,
  serve: () => void,
): void {
  const route = /^\/\w*/.exec(originalUrl)?.[0];
  const attributes = {
    'suture.service': 'gateway',
    'http.request.method': method,
    'http.route': route,
    'url.path': route,
    'url.scheme': protocol,
  };
  void context.with(traceIn({ traceparent: headers['traceparent'], tracestate: headers['tracestate'] }), () =>
    inSpan(`${method} ${route}`, SpanKind.SERVER, attributes, async () => {
      await new Promise((answered) => {
        response.once('close', answered);
        serve();
      });
      trace.getActiveSpan()?.setAttribute('http.response.status_code', response.statusCode);
      if (response.statusCode >= 500) failSpan({ code: String(response.statusCode) });
    }),
  );
}

/** The document and its variables are left out, as they may hold a token. */
export const nameSpans: ApolloServerPlugin = {
  requestDidStart: () =>
    Promise.resolve({
      didResolveOperation({ operation }): Promise<void> {
        const [type, name] = [operation?.operation, operation?.name?.value.slice(0, MAX_NAME_LENGTH)];
        trace
          .getActiveSpan()
          ?.updateName(`${type} ${name ?? ''}`.trim())
          .setAttributes({ 'graphql.operation.type': type, 'graphql.operation.name': name });
        return Promise.resolve();
      },
    }),
};
