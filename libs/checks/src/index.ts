export { runChecks } from './run-checks.js';
export { GuardRunner } from './guard/runner.js';
