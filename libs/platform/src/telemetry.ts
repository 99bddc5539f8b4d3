import { Logger } from '@nestjs/common';
import { diag, DiagLogLevel } from '@opentelemetry/api';
import { UndiciInstrumentation } from '@opentelemetry/instrumentation-undici';
import { envDetector, hostDetector, osDetector, serviceInstanceIdDetector } from '@opentelemetry/resources';
import { NodeSDK, type NodeSDKConfiguration } from '@opentelemetry/sdk-node';
import { AlwaysOffSampler } from '@opentelemetry/sdk-trace';
import { messageOf } from '#domain';

const done = (): Promise<void> => Promise.resolve();

/** Traces still get ids, for events and logs. */
const NO_TRACES: Partial<NodeSDKConfiguration> = {
  sampler: new AlwaysOffSampler(),
  spanProcessors: [{ onStart(): void {}, onEnd(): void {}, forceFlush: done, shutdown: done }],
};

/** The default ones but for the process's, which exports its arguments. One of those may be a URL with a token. */
const DETECTORS = [serviceInstanceIdDetector, hostDetector, osDetector, envDetector];

/** Traces and metrics are exported only where `OTEL_*` names a place for them. */
export function startTelemetry(serviceName: string): { shutdown(): Promise<void> } {
  const { env } = process;
  const [traces, metrics] = ['TRACES', 'METRICS'].map((signal) => {
    const names = [`OTEL_${signal}_EXPORTER`, `OTEL_EXPORTER_OTLP_${signal}_ENDPOINT`, 'OTEL_EXPORTER_OTLP_ENDPOINT'];
    return names.some((name) => env[name]) && env[`OTEL_${signal}_EXPORTER`] !== 'none';
  });
  if ((traces || metrics) && !env['OTEL_LOG_LEVEL']) logFailures();
  const sdk = new NodeSDK({
    serviceName: env['OTEL_SERVICE_NAME'] ?? serviceName,
    autoDetectResources: traces || metrics,
    resourceDetectors: DETECTORS,
    logRecordProcessors: [],
    ...(traces ? { instrumentations: [outboundCalls()] } : NO_TRACES),
    ...(metrics ? {} : { metricReaders: [] }),
  });
  sdk.start();
  return sdk;
}

/** By default the SDK tells nobody, not even that the port for metrics is taken. */
function logFailures(): void {
  const logger = new Logger('telemetry');
  const warn = (...parts: unknown[]): void =>
    logger.warn(`Telemetry is not exported: ${parts.map(messageOf).join(' ')}`);
  diag.setLogger(
    { error: warn, warn, info: warn, debug: warn, verbose: warn },
    { logLevel: DiagLogLevel.ERROR, suppressOverrideMessage: true },
  );
}

/** Only the origin is kept, as a path can be a secret: Slack's webhooks and some registries put theirs there. */
function outboundCalls(): UndiciInstrumentation {
  return new UndiciInstrumentation({
    requireParentforSpans: true,
    startSpanHook: ({ origin }) => ({ 'url.full': origin, 'url.path': undefined, 'url.query': undefined }),
  });
}
