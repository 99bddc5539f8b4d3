import type { AgentTask } from '#agents';
import { TRUST } from './converse.js';
import { type MeteredJob, metering } from './metering.js';

/** One metered call with no tools, for one JSON object. It throws if the model does not answer with one. */
export async function askOnce(
  { instructions, prompt }: Pick<AgentTask, 'instructions' | 'prompt'>,
  scrub: (text: string) => string,
  job: MeteredJob,
): Promise<unknown> {
  const task = { instructions: `${instructions}\n\n${TRUST}`, prompt };
  const { beginTurn, endTurn } = metering(job, task, () => scrub);
  let turns = 0;
  const reply = await job.assistant.agent({
    ...task,
    tools: [],
    beginTurn: () =>
      turns++ === 0 ? beginTurn() : Promise.reject(new SyntaxError('The model did not answer in one turn.')),
    endTurn,
    signal: job.signal,
  });
  return JSON.parse(reply.slice(reply.indexOf('{'), reply.lastIndexOf('}') + 1));
}
