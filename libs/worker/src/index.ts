export { registriesOf, runnerOf } from './means.js';
export { StepWorker } from './step-worker.js';
export { memoriesOf } from './memories.js';
