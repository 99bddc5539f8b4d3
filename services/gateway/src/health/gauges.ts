import { Injectable, type OnModuleInit } from '@nestjs/common';
import { SERVICES } from '#domain';
import { type Observation, observe } from '#telemetry';
import { VitalSigns } from './vital-signs.js';

/** Each is read by itself, so that a database which is down takes only its own with it. */
@Injectable()
export class Gauges implements OnModuleInit {
  constructor(private readonly signs: VitalSigns) {}

  onModuleInit(): void {
    const { signs } = this;
    observe(['suture.service.up'], async () =>
      (await signs.services()).map(({ service, pulse }) => ['suture.service.up', pulse ? 1 : 0, about(service)]),
    );
    observe(['suture.consumer.waiting', 'suture.consumer.in_progress'], async () =>
      (await signs.consumers()).flatMap(({ service, reads, waiting, inProgress }): Observation[] => [
        ['suture.consumer.waiting', waiting, { ...about(service), reads }],
        ['suture.consumer.in_progress', inProgress ?? 0, { ...about(service), reads }],
      ]),
    );
    observe(['suture.parked_messages'], async () => {
      const counts = new Map((await signs.parked()).map(({ service, count }) => [service, count]));
      return SERVICES.map((service) => ['suture.parked_messages', counts.get(service) ?? 0, about(service)]);
    });
    // Of two sources for one ecosystem, the older is reported.
    observe(['suture.advisory.age_seconds'], async () =>
      (await signs.feeds())
        .toSorted((a, b) => a.ageMs - b.ageMs)
        .map(({ name, ageMs }) => ['suture.advisory.age_seconds', ageMs / 1000, { feed: name }]),
    );
    observe(['suture.budget.spent_usd', 'suture.budget.limit_usd'], async () => {
      const { spentUsd, limitUsd } = await signs.spending();
      return [
        ['suture.budget.spent_usd', spentUsd],
        ['suture.budget.limit_usd', limitUsd],
      ];
    });
  }
}

/** Not `service`, which Prometheus's operator sets to the Kubernetes service that was scraped. */
function about(service: string): Record<string, string> {
  return { 'suture.service': service };
}
