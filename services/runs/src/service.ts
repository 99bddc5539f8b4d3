import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';
import { DriveRuns } from './drive-runs.js';
import { ExpireBlobs } from './expire-blobs.js';

@Module({ controllers: [DriveRuns, ExpireBlobs] })
class RunsModule {}

export const runs: ServiceDefinition = { name: 'runs', module: RunsModule, concurrency: 128 };
