import { jest } from '@jest/globals';
import { refuse } from '#domain';
import { tail } from './events.js';

afterEach(() => jest.restoreAllMocks());

const page = (id) => ({ events: { nodes: [{ id, json: '{}' }], sequence: id } });
const DOWN = new Error('Suture does not answer.');

function clientThatGives(...answers) {
  const request = jest.fn(async () => {
    const answer = answers.shift();
    if (answer instanceof Error) throw answer;
    return answer;
  });
  return { request };
}

it('follows through an outage from where it was, and ends when it is refused', async () => {
  const [printed, said] = [process.stdout, process.stderr].map((it) => jest.spyOn(it, 'write').mockReturnValue(true));
  const client = clientThatGives(page(1), DOWN, page(2), refuse('UNAUTHENTICATED', 'Revoked.'));
  await expect(tail(client, { last: 10, follow: true, format: 'json' })).rejects.toThrow('Revoked.');
  expect(client.request.mock.calls.map(([, { after }]) => after)).toEqual([undefined, 1, 1, 2]);
  expect(printed.mock.calls.map(([line]) => JSON.parse(line).id)).toEqual([1, 2]);
  expect(said.mock.calls).toEqual([['Suture does not answer. Waiting for it.\n']]);
});

it('fails at once if Suture never answered', async () => {
  await expect(tail(clientThatGives(DOWN), { last: 10, follow: true, format: 'text' })).rejects.toBe(DOWN);
});
