import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';
import { FollowDeployments } from './follow-deployments.js';
import { ManageProbes } from './manage-probes.js';
import { OpenWindows } from './open-windows.js';
import { RecordInWindows } from './record-in-windows.js';
import { RecordRecurrences } from './record-recurrences.js';
import { WatchWindows } from './watch-windows.js';

@Module({
  controllers: [OpenWindows, WatchWindows, FollowDeployments, RecordInWindows, RecordRecurrences, ManageProbes],
})
class RecoveryModule {}

export const recovery: ServiceDefinition = { name: 'recovery', module: RecoveryModule, concurrency: 32 };
