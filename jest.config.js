import { availableParallelism } from 'node:os';

export default {
  testEnvironment: 'node',
  roots: ['cli', 'e2e', 'eval', 'libs', 'services'],
  testMatch: ['**/*.spec.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': '@swc/jest' },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  testEnvironmentOptions: { customExportConditions: ['suture-source', 'node'] },
  testSequencer: './scripts/test-order.js',
  globalSetup: './scripts/test-programs.js',
  // Most suites wait on other programs, so even two cores have room for two.
  maxWorkers: Math.max(2, availableParallelism() >> 1),
  // A worker keeps the modules of each suite that it has run, and a large process is slow to start a program.
  workerIdleMemoryLimit: '300MB',
  testTimeout: 60_000,
};
