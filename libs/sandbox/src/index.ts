export { hostRunner } from './host-runner.js';
export { removeFolder } from './job-folder.js';
export { LimitExceeded } from './limits.js';
export { findPrograms } from './linux/programs.js';
export type { Host, Runner } from './runner.js';
export { NoSandbox } from './no-sandbox.js';
export { prepareSandbox, sandboxRunner } from './sandbox-runner.js';
