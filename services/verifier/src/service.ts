import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';
import { StepWorker } from '#worker';
import { TrySandbox } from './test-sandbox.js';
import { VerifyFixes } from './verify-fixes.js';
import { WatchGuards } from './watch-guards.js';

@Module({ controllers: [WatchGuards, VerifyFixes, TrySandbox], providers: [StepWorker] })
class VerifierModule {}

export const verifier: ServiceDefinition = { name: 'verifier', module: VerifierModule, concurrency: 16 };
