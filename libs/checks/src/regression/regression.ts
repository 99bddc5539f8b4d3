import type { FixCheck } from '../check.js';
import { regressionByMatch } from './by-match.js';
import { regressionByTest } from './by-test.js';

export const regression: FixCheck = {
  name: 'regression',
  passed: 'The regression test fails on the introducing commit, and passes on the fix.',
  runsNoCode: ({ brief }) => !brief?.testFile,
  examine(candidate) {
    const testFile = candidate.brief?.testFile;
    return testFile ? regressionByTest(candidate, testFile) : regressionByMatch(candidate);
  },
};
