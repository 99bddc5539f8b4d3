import * as fc from 'fast-check';
import * as events from '#events';
import { DAY_MS, Retention, sha256 } from './index.js';

const { Goal, FixStage } = events;
const NAMES = ['report', 'later', 'fix', 'result', 'inventory', 'index', 'output', 'coverage'];
const blob = Object.fromEntries(NAMES.map((name) => [name, sha256(name)]));

function logOf() {
  const retention = new Retention(90);
  const add = (aggregate, aggregateId, type, fields, day = 0, runId = aggregateId) =>
    retention.read({
      aggregate,
      aggregateId,
      runId,
      atMs: day * DAY_MS,
      event: events.create(Reflect.get(events, `${type}Schema`), fields),
    });
  return {
    add,
    run(id, request, more = () => add('run', id, 'RunEnded', { resultBlob: blob.result })) {
      add('run', id, 'RunStarted', { request: { runId: id, goal: Goal.SCAN, ...request } });
      add('scan', 'step', 'ScanCompleted', { reportBlob: blob.report }, 0, id);
      more();
    },
    on: (day) => NAMES.filter((name) => retention.neededAt(day * DAY_MS).has(blob[name])),
  };
}

it("keeps a run's blobs until it has been over for the period, and a fix's result for good", () => {
  const [scan, fix, unended] = [logOf(), logOf(), logOf()];
  scan.run('a', {});
  fix.run('a', { goal: Goal.FIX });
  unended.run('a', {}, () => {});
  expect([scan.on(89), scan.on(90), fix.on(9000), unended.on(9000)]).toEqual([
    ['report', 'result'],
    [],
    ['result'],
    ['report'],
  ]);
});

it("keeps a branch's last scan and a feed's last index, however old", () => {
  const log = logOf();
  log.run('a', {});
  log.add('branch', 'main', 'BranchScanned', {
    runId: 'a',
    inventoryBlob: blob.inventory,
    coverageBlob: blob.coverage,
  });
  log.add('feed', 'npm', 'AdvisoriesIndexed', { indexBlob: blob.index });
  expect(log.on(9000)).toEqual(['report', 'inventory', 'index', 'coverage']);
  log.add('branch', 'main', 'BranchScanned', { runId: 'b' }, 100);
  log.add('feed', 'npm', 'AdvisoriesIndexed', { indexBlob: blob.later }, 100);
  expect([log.on(189).length, log.on(190)]).toEqual([5, ['later', 'coverage']]);
});

it("keeps a pull request's runs while it is open, and for 24 months from its merge", () => {
  const log = logOf();
  log.run('a', { fixRequestId: 'request' }, () => {
    log.add('run', 'a', 'PublicationRequested', { fixBlob: blob.fix });
    log.add('run', 'a', 'RunEnded', {});
  });
  expect(log.on(9000)).toEqual(['report', 'fix']);
  log.add('own-pull-request', 'request', 'PullRequestSeen', { stage: FixStage.MERGED }, 1000);
  expect([log.on(1730), log.on(1731)]).toEqual([['report', 'fix'], []]);
});

it('keeps what is behind an approval, a merge or an action for 24 months, whatever else shares it', async () => {
  const kinds = fc.constantFrom('ApprovalRequested', 'PublicationRequested', 'case');
  const property = fc.property(kinds, fc.nat(730), fc.boolean(), (kind, day, isShared) => {
    const log = logOf();
    log.run('a', { caseId: kind === 'case' ? 'case' : '' }, () => {
      if (kind !== 'case') log.add('run', 'a', kind, {});
      log.add('run', 'a', 'RunEnded', {});
    });
    if (isShared) log.run('b', {});
    log.add('action', 'action', 'ActionFinished', { outputBlob: blob.output });
    expect(log.on(day)).toEqual(expect.arrayContaining(['report', 'output']));
  });
  await fc.assert(property, { seed: 11 });
});
