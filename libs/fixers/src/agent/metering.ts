import { type AgentTask, MAX_OUTPUT_TOKENS } from '#agents';
import { putJson, type Tokens, type Turn } from '#domain';
import { present } from '#events';
import type { AgentJob } from './assistant.js';
import { scrubbed } from './scrub.js';

/** Fewer than any tokeniser manages on code, so a guess errs on the high side. */
const CHARACTERS_A_TOKEN = 2;
/** More than the tools' definitions take. */
const TOOL_TOKENS = 4000;

export interface MeteredJob extends Pick<AgentJob, 'stepId' | 'assistant' | 'blobs' | 'signal'> {
  readonly request: Pick<AgentJob['request'], 'model'>;
}

/** Counts each turn of one task against the run's caps, and keeps its transcript. */
export function metering(
  { request, stepId, assistant, blobs }: MeteredJob,
  opening: Pick<AgentTask, 'instructions' | 'prompt'>,
  scrub: () => (text: string) => string,
  takeMemoryIds: () => readonly string[] = () => [],
): Pick<AgentTask, 'beginTurn' | 'endTurn'> {
  const model = present(request.model);
  let length = 0;
  return {
    async beginTurn() {
      const characters = Math.max(length, opening.instructions.length + opening.prompt.length);
      const most = { input: characters / CHARACTERS_A_TOKEN + TOOL_TOKENS, output: MAX_OUTPUT_TOKENS };
      await assistant.meter({ type: 'Begin', stepId, model, most });
    },
    async endTurn({ tokens, entries }) {
      length += JSON.stringify(entries).length;
      const clean = scrub();
      await assistant.meter({
        type: 'End',
        stepId,
        model,
        tokens: tokens ?? guessed(length, entries),
        counted: tokens !== null,
        transcriptBlob: await putJson(
          blobs,
          entries.map((entry) => scrubbed(entry, clean)),
        ),
        memoryIds: takeMemoryIds(),
      });
    },
  };
}

function guessed(conversationLength: number, entries: Turn['entries']): Tokens {
  const said = entries.map((entry) => (entry.role === 'tool' ? entry.input : entry.role === 'agent' && entry.text));
  const turnLength = JSON.stringify(said).length;
  const [input = 0, output = 0] = [conversationLength, turnLength].map((it) => Math.ceil(it / CHARACTERS_A_TOKEN));
  return { input, output, cacheRead: 0, cacheWrite: 0 };
}
