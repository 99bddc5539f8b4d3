export { runChecks } from './run-checks.js';
export { GuardRunner } from './guard/runner.js';
export { type Candidate, sumOfTests } from './check.js';
