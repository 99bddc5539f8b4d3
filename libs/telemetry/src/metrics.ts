import { type Attributes, type Meter, metrics } from '@opentelemetry/api';
import { inTime } from './in-time.js';

/** Prometheus gives up a whole scrape after 10 s. */
const READ_WITHIN_MS = 4000;
const RUN_SECONDS = [1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1200, 3600];

/** A name ends with its unit, so that it is the same in Prometheus whether it is scraped or pushed. */
const GAUGES = {
  'suture.consumer.waiting': 'Messages that a service has yet to take.',
  'suture.consumer.in_progress': 'Messages that a service has taken and not finished.',
  'suture.parked_messages': 'Messages that a service set aside, and that nobody has replayed.',
  'suture.service.up': '1 while a replica of the service answers the gateway.',
  'suture.database.up': '1 while the gateway can read the read models.',
  'suture.log.writable': '1 while NATS stores what it is sent.',
  'suture.log.copies.current': 'NATS servers whose copy of the log is current.',
  'suture.log.copies.wanted': 'NATS servers that should have a copy of the log.',
  'suture.log.events': 'Events in the log, each of which takes some of the memory of NATS.',
  'suture.stream.size_bytes': 'What one copy of the events, the deliveries or the blobs takes on disk.',
  'suture.nats.certificate.remaining_seconds': "The time until the certificate of this gateway's NATS server ends.",
  'suture.advisory.age_seconds': 'The time since a feed was last refreshed.',
  'suture.forge.rate_limit.remaining': 'Requests left in this hour, as GitHub last told this replica.',
  'suture.forge.rate_limit.limit': 'Requests allowed in an hour.',
  'suture.budget.spent_usd': "What today's budget has paid for.",
  'suture.budget.limit_usd': 'The daily budget.',
};
const COUNTERS = {
  'suture.webhook.answered': 'Webhooks, by the status of the answer.',
  'suture.run.ended': 'Runs that have ended.',
  'suture.forge.rate_limited': 'Requests that a forge turned away for its rate limit.',
  'suture.model.spend_usd': 'The cost of calls of a model, whoever asked for them.',
};
const HISTOGRAMS = {
  'suture.run.duration_seconds': 'The time from the request for a run to its end.',
};

export const METRICS = { ...GAUGES, ...COUNTERS, ...HISTOGRAMS };
export type GaugeName = keyof typeof GAUGES;
export type Observation = readonly [name: GaugeName, value: number, attributes?: Attributes];

export function record(
  name: keyof typeof COUNTERS | keyof typeof HISTOGRAMS,
  value: number,
  attributes: Attributes = {},
): void {
  const description = METRICS[name];
  if (name in COUNTERS) return meter().createCounter(name, { description }).add(value, attributes);
  const advice = { explicitBucketBoundaries: RUN_SECONDS };
  meter().createHistogram(name, { description, advice }).record(value, attributes);
}

/** Prometheus sees an increase only between two samples, so it would miss a counter's first. */
export function startAtZero(name: keyof typeof COUNTERS, attributes: Attributes): void {
  record(name, 0, attributes);
}

/**
 * Has `look` called whenever metrics are collected, and never where none are exported. The SDK repeats the last value
 * of a series for good, so one that `look` no longer gives, or does not give in time, is set to NaN.
 */
export function observe(
  names: readonly GaugeName[],
  look: () => readonly Observation[] | Promise<readonly Observation[]>,
): void {
  const gauges = new Map(names.map((it) => [it, meter().createObservableGauge(it, { description: GAUGES[it] })]));
  const unknown = new Map<string, Observation>();
  meter().addBatchObservableCallback(
    async (result) => {
      const seen = await inTime(Promise.try(look), READ_WITHIN_MS).catch(() => []);
      for (const [name, , attributes] of seen) unknown.set(JSON.stringify([name, attributes]), [name, NaN, attributes]);
      // Of two values for one series, the later counts.
      for (const [name, value, attributes] of [...unknown.values(), ...seen]) {
        const gauge = gauges.get(name);
        if (gauge) result.observe(gauge, value, attributes);
      }
    },
    [...gauges.values()],
  );
}

/** Asked for each time: one that was got before telemetry started would stay a dummy. */
function meter(): Meter {
  return metrics.getMeter('suture');
}
