import { type ModelChoice, Provider } from '#events';
import type { Agent } from './agent.js';
import { endpointFrom, type Variables } from './endpoint.js';
import { traced } from './traced.js';

/** Nothing is loaded until the agent is given a task. `secrets` are the values that it was given to sign in with. */
export function agentFor(model: ModelChoice, variables: Variables): { agent: Agent; secrets: string[] } {
  const endpoint = endpointFrom(model.provider, variables);
  const load = async (): Promise<Agent> =>
    model.provider === Provider.CLAUDE_CODE
      ? (await import('./claude-code/claude-code-agent.js')).claudeCodeAgent({ model: model.name, endpoint, variables })
      : (await import('./ai-sdk/ai-sdk-agent.js')).aiSdkAgent(model, endpoint);
  return {
    agent: async (task) => traced(await load(), model)(task),
    secrets: [endpoint.key, variables['CLAUDE_CODE_OAUTH_TOKEN']].flatMap((secret) => secret || []),
  };
}
