export { type Agent, type AgentTask, type AgentTool, MAX_OUTPUT_TOKENS, ModelUnavailable } from './agent.js';
export { agentFor } from './agent-for.js';
export { modelChoiceFrom } from './model-choice.js';
export { greet } from './greet.js';
