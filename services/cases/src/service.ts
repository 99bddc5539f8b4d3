import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';

@Module({
  controllers: [],
  providers: [],
})
class CasesModule {}

export const cases: ServiceDefinition = { name: 'cases', module: CasesModule, concurrency: 128 };
