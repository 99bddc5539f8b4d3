import {
  type Attributes,
  context,
  type Context,
  propagation,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';

const tracer = trace.getTracer('suture');

/** Begins a trace where there is none. */
export function inSpan<T>(name: string, kind: SpanKind, attributes: Attributes, work: () => Promise<T>): Promise<T> {
  return tracer.startActiveSpan(name, { kind, attributes }, async (span) => {
    try {
      return await work();
    } catch (error) {
      failSpan(error);
      throw error;
    } finally {
      span.end();
    }
  });
}

/** For a part of some larger work. Outside a trace that is being exported, as in the CLI, it only does the work. */
export function inChildSpan<T>(
  name: string,
  attributes: Attributes,
  work: () => Promise<T>,
  kind = SpanKind.INTERNAL,
): Promise<T> {
  return isExported() ? inSpan(name, kind, attributes, work) : work();
}

/** The same for a call to another server that has just ended. */
export function recordSpan(name: string, startedAtMs: number, attributes: Attributes, failed = false): void {
  if (!isExported()) return;
  const span = tracer.startSpan(name, { kind: SpanKind.CLIENT, attributes, startTime: new Date(startedAtMs) });
  if (failed) span.setStatus({ code: SpanStatusCode.ERROR });
  span.end();
}

/** For work that serves several traces at once: each of them gets one span. */
export async function inSpanOfEach<T>(
  traceparents: readonly (string | undefined)[],
  name: string,
  attributes: Attributes,
  work: () => Promise<T>,
): Promise<T> {
  const exported = new Map(traceparents.filter((it) => it?.endsWith('1')).map((it) => [it?.split('-')[1], it]));
  const spans = [...exported.values()].map((traceparent) =>
    tracer.startSpan(name, { kind: SpanKind.CLIENT, attributes }, traceIn({ traceparent })),
  );
  try {
    return await work();
  } catch (error) {
    for (const span of spans) failSpan(error, span);
    throw error;
  } finally {
    for (const span of spans) span.end();
  }
}

/** Only the kind of error is kept: its message may quote a repository, a forge or a model. The log has that. */
export function failSpan(error: unknown, span: Span | undefined = trace.getActiveSpan()): void {
  const { code, name = 'Error' } = (error ?? {}) as { code?: unknown; name?: string };
  span?.setStatus({ code: SpanStatusCode.ERROR }).setAttribute('error.type', typeof code === 'string' ? code : name);
}

/** Joins the current span to the end of another trace, such as the one that waited for what is now happening. */
export function linkTo(traceparent: string | undefined): void {
  const span = trace.getActiveSpan();
  const earlier = trace.getSpanContext(traceIn({ traceparent }));
  if (earlier && earlier.traceId !== span?.spanContext().traceId) span?.addLink({ context: earlier });
}

/** For long work that a request only sets going. */
export function outsideTraces<T>(work: () => T): T {
  return context.with(ROOT_CONTEXT, work);
}

/** The trace that some headers carry, to be given to `context.with`. */
export function traceIn(headers: object): Context {
  return propagation.extract(ROOT_CONTEXT, headers);
}

/** Headers that carry the current trace. */
export function traceOut(): Record<string, string> {
  const headers = {};
  propagation.inject(context.active(), headers);
  return headers;
}

export function isExported(): boolean {
  return trace.getActiveSpan()?.isRecording() ?? false;
}
