import { build } from './build/build.js';
import type { FixCheck } from './check.js';
import { code } from './code/code.js';
import { guard } from './guard/guard.js';
import { lockfile } from './lockfile/lockfile.js';
import { regression } from './regression/regression.js';
import { rescan } from './rescan/rescan.js';
import { scope } from './scope/scope.js';
import { tests } from './tests/tests.js';

/** Every fix gets these. The first sees the patch alone, and the others see it with any regenerated lockfile. */
export const CHECKS: readonly [FixCheck, ...FixCheck[]] = [scope, rescan, code, lockfile];

/** These run the project's code or scan again, so only where the run asks for them and the others have passed. */
export const COSTLY_CHECKS: readonly FixCheck[] = [build, tests, regression, guard];
