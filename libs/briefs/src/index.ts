export { derivedBrief, type Subject } from './derive.js';
export { grounded, groundedTestFile } from './grounding.js';
export { trespassesOf } from './trespasses.js';
export { widened } from './widen.js';
