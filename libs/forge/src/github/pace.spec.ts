import { Pace } from './pace.js';

const limited = (seconds) => ({ status: 429, headers: { 'retry-after': String(seconds) } });

it('holds back other requests while one waits', async () => {
  const pace = new Pace();
  const events = [];
  const answers = [limited(0.05), { status: 200, headers: {} }];
  const first = pace.send('GET /a', async () => answers.shift());
  setTimeout(() => events.push('still waiting'), 10);
  await new Promise(setImmediate);
  await Promise.all([first, pace.send('GET /b', async () => (events.push('sent'), { status: 200, headers: {} }))]);
  expect(events).toEqual(['still waiting', 'sent']);
});

it('gives up on a limit that never lifts', async () => {
  const error = Object.assign(new Error('Limited'), { response: limited(0) });
  await expect(new Pace().send('GET /a', () => Promise.reject(error))).rejects.toBe(error);
});

it("keeps a quarter of a minute's comments from a repository that would take them all", async () => {
  const pace = new Pace();
  const sent = [];
  const comment = (repository) =>
    pace.send('POST /a/comments', async () => (sent.push(repository), { status: 201, headers: {} }), repository);
  for (let count = 0; count < 100; count++) void comment('flooding');
  await comment('quiet');
  expect(sent).toEqual([...Array(60).fill('flooding'), 'quiet']);
});
