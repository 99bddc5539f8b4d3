import type { TranscriptEntry } from '#domain';
import { type Agent, ModelUnavailable } from './agent.js';

/** The least that OpenAI accepts. */
const MAX_ANSWER_TOKENS = 16;

class SecondTurn extends Error {}

/** The smallest call that shows a model to answer. It throws if it does not, and is never charged for twice. */
export async function greet(agent: Agent, signal: AbortSignal): Promise<void> {
  let said: readonly TranscriptEntry[] | undefined;
  try {
    await agent({
      instructions: 'Be brief.',
      prompt: 'Say OK.',
      tools: [],
      maxOutputTokens: MAX_ANSWER_TOKENS,
      beginTurn: () => (said ? Promise.reject(new SecondTurn()) : Promise.resolve()),
      endTurn: ({ entries }) => Promise.resolve(void (said = entries)),
      signal,
    });
  } catch (error) {
    if (!(error instanceof SecondTurn)) throw error;
    // Otherwise the answer was cut off at the limit, which is still an answer.
    const last = said?.at(-1);
    if (last?.role === 'error') throw new ModelUnavailable(last.text);
  }
}
