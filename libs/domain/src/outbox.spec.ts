import * as fc from 'fast-check';
import { create, NewsItemSchema } from '#events';
import { CHANNEL_EVENTS } from './channels.js';
import { given } from './fixtures/given.js';
import { MINUTE_MS } from './limits.js';
import { closingTimeOf, MAX_ITEMS_AN_EVENT, outbox } from './outbox.js';

const newsOf = (key, count = 1, event = 'critical-finding') => ({
  key: String(key),
  atMs: 0,
  event,
  count,
  items: Array.from({ length: Math.min(count, MAX_ITEMS_AN_EVENT) }, () => create(NewsItemSchema, { event })),
});

const TICK = { type: 'Tick', channelId: 'c', restoredAtMs: 0 };
const gathering = (...news) => ({ ...TICK, type: 'Gather', news });

/** The digests that come of news at those times, with a timer that is never late. */
function digestsOf(arrivals) {
  const box = given(outbox);
  const digests = [];
  for (const [atMs, news] of [...arrivals, [Infinity]]) {
    const nowMs = closingTimeOf(box.state);
    if (nowMs <= atMs) {
      expect(box.when(TICK, { nowMs: nowMs - 1 })).toEqual([]);
      box.when(TICK, { nowMs });
      digests.push(...box.events);
    }
    if (news) box.when(gathering(news), { nowMs: atMs });
  }
  return digests;
}
const every = (gapMs, length) => Array.from({ length }, (_, index) => [index * gapMs, newsOf(index)]);

it('sends a lone event after three seconds', () => {
  expect(digestsOf(every(0, 1))).toMatchObject([{ atMs: 3000 }]);
});

it.each([
  ['in one event', [[0, newsOf('all', 1000)]]],
  ['that come over four minutes', every(240, 1000)],
])('makes one digest of a thousand findings %s', (_name, arrivals) => {
  expect(digestsOf(arrivals)).toMatchObject([{ digest: { counts: { 'critical-finding': 1000 } } }]);
});

it('closes a digest that never goes quiet, and holds a trickle to a message a minute', () => {
  expect(digestsOf(every(1000, 400))[0].atMs).toBe(5 * MINUTE_MS);
  expect(digestsOf(every(10_000, 360)).length).toBeLessThanOrEqual(61);
});

it('closes nothing while its endpoint has asked for quiet', () => {
  const box = given(outbox);
  box.when(gathering(newsOf(1)));
  box.when({ type: 'Hold', untilMs: MINUTE_MS });
  expect([box.when({ type: 'Hold', untilMs: 1 }), closingTimeOf(box.state)]).toEqual([[], MINUTE_MS]);
  box.when({ type: 'Release' });
  expect(closingTimeOf(box.state)).toBe(3000);
});

it('keeps news from before a restore apart from later news, which gets an id of its own', () => {
  const [restored, nowMs] = [{ restoredAtMs: MINUTE_MS }, 2 * MINUTE_MS];
  const [{ notificationId: sent }, { notificationId: sentNext }] = digestsOf(every(10_000, 2));
  const [quiet, busy] = [given(outbox), given(outbox)];
  for (const box of [quiet, busy]) box.when(gathering(newsOf(0)), { nowMs: 0 });

  quiet.when({ ...TICK, ...restored }, { nowMs });
  expect(quiet.events).toMatchObject([{ notificationId: sent, atMs: 0 }]);
  busy.when({ ...gathering(newsOf(1), { ...newsOf(2), atMs: nowMs }), ...restored }, { nowMs });
  expect(busy.events).toMatchObject([
    { keys: ['1'] },
    { notificationId: sent, atMs: MINUTE_MS - 1, digest: { counts: { 'critical-finding': 2 } } },
    { keys: ['2'] },
  ]);
  busy.when({ ...TICK, ...restored }, { nowMs: nowMs + 3000 });
  expect(busy.events).toMatchObject([{ atMs: nowMs + 3000, digest: { counts: { 'critical-finding': 1 } } }]);
  expect([sent, sentNext]).not.toContain(busy.events[0].notificationId);
});

it('gives news from before a restore that is read late a digest of its own, dated before the restore', () => {
  const [restored, nowMs] = [{ restoredAtMs: MINUTE_MS }, 2 * MINUTE_MS];
  const box = given(outbox);
  box.when({ ...gathering({ ...newsOf(2), atMs: nowMs }), ...restored }, { nowMs });
  box.when({ ...gathering(newsOf(1, 7)), ...restored }, { nowMs });
  expect(box.events).toMatchObject([{ atMs: nowMs, digest: { counts: { 'critical-finding': 1 } } }, { keys: ['1'] }]);
  box.when({ ...TICK, ...restored }, { nowMs });
  expect(box.events).toMatchObject([{ atMs: MINUTE_MS - 1, digest: { counts: { 'critical-finding': 7 } } }]);
});

it('counts each piece of news once, and lists some of every event within the bound', async () => {
  const piece = fc.tuple(fc.nat(40), fc.nat(20_000));
  const eventOf = (key) => CHANNEL_EVENTS[key % CHANNEL_EVENTS.length];
  const property = fc.property(fc.array(piece, { maxLength: 60, size: 'max' }), (pieces) => {
    let atMs = 0;
    const digests = digestsOf(pieces.map(([key, gapMs]) => [(atMs += gapMs), newsOf(key, key + 1, eventOf(key))]));
    const counted = digests.flatMap(({ digest }) => Object.values(digest.counts));
    const distinct = [...new Set(pieces.map(([key]) => key + 1))];
    expect(counted.reduce((sum, each) => sum + each, 0)).toBe(distinct.reduce((sum, each) => sum + each, 0));
    expect(new Set(digests.map(({ notificationId }) => notificationId)).size).toBe(digests.length);
    for (const { digest } of digests) {
      for (const [event, count] of Object.entries(digest.counts)) {
        expect(digest.items.filter((item) => item.event === event)).toHaveLength(Math.min(count, MAX_ITEMS_AN_EVENT));
      }
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 50 });
});
