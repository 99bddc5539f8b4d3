import * as fc from 'fast-check';
import { ticketsClearedBy } from './backlog-tickets.js';
import { branchBacklog, openFindings } from './branch-backlog.js';
import { codeFinding, finding } from './fixtures/findings.js';
import { given } from './fixtures/given.js';
import { DEFAULT_SETTINGS } from './settings.js';

const LOCK = 'package-lock.json';
const by = (scanners, found) => ({ ...found, scanners });
const MERGE = by(['Built-in'], finding('GHSA-1', 'merge@1.0.0'));
const reader = (name, scanned, failed = [], kinds = []) => ({
  name,
  kinds,
  scanned,
  notScanned: failed.map((file) => ({ file, reason: 'It broke.', supported: true })),
});

function tracked(...first) {
  const backlog = given(branchBacklog);
  let nowMs = 0;
  const when = (command) => backlog.when(command, { nowMs: ++nowMs });
  const branch = {
    backlog,
    when,
    track: (excludedPaths, isTracked = true) =>
      when({ type: 'Track', repositoryId: 'r', branch: 'main', tracked: isTracked, excludedPaths }),
    request: (commit = 'a') => ({ ...DEFAULT_SETTINGS, runId: `run ${++nowMs}`, commit, requestedAtMs: nowMs }),
    scan(
      findings,
      {
        request = branch.request(),
        head = request.commit,
        settings = DEFAULT_SETTINGS,
        locked = false,
        ...examined
      } = {},
    ) {
      const { files = [LOCK], scanners = [reader('Built-in', files)] } = examined;
      const failed = scanners.flatMap(({ notScanned }) =>
        notScanned.map(({ file }) => ({ file, kinds: [file.endsWith('.js') ? 'code' : 'dependency'] })),
      );
      const coverage = { files, scanners, failed, unread: [], ecosystems: [] };
      return when({
        type: 'Scan',
        request,
        head: { commit: head },
        settings,
        findings,
        coverage,
        isUnchanged: () => locked,
      });
    },
    match: (findings, commit = 'a') =>
      when({
        type: 'Match',
        scanner: 'Built-in',
        commit,
        packages: [{ file: LOCK, ...MERGE.package }],
        findings,
        firstPosition: 0,
      }),
    entries: () => Object.values(backlog.state.findings),
    statuses: () => branch.entries().map(({ status, closedAs }) => closedAs ?? status),
  };
  branch.track([]);
  branch.scan(first);
  return branch;
}

it('appends changes only', () => {
  const { scan } = tracked(MERGE);
  expect(scan([MERGE])).toEqual(['BranchScanned']);
  expect(scan([{ ...MERGE, line: 99 }])).toEqual(['FindingsMoved', 'BranchScanned']);
  expect(scan([{ ...MERGE, title: 'Reworded' }])).toEqual(['FindingsChanged', 'BranchScanned']);
});

it('takes nothing from a scan that is not of the head, is older than the last, or comes twice', () => {
  const { scan, request, track } = tracked(MERGE);
  const [older, newer] = [request(), request()];
  expect(scan([], { head: 'b' })).toEqual([]);
  scan([MERGE], { request: newer });
  expect(scan([], { request: older })).toEqual([]);
  expect(scan([], { request: newer })).toEqual([]);
  track([], false);
  expect(scan([])).toEqual([]);
});

it.each([
  ['both completed', [reader('Built-in', [LOCK]), reader('Snyk', [LOCK], ['app.js'])], 'fixed'],
  [
    'one failed on another file of its kind',
    [reader('Built-in', [LOCK]), reader('Snyk', [LOCK], ['web/yarn.lock'])],
    'open',
  ],
  ['one failed on the file', [reader('Built-in', [LOCK]), reader('Snyk', [], [LOCK])], 'open'],
  ['one failed altogether', [reader('Built-in', [LOCK]), reader('Snyk', [], ['.'])], 'open'],
  ['one completed, and the other is no longer used', [reader('Built-in', [LOCK])], 'fixed'],
  ['only another scanner read the file', [reader('Dependabot', [LOCK])], 'excluded'],
  ['its kind is no longer looked for', [reader('Snyk', [LOCK], [], ['code'])], 'excluded'],
])('judges the absence of a finding of two scanners when %s', (_, scanners, status) => {
  const { scan, statuses } = tracked(by(['Built-in', 'Snyk'], MERGE));
  scan([], { scanners });
  expect(statuses()).toEqual([status]);
});

it.each([{ advisorySource: '/other' }, { scanners: [] }, { excludedPaths: ['old'] }])(
  'takes nothing from a scan that was made before the setting %j',
  (change) => {
    expect(tracked(MERGE).scan([], { settings: { ...DEFAULT_SETTINGS, ...change } })).toEqual([]);
  },
);

it('calls a finding withdrawn, not fixed, while its version is still locked', () => {
  const { scan, statuses } = tracked(MERGE);
  scan([], { locked: true });
  expect(statuses()).toEqual(['withdrawn']);
});

it('closes a finding whose file is gone only when no file failed that is not excluded', () => {
  const { scan, track, statuses } = tracked(MERGE);
  const moved = { files: ['old/.a/lock'], scanners: [reader('Built-in', [], ['old/.a/lock'])] };
  scan([], moved);
  expect(statuses()).toEqual(['open']);
  track(['old/']);
  scan([], moved);
  expect(statuses()).toEqual(['file-removed']);
});

it('opens an excluded finding again, as old as it was', () => {
  const { track, entries } = tracked(MERGE);
  const [{ openedAtMs }] = entries();
  track(['*.json']);
  expect(entries()).toMatchObject([{ status: 'excluded', excludedBy: '*.json' }]);
  track([]);
  expect(entries()).toMatchObject([{ status: 'open', openedAtMs }]);
});

it('keeps a dismissal through closing and reopening, until it expires', () => {
  const { backlog, when, scan, entries, statuses } = tracked(MERGE);
  const dismiss = { type: 'Dismiss', findingIds: [entries()[0].findingId], reason: 'No.', untilMs: 100 };
  when(dismiss);
  scan([]);
  expect(when(dismiss)).toBe('NOT_OPEN');
  scan([MERGE]);
  expect(when({ type: 'ExpireDismissals' })).toEqual([]);
  expect(statuses()).toEqual(['dismissed']);
  expect(backlog.when({ type: 'ExpireDismissals' }, { nowMs: 100 })).toEqual(['FindingsRestored']);
  expect(statuses()).toEqual(['open']);
});

it('counts failed scans in a row', () => {
  const { backlog, when, scan, request } = tracked(MERGE);
  when({
    type: 'FailScan',
    request: request(),
    head: { commit: 'a' },
    settings: DEFAULT_SETTINGS,
    failure: 'Out of time.',
  });
  scan([], { scanners: [reader('Built-in', [], [LOCK])] });
  expect(backlog.state.failures).toBe(2);
  scan([]);
  expect(backlog.state.failures).toBe(0);
});

describe('a match of new advisories', () => {
  it('opens and withdraws findings of the commit last scanned, and leaves those of another scanner', () => {
    const { match, statuses } = tracked(by(['Snyk'], finding('SNYK-1', 'merge@1.0.0')));
    expect(match([MERGE], 'b')).toEqual([]);
    expect(match([MERGE])).toEqual(['FindingsOpened']);
    expect(match([MERGE])).toEqual([]);
    match([]);
    expect(statuses()).toEqual(['open', 'withdrawn']);
  });

  it('is not undone by a scan that was requested before it', () => {
    const { backlog, match, scan, request, statuses } = tracked();
    const early = request('b');
    match([MERGE]);
    scan([], { request: early });
    expect([statuses(), backlog.state.failures]).toEqual([['open'], 1]);
    scan([], { request: request('b') });
    expect([statuses(), backlog.state.failures]).toEqual([['fixed'], 0]);
  });
});

it('splits a large scan into events that fit a message', () => {
  const { backlog, scan } = tracked();
  scan(Array.from({ length: 3000 }, (_, line) => by(['Built-in'], codeFinding('eval', line + 1))));
  expect(Math.max(...backlog.events.map((event) => JSON.stringify(event).length))).toBeLessThan(300_000);
  expect(openFindings(backlog.state)).toHaveLength(3000);
});

it('has open exactly what the last complete scan reported, each under an id of its own', async () => {
  const found = fc
    .tuple(fc.shuffledSubarray(['A', 'B', 'C'], { minLength: 1 }), fc.constantFrom('x@1', 'x@2', 'y@1'))
    .map(([[rule, ...aliases], spec]) => by(['Built-in'], finding(rule, spec, { aliases })));
  const property = fc.property(fc.array(fc.uniqueArray(found, { selector: ({ id }) => id })), (scans) => {
    const { backlog, scan, entries } = tracked();
    const idsOf = (all) => all.map(({ id }) => id).sort((a, b) => a.localeCompare(b));
    const known = new Set();
    for (const findings of scans) {
      scan(findings);
      expect(idsOf(openFindings(backlog.state))).toEqual(idsOf(findings));
      for (const { findingId } of entries()) known.add(findingId);
      expect(entries()).toHaveLength(known.size);
      expect(scan(findings)).toEqual(['BranchScanned']);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

describe('a ticket', () => {
  const [ONE, TWO] = ['ENG-1', 'ENG-2'].map((key) => ({ tracker: 'jira', key, url: `https://jira.example/${key}` }));
  const OTHER = by(['Built-in'], finding('GHSA-2', 'merge@1.0.0'));
  const keysOf = (branch) => openFindings(branch.backlog.state).map(({ ticket }) => ticket?.key);
  const idsOf = (branch) => branch.entries().map(({ findingId }) => findingId);

  it('stays through a move, another leading id, closing and another vulnerable version', () => {
    const branch = tracked(MERGE);
    branch.when({ type: 'Link', findingIds: idsOf(branch), ticket: ONE });
    const renamed = { ...by(['Built-in'], finding('CVE-1', 'merge@1.0.0')), aliases: ['GHSA-1'] };
    const later = by(['Built-in'], finding('GHSA-1', 'merge@1.0.1'));
    const after = [[{ ...MERGE, line: 9 }], [renamed], [], [renamed], [later]].map((findings) => {
      branch.scan(findings);
      return keysOf(branch);
    });
    expect(after).toEqual([['ENG-1'], ['ENG-1'], [], ['ENG-1'], ['ENG-1']]);
  });

  it('is asked for once at a time, for those that have none, and gives way to a link made meanwhile', () => {
    const branch = tracked(MERGE, OTHER);
    const findingIds = idsOf(branch);
    const request = (requestId) =>
      branch.when({ type: 'RequestTicket', requestId, findingIds, tracker: 'jira', describe: () => ({ facts: [] }) });
    expect([request('a'), request('a'), request('b')]).toEqual([['TicketRequested'], [], 'ALREADY_REQUESTED']);
    branch.when({ type: 'EndTicketRequest', requestId: 'a', ticket: undefined });
    expect(request('b')).toEqual(['TicketRequested']);
    branch.when({ type: 'Link', findingIds: [findingIds[0]], ticket: ONE });
    branch.when({ type: 'EndTicketRequest', requestId: 'b', ticket: TWO });
    expect([keysOf(branch), request('c')]).toEqual([['ENG-1', 'ENG-2'], 'ALREADY_LINKED']);

    const unlink = () => branch.when({ type: 'Link', findingIds: [findingIds[1]], ticket: undefined });
    expect([unlink(), unlink(), branch.when({ type: 'EndTicketRequest', requestId: 'b', ticket: TWO })]).toEqual([
      ['FindingsChanged'],
      'NOT_LINKED',
      [],
    ]);
    request('c');
    expect(branch.backlog.events[0].findingIds).toEqual([findingIds[1]]);
  });

  it('is known to the tracker by its findings, whoever asks, and by another id once one was made', () => {
    const writeIds = (...requestIds) => {
      const branch = tracked(MERGE, OTHER);
      return requestIds.map((requestId) => {
        const ask = { requestId, findingIds: idsOf(branch), tracker: 'jira', describe: () => ({ facts: [] }) };
        branch.when({ type: 'RequestTicket', ...ask });
        const [{ writeId }] = branch.backlog.events;
        branch.when({ type: 'EndTicketRequest', requestId, ticket: requestId === 'refused' ? undefined : ONE });
        branch.when({ type: 'Link', findingIds: idsOf(branch), ticket: undefined });
        return writeId;
      });
    };
    expect(writeIds('a', 'b')).toEqual(writeIds('refused', 'c', 'd').slice(1));
    expect(new Set(writeIds('a', 'b')).size).toBe(2);
  });

  it("is a fix's while its finding is open or the merge closes it, and not if that had closed before the run", () => {
    const branch = tracked(MERGE, OTHER);
    for (const [at, ticket] of [ONE, TWO].entries())
      branch.when({ type: 'Link', findingIds: [idsOf(branch)[at]], ticket });
    const cleared = [`${branch.entries()[0].remediationId}:GHSA-1`];
    const keysFor = (request) => ticketsClearedBy(branch.backlog.state, cleared, request).map(({ key }) => key);
    const before = branch.request();
    branch.scan([]);
    expect([keysFor(before), keysFor(branch.request())]).toEqual([['ENG-1'], []]);
  });
});
