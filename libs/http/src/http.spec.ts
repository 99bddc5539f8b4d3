import { readUpTo } from './read-up-to.js';
import { retryAfterMsOf } from './retry-after.js';

it.each([
  ['2', 2000],
  ['0', 0],
  ['0.5', 500],
  ['Thu, 01 Jan 1970 00:00:13 GMT', 3000],
  ['Thu, 01 Jan 1970 00:00:01 GMT', 0],
  ['-1', undefined],
  ['5 seconds', undefined],
  ['Sunny', undefined],
  ['', undefined],
  [null, undefined],
])('reads a Retry-After of %j as %j', (header, waitMs) => {
  expect(retryAfterMsOf(header, 10_000)).toBe(waitMs);
});

it('reads a body up to its limit, and lets go of one that has no end', async () => {
  expect(await readUpTo(new Response('abcd').body, 4)).toEqual({ text: 'abcd', isWhole: true });
  expect(await readUpTo(null, 4)).toEqual({ text: '', isWhole: true });
  let isCancelled = false;
  const endless = new ReadableStream({
    pull: (controller) => controller.enqueue(Buffer.from('abc')),
    cancel: () => void (isCancelled = true),
  });
  expect([await readUpTo(endless, 4), isCancelled]).toEqual([{ text: 'abca', isWhole: false }, true]);
});
