export type { FixerJob } from './fixer.js';
export { fixKnown } from './fixers.js';
export { mergeTexts } from './merge-texts.js';
export { withObstacles } from './obstacles.js';
export { describeUnder } from './agent/describe.js';
export { attempt, type AttemptJob, attemptRevision } from './attempt.js';
export { attemptToBrief } from './attempt-to-brief.js';
export type { Assistant } from './agent/assistant.js';

/** Loads the agent's code on first use. */
export const writeBrief: typeof import('./agent/write-brief.js').writeBrief = async (...given) =>
  (await import('./agent/write-brief.js')).writeBrief(...given);

export const chooseAction: typeof import('./agent/choose-action.js').chooseAction = async (...given) =>
  (await import('./agent/choose-action.js')).chooseAction(...given);
