import { jest } from '@jest/globals';
import { refuse } from '#domain';
import { PausedDocument } from './operations.generated.js';
import { endOf } from './runs.js';

it('says once that a run waits for a pause, and only to a role that may know', async () => {
  const said = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  const waitFor = (paused) => {
    let looks = 0;
    const run = () => ({ run: { status: ++looks < 18 ? 'RUNNING' : 'COMPLETED' } });
    const request = async (document) => (document === PausedDocument ? { organisation: { paused: paused() } } : run());
    return endOf({ request }, { id: 'run' });
  };
  const forbidden = () => {
    throw refuse('FORBIDDEN', 'No.');
  };
  const ended = await Promise.all([() => true, () => false, forbidden].map(waitFor));
  expect(ended).toEqual(Array(3).fill({ status: 'COMPLETED' }));
  expect(said.mock.calls).toEqual([[expect.stringContaining('Suture is paused')]]);
  said.mockRestore();
});
