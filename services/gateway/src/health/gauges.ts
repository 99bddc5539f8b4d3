import { Injectable, type OnModuleInit } from '@nestjs/common';
import { SERVICES } from '#domain';
import { type Observation, observe } from '#telemetry';
import { type Lag, VitalSigns } from './vital-signs.js';

/** A gauge that cannot be read keeps its last value, so each is read by itself and the database has one of its own. */
@Injectable()
export class Gauges implements OnModuleInit {
  constructor(private readonly signs: VitalSigns) {}

  onModuleInit(): void {
    const { signs } = this;
    observe(['suture.service.up'], async () =>
      (await signs.services()).map(({ service, pulse }) => ['suture.service.up', pulse ? 1 : 0, about(service)]),
    );
    observe(['suture.database.up'], async () => [['suture.database.up', (await signs.readsDatabase()) ? 1 : 0]]);
    observeLag(() => signs.busConsumers());
    observeLag(async () => [await signs.projector()]);
    observe(['suture.parked_messages'], async () => {
      const counts = new Map((await signs.parked()).map(({ service, count }) => [service, count]));
      return SERVICES.map((service) => ['suture.parked_messages', counts.get(service) ?? 0, about(service)]);
    });
    // Of two sources for one ecosystem, the older is reported. A feed that has been turned off is of no age.
    const agesMs = new Map<string, number>();
    observe(['suture.advisory.age_seconds'], async () => {
      const feeds = await signs.feeds();
      for (const name of agesMs.keys()) agesMs.set(name, 0);
      for (const { name, ageMs } of feeds) agesMs.set(name, Math.max(ageMs, agesMs.get(name) ?? 0));
      return [...agesMs].map(([feed, ageMs]) => ['suture.advisory.age_seconds', ageMs / 1000, { feed }]);
    });
    observe(['suture.budget.spent_usd', 'suture.budget.limit_usd'], async () => {
      const { spentUsd, limitUsd } = await signs.spending();
      return [
        ['suture.budget.spent_usd', spentUsd],
        ['suture.budget.limit_usd', limitUsd],
      ];
    });
  }
}

function observeLag(read: () => Promise<Lag[]>): void {
  observe(['suture.consumer.waiting', 'suture.consumer.in_progress'], async () =>
    (await read()).flatMap(({ service, reads, waiting, inProgress }): Observation[] => [
      ['suture.consumer.waiting', waiting, { ...about(service), reads }],
      ['suture.consumer.in_progress', inProgress ?? 0, { ...about(service), reads }],
    ]),
  );
}

/** Not `service`, which Prometheus's operator sets to the Kubernetes service that was scraped. */
function about(service: string): Record<string, string> {
  return { 'suture.service': service };
}
