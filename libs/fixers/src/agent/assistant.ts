import type { Agent } from '#agents';
import type { Blobs, Evidence, Memories, MeterCommand, Patch } from '#domain';
import type { Change } from '#workspace';
import type { FixerJob } from '../fixer.js';

/** A model, and what a step needs in order to account for its use. */
export interface Assistant {
  readonly agent: Agent;
  /** Throws the `Refusal` of a cap. */
  readonly meter: (command: MeterCommand) => Promise<unknown>;
  /** Values that no transcript may hold. */
  readonly secrets: readonly string[];
}

/** An earlier attempt, and what the verifier held against it. */
export interface Refuted {
  readonly patch: Patch;
  readonly evidence: Evidence;
}

export interface AgentJob extends FixerJob {
  readonly stepId: string;
  readonly change: Change | undefined;
  readonly refuted: readonly Refuted[];
  /** Why people rejected a case's earlier fixes. */
  readonly rejections?: readonly string[];
  readonly assistant: Assistant;
  readonly memories: Memories;
  readonly blobs: Blobs;
}
