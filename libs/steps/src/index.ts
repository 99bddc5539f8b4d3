export { answerAttempt } from './answer-attempt.js';
export { answerCombination } from './answer-combination.js';
export { answerScan } from './answer-scan.js';
export { answerVerdict } from './answer-verdict.js';
export { concludeRun } from './conclude-run.js';
export { runInMemory } from './run-in-memory.js';
export { type StepContext, surveyOf } from './step-context.js';
export { answerCarry, mergedOnto } from './answer-carry.js';
export { answerProposed } from './answer-proposed.js';
