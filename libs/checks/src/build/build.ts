import type { FixCheck } from '../check.js';
import { judged } from './trial.js';

export const build: FixCheck = {
  name: 'build',
  passed: 'The affected projects install and build with the fix.',
  examine: (candidate) => judged(candidate, 'build'),
};
