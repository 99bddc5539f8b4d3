export type { Child } from './child.js';
export { startEmbeddedPostgres } from './embedded-postgres.js';
export { natsProgram } from './nats-program.js';
export { startNats } from './nats.js';
export { startChild } from './child.js';
