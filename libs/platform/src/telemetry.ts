import { UndiciInstrumentation } from '@opentelemetry/instrumentation-undici';
import { NodeSDK, type NodeSDKConfiguration } from '@opentelemetry/sdk-node';
import { AlwaysOffSampler } from '@opentelemetry/sdk-trace';

const done = (): Promise<void> => Promise.resolve();

/** Traces still get ids, for events and logs. */
const NO_TRACES: Partial<NodeSDKConfiguration> = {
  sampler: new AlwaysOffSampler(),
  spanProcessors: [{ onStart(): void {}, onEnd(): void {}, forceFlush: done, shutdown: done }],
};

/** Traces and metrics are exported only where `OTEL_*` names a place for them. */
export function startTelemetry(serviceName: string): { shutdown(): Promise<void> } {
  const { env } = process;
  const [traces, metrics] = ['TRACES', 'METRICS'].map((signal) => {
    const names = [`OTEL_${signal}_EXPORTER`, `OTEL_EXPORTER_OTLP_${signal}_ENDPOINT`, 'OTEL_EXPORTER_OTLP_ENDPOINT'];
    return names.some((name) => env[name]) && env[`OTEL_${signal}_EXPORTER`] !== 'none';
  });
  const sdk = new NodeSDK({
    serviceName: env['OTEL_SERVICE_NAME'] ?? serviceName,
    autoDetectResources: traces || metrics,
    logRecordProcessors: [],
    ...(traces ? { instrumentations: [outboundCalls()] } : NO_TRACES),
    ...(metrics ? {} : { metricReaders: [] }),
  });
  sdk.start();
  return sdk;
}

/** Only the origin is kept, as a path can be a secret: Slack's webhooks and some registries put theirs there. */
function outboundCalls(): UndiciInstrumentation {
  return new UndiciInstrumentation({
    requireParentforSpans: true,
    startSpanHook: ({ origin }) => ({ 'url.full': origin, 'url.path': undefined, 'url.query': undefined }),
  });
}
