export { readUpTo } from './read-up-to.js';
export { retryAfterMsOf } from './retry-after.js';
export { whyUnanswered } from './unanswered.js';
