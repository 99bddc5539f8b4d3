import { headers, type MsgHdrs } from '@nats-io/transport-node';
import { type Attributes, context, SpanKind } from '@opentelemetry/api';
import { inChildSpan, inSpan, isExported, linkTo, traceIn, traceOut } from '#telemetry';
import type { Bus } from './bus.js';
import { STREAMS } from './layout.js';

/** New headers that carry a trace: the current one, unless another is given. */
export function tracedHeaders(trace: Readonly<Record<string, string>> = traceOut()): MsgHdrs {
  const carrier = headers();
  for (const [name, value] of Object.entries(trace)) carrier.set(name, value);
  return carrier;
}

/** A child of the span that sent the message, so that one trace follows a request through every service. */
export function inConsumerSpan<T>(
  service: string,
  template: string,
  {
    subject,
    headers: carrier,
  }: { readonly subject: string; readonly headers?: { get(name: string): string | undefined } },
  work: () => Promise<T>,
): Promise<T> {
  const parent = traceIn({ traceparent: carrier?.get('traceparent'), tracestate: carrier?.get('tracestate') });
  const attributes = {
    ...messaging(service, 'process', template),
    'messaging.destination.name': subject,
    'messaging.message.id': carrier?.get('ce-id') || undefined,
    'suture.run.id': carrier?.get('ce-runid') || undefined,
  };
  return context.with(parent, () => inSpan(`process ${template}`, SpanKind.CONSUMER, attributes, work));
}

/** Around the making and the storing of messages, or a request and its reply. */
export function inSendingSpan<T>(
  service: string,
  template: string,
  kind: SpanKind.PRODUCER | SpanKind.CLIENT,
  work: () => Promise<T>,
): Promise<T> {
  return inChildSpan(`send ${template}`, messaging(service, 'send', template), work, kind);
}

/** Joins the current span to the trace of an earlier event: that of the hold which an approval ends, for one. */
export async function linkToEvent(bus: Bus, sequence: number): Promise<void> {
  if (sequence === 0 || !isExported()) return;
  const earlier = await bus.manager.streams.getMessage(STREAMS.events, { seq: sequence });
  linkTo(earlier?.header.get('traceparent'));
}

function messaging(service: string, operation: 'send' | 'process', template: string): Attributes {
  return {
    'suture.service': service,
    'messaging.system': 'nats',
    'messaging.operation.name': operation,
    'messaging.operation.type': operation,
    'messaging.destination.template': template,
  };
}
