import { jest } from '@jest/globals';
import { causedBy, currentCause } from './cause.js';
import { FairShare } from './fair-share.js';

let shares, hasRoom, begun, ends;
beforeEach(() => {
  jest.useFakeTimers();
  [shares, hasRoom, begun, ends] = [new FairShare(() => () => hasRoom), false, [], {}];
});
afterEach(() => jest.useRealTimers());

/** Its repository is the first letter of its name. */
const ask = (name, share = {}) =>
  shares.run({ repositoryId: name[0], sinceMs: 0, ...share }, () => {
    begun.push(name);
    return new Promise((resolve, reject) => (ends[name] = { resolve, reject }));
  });
const begunAfter = async (ms) => (await jest.advanceTimersByTimeAsync(ms), begun.splice(0));

it("begins another repository's work at once, and a flood's one by one, the earliest first", async () => {
  const first = ask('a1');
  for (const sinceMs of [3, 2, 4]) void ask(`a${sinceMs}`, { sinceMs });
  void ask('b1');
  expect(await begunAfter(1000)).toEqual(['a1', 'b1']);
  ends.a1.reject(new Error('Failed.'));
  await expect(first).rejects.toThrow('Failed.');
  expect(await begunAfter(0)).toEqual(['a2']);
});

it('lets a repository have more while the cores have room, and fewer when they have none', async () => {
  for (let n = 0; n < 9; n++) void ask(`a${n}`);
  hasRoom = true;
  const running = await begunAfter(300);
  expect(running).toHaveLength(4);
  hasRoom = false;
  expect(await begunAfter(200)).toEqual([]);
  for (const name of running) ends[name].resolve();
  expect(await begunAfter(0)).toEqual(['a4']);
});

it('does not wait for long work or for a step of the same run, up to the limit', async () => {
  const limit = { name: 'fixer', count: 3 };
  for (const [n, runId] of ['one', 'two', 'one', 'three'].entries()) void ask(`a${n}`, { runId, limit });
  expect([await begunAfter(2900), await begunAfter(200), await begunAfter(9000)]).toEqual([['a0', 'a2'], ['a1'], []]);
});

it('frees the place of a handler that waits, and the turn of one that stands aside', async () => {
  const asides = [];
  const first = () => (asides.push(currentCause().standAside), new Promise(() => {}));
  const freed = [];
  void causedBy({ standAside: () => freed.push('a0') }, () => shares.run({ repositoryId: 'a', sinceMs: 0 }, first));
  void causedBy({ standAside: () => freed.push('a1') }, () => ask('a1'));
  expect([await begunAfter(0), freed]).toEqual([[], ['a1']]);
  asides[0]();
  expect([await begunAfter(0), freed]).toEqual([['a1'], ['a1', 'a0']]);
});

it('gives up waiting when the service stops', async () => {
  const stopping = new AbortController();
  void ask('a0');
  const waiting = causedBy({ signal: stopping.signal }, () => ask('a1'));
  stopping.abort(new Error('Stopping.'));
  await expect(waiting).rejects.toThrow('Stopping.');
  expect(await begunAfter(9000)).toEqual(['a0']);
});
