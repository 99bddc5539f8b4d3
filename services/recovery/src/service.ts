import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';
import { ManageProbes } from './manage-probes.js';

@Module({ controllers: [ManageProbes] })
class RecoveryModule {}

export const recovery: ServiceDefinition = { name: 'recovery', module: RecoveryModule, concurrency: 32 };
