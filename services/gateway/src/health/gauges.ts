import { Injectable, type OnModuleInit } from '@nestjs/common';
import { SERVICES } from '#domain';
import { type Observation, observe } from '#telemetry';
import { type Lag, VitalSigns } from './vital-signs.js';

/** Each source is read by itself, so that one which fails takes no other gauge with it. */
@Injectable()
export class Gauges implements OnModuleInit {
  constructor(private readonly signs: VitalSigns) {}

  onModuleInit(): void {
    const { signs } = this;
    observe(['suture.service.up', 'suture.log.writable'], async () => {
      const services = signs.services();
      const failingWriters = await signs.failingWriters(services);
      return [
        ...(await services).map(({ service, pulse }): Observation => [
          'suture.service.up',
          pulse ? 1 : 0,
          about(service),
        ]),
        ['suture.log.writable', failingWriters.length === 0 ? 1 : 0],
      ];
    });
    observe(
      ['suture.log.copies.current', 'suture.log.copies.wanted', 'suture.log.events', 'suture.stream.size_bytes'],
      async () => {
        const { currentCopies, wantedCopies, events, bytes } = await signs.storage();
        return [
          ['suture.log.copies.current', currentCopies],
          ['suture.log.copies.wanted', wantedCopies],
          ['suture.log.events', events],
          ...Object.entries(bytes).map(([stream, size]): Observation => ['suture.stream.size_bytes', size, { stream }]),
        ];
      },
    );
    observe(['suture.nats.certificate.remaining_seconds'], () => {
      const leftMs = signs.certificateLeftMs();
      return leftMs === null ? [] : [['suture.nats.certificate.remaining_seconds', leftMs / 1000]];
    });
    observe(['suture.database.up'], async () => [['suture.database.up', (await signs.readsDatabase()) ? 1 : 0]]);
    observeLag(() => signs.busConsumers());
    observeLag(async () => [await signs.projector()]);
    observe(['suture.parked_messages'], async () => {
      const counts = new Map((await signs.parked()).map(({ service, count }) => [service, count]));
      return SERVICES.map((service) => ['suture.parked_messages', counts.get(service) ?? 0, about(service)]);
    });
    // Of two sources for one ecosystem, the older is reported.
    observe(['suture.advisory.age_seconds'], async () => {
      const feeds = await signs.feeds();
      const agesMs = new Map<string, number>();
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
