import type { z } from 'zod';
import type { Turn } from '#domain';

/** Of one turn. The daily budget reserves for this many. */
export const MAX_OUTPUT_TOKENS = 16_000;

export interface AgentTool<Input = never> {
  readonly name: string;
  readonly description: string;
  readonly input: z.ZodType;
  /** What it returns goes to the model. So does the message of a `Refusal`; any other error ends the task. */
  readonly run: (input: Input) => Promise<string>;
}

export interface AgentTask {
  readonly instructions: string;
  readonly prompt: string;
  /** All that the agent can do. They are run one at a time, in the order in which the model called them. */
  readonly tools: readonly AgentTool[];
  /** In place of `MAX_OUTPUT_TOKENS`. Claude Code, and a server that is only compatible with OpenAI, do not heed it. */
  readonly maxOutputTokens?: number;
  /** Called before each turn. It throws when the run has reached a cap, and that error ends the task. */
  readonly beginTurn: () => Promise<void>;
  /** Called after each turn that was begun, one that failed or was aborted too. */
  readonly endTurn: (turn: Turn) => Promise<void>;
  readonly signal: AbortSignal;
}

/** Works until the model stops calling tools, and returns its last words. */
export type Agent = (task: AgentTask) => Promise<string>;

/** The model could not be reached, or would not answer. The message names the cause, and holds no key. */
export class ModelUnavailable extends Error {}
