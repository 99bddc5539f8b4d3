import { costOf, type Turn } from '#domain';
import { type ModelChoice, Provider } from '#events';
import { inChildSpan, record, recordSpan } from '#telemetry';
import type { Agent, AgentTool } from './agent.js';

/** Spans by OpenTelemetry's conventions for generative AI. Nothing that was said is in them. It also counts the cost. */
export function traced(agent: Agent, choice: ModelChoice): Agent {
  const { provider, name } = choice;
  const model = {
    'gen_ai.provider.name': provider === Provider.OPENAI ? 'openai' : 'anthropic',
    'gen_ai.request.model': name,
  };
  return (task) => {
    let begunAtMs = 0;
    const beginTurn = async (): Promise<void> => {
      await task.beginTurn();
      begunAtMs = Date.now();
    };
    const endTurn = (turn: Turn): Promise<void> => {
      const failed = turn.entries.some(({ role }) => role === 'error');
      recordSpan(`chat ${name}`, begunAtMs, { ...model, 'gen_ai.operation.name': 'chat', ...usageOf(turn) }, failed);
      if (turn.tokens) record('suture.model.spend_usd', costOf(choice, turn.tokens), { model: name });
      return task.endTurn(turn);
    };
    return inChildSpan('invoke_agent', { ...model, 'gen_ai.operation.name': 'invoke_agent' }, () =>
      agent({ ...task, beginTurn, endTurn, tools: task.tools.map(tracedTool) }),
    );
  };
}

function tracedTool(tool: AgentTool): AgentTool {
  const attributes = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': tool.name };
  return { ...tool, run: (input) => inChildSpan(`execute_tool ${tool.name}`, attributes, () => tool.run(input)) };
}

function usageOf({ tokens }: Turn): Record<string, number> {
  if (!tokens) return {};
  const { input, cacheRead, cacheWrite, output } = tokens;
  return { 'gen_ai.usage.input_tokens': input + cacheRead + cacheWrite, 'gen_ai.usage.output_tokens': output };
}
