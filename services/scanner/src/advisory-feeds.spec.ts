import { enteredAdvisories, feed } from '#domain';
import { readConfig } from '#platform';
import { failingOnOutage } from '#steps';
import { AdvisoryFeeds } from './advisory-feeds.js';

it("tells the log's failure to answer from a feed's, so that the scan is tried again at once", async () => {
  const timeout = new Error('timeout');
  const log = { read: (decider) => (decider === feed ? Promise.reject(timeout) : enteredAdvisories.initial) };
  const feeds = new AdvisoryFeeds(log, {}, { nowMs: () => 0 }, readConfig({ SUTURE_DATA: 'data' }));
  // As a scanner does, it reports what stops it.
  const scan = () =>
    failingOnOutage({}, async (_blobs, noteOutage) => {
      const { advisories } = await feeds.forScan({ advisorySource: '', scanners: [] }, noteOutage);
      return advisories.open('npm').catch(({ message }) => message);
    });
  await expect(scan()).rejects.toBe(timeout);

  feeds.current = () => Promise.resolve({ blobs: [], lastCheck: { problem: 'It is down.' } });
  expect(await scan()).toMatch(/No npm advisories/);
});
