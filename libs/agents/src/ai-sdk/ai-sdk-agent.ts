import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelMessage, ToolResultPart } from 'ai';
import type { ModelChoice } from '#events';
import { type Agent, type AgentTask, ModelUnavailable } from '../agent.js';
import { callTool, CUT_OFF, mistake } from '../call-tool.js';
import { type Endpoint, tooSlow, withoutKey } from '../endpoint.js';
import { NO_TOKENS, Turns } from '../turns.js';
import { type Answer, ask } from './ask.js';
import { failureOf } from './failure.js';
import { languageModel } from './language-model.js';

// The SDK would print its warnings among a command's output.
globalThis.AI_SDK_LOG_WARNINGS = false;

export function aiSdkAgent(model: ModelChoice, endpoint: Endpoint): Agent {
  return (task) => {
    const settings = languageModel(model, endpoint, task.maxOutputTokens);
    const turns = new Turns(task);
    const messages: ModelMessage[] = [{ role: 'user', content: task.prompt.toWellFormed() }];
    return turns.during(async () => {
      for (;;) {
        await turns.next();
        const answer = await persistently((signal) => ask(settings, task, messages, signal), endpoint, task, turns);
        turns.count(answer.tokens);
        turns.add({ role: 'agent', text: answer.text });
        if (answer.stop === 'refused') throw new ModelUnavailable('The model refused the task.');
        if (answer.stop === 'out-of-context') throw new ModelUnavailable("The task outgrew the model's context.");
        if (answer.stop === 'done' && answer.calls.length === 0) return answer.text;
        messages.push(...answer.messages, await replyTo(answer, task, turns));
      }
    });
  };
}

/** A try that may have been charged for is a turn of its own, so that the caps count it. */
async function persistently(
  call: (signal: AbortSignal) => Promise<Answer>,
  endpoint: Endpoint,
  { signal }: AgentTask,
  turns: Turns,
): Promise<Answer> {
  for (let tries = 1; ; tries++) {
    const timeout = AbortSignal.timeout(endpoint.timeoutMs);
    try {
      turns.tokens = null;
      return await call(AbortSignal.any([signal, timeout]));
    } catch (error) {
      signal.throwIfAborted();
      if (timeout.aborted) throw tooSlow(endpoint);
      const { reason, mayBeCharged, waitMs } = failureOf(error, tries, (text) => withoutKey(text, endpoint));
      if (!mayBeCharged) turns.tokens = NO_TOKENS;
      if (waitMs === undefined) throw new ModelUnavailable(reason);
      turns.add({ role: 'error', text: reason });
      await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
      if (mayBeCharged) await turns.next();
    }
  }
}

async function replyTo({ calls, stop }: Answer, task: AgentTask, turns: Turns): Promise<ModelMessage> {
  if (calls.length === 0) {
    turns.add({ role: 'user', text: CUT_OFF });
    return { role: 'user', content: CUT_OFF };
  }
  const content: ToolResultPart[] = [];
  for (const { toolCallId, toolName, input } of calls) {
    const { output, isError } = stop === 'truncated' ? mistake(CUT_OFF) : await callTool(task, toolName, input);
    turns.add({ role: 'tool', name: toolName, input, output });
    content.push({
      type: 'tool-result',
      toolCallId,
      toolName,
      output: { type: isError ? 'error-text' : 'text', value: output },
    });
  }
  return { role: 'tool', content };
}
