import { enteredAdvisories, feed } from '#domain';
import { readConfig } from '#platform';
import { AdvisoryFeeds } from './advisory-feeds.js';

it("tells the log's failure to answer from a feed's, so that the scan is tried again at once", async () => {
  const timeout = new Error('timeout');
  const log = { read: (decider) => (decider === feed ? Promise.reject(timeout) : enteredAdvisories.initial) };
  const feeds = new AdvisoryFeeds(log, {}, { nowMs: () => 0 }, readConfig({ SUTURE_DATA: 'data' }));
  const outagesOfScan = async () => {
    const { advisories, outages } = await feeds.forScan({ advisorySource: '', scanners: [] });
    await expect(advisories.open('npm')).rejects.toThrow(/timeout|No npm advisories/);
    return outages;
  };
  expect(await outagesOfScan()).toEqual([timeout]);

  feeds.current = () => Promise.resolve({ blobs: [], lastCheck: { problem: 'It is down.' } });
  expect(await outagesOfScan()).toEqual([]);
});
