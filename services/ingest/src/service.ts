import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';
import { SENDERS } from './senders.js';
import { Webhooks } from './webhooks.js';

@Module({ providers: [Webhooks] })
class IngestModule {}

export const ingest: ServiceDefinition = {
  name: 'ingest',
  module: IngestModule,
  listener: Webhooks,
  paths: Object.keys(SENDERS).map((forge) => `/webhooks/${forge}`),
};
