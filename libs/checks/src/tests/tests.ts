import { judged } from '../build/trial.js';
import type { FixCheck } from '../check.js';

export const tests: FixCheck = {
  name: 'tests',
  passed: 'The tests of the affected projects pass with the fix.',
  examine: (candidate) => judged(candidate, 'tests'),
};
