import { startModel } from '#testing';
import { agentFor } from './agent-for.js';
import { greet } from './greet.js';
import { modelChoiceFrom } from './model-choice.js';

it.each([
  ['an answer', 'OK', undefined],
  ['an answer that is cut off', { fault: 'truncated', reply: 'Let me think' }, undefined],
  ['a stream that breaks', { fault: 'broken-stream' }, expect.stringContaining('The call of the model failed')],
  ['a wrong key', { fault: 'unauthorized' }, expect.stringContaining('Check SUTURE_MODEL_API_KEY')],
])('makes one small call, given %s', async (_what, reply, failure) => {
  const model = await startModel();
  model.script('', reply, 'OK');
  const { agent } = agentFor(modelChoiceFrom(model.env()), model.env());
  const error = await greet(agent, new AbortController().signal).catch((thrown) => thrown);
  await model.close();
  expect(error?.message).toEqual(failure);
  expect(model.requests).toMatchObject([{ maxOutputTokens: 16, tools: [] }]);
});
