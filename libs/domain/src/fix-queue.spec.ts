import * as fc from 'fast-check';
import { FixStage, Mode } from '#events';
import { previewFor } from './batch-preview.js';
import { setbackOf } from './case/build-facts.js';
import { DEFAULT_CASE_SETTINGS } from './case/policy.js';
import { waitsForNoNews } from './fix-admission.js';
import { fixQueue } from './fix-queue.js';
import { given } from './fixtures/given.js';
import { withFormerNames } from './renamed-branch.js';
import { run as runDecider } from './run.js';
import { DEFAULT_SETTINGS } from './settings.js';

const requester = { kind: 'member', name: 'admin', role: 'administrator' };
const FOR_CASE = { caseId: 'case', briefBlob: 'brief' };
const entry = (remediationId, file, fields) => ({
  id: `finding of ${remediationId}`,
  findingId: `finding of ${remediationId}`,
  remediationId,
  file,
  rule: `rule of ${remediationId}`,
  aliases: [],
  severity: 'high',
  fixable: true,
  openedAtMs: 0,
  ...fields,
});

/** A queue, with the runs and the forge that it acts on. */
function repositoryWith(findings, settings) {
  const queue = given(fixQueue);
  const world = { findings, head: 'head', exploited: new Set(), runs: new Map(), own: new Map(), admitted: [] };
  let count = 0;
  const facts = () => {
    const open = Map.groupBy(world.findings, ({ remediationId }) => remediationId);
    const of = ({ id, runId }) => [
      id,
      {
        run: world.runs.get(runId),
        own: world.own.get(id),
        isWriting: false,
        isDiscarded: world.runs.get(runId)?.isDiscarded,
        ...world.ofCase,
      },
    ];
    return {
      repositoryId: 'repository',
      settings: { ...DEFAULT_SETTINGS, enabled: true, ...settings },
      holds: 'automatic',
      requireTicket: world.requireTicket,
      paused: world.paused,
      buildMinutes: DEFAULT_CASE_SETTINGS.buildMinutes,
      exploited: world.exploited,
      branches: new Map([
        [world.branch ?? 'main', { headCommit: world.head, isCurrent: true, open, spared: new Map() }],
      ]),
      requests: new Map([...queue.state.requests, ...queue.state.withdrawn].map(of)),
    };
  };
  const when = (command) => {
    const names = queue.when({ ...command, facts: facts(), revision: queue.state.revision }, { nowMs: 1000 });
    for (const { request } of Array.isArray(names) ? queue.events.filter((it) => it.request) : []) {
      world.runs.set(request.runId, { request, answers: {} });
      world.admitted.push(request);
    }
    return names;
  };
  const move = () => {
    const names = [];
    for (const type of ['Progress', 'AdmitNext'])
      for (let some; (some = when({ type })).length > 0;) names.push(...some);
    return names;
  };
  const everything = (separately) => ({
    selection: [
      { repositoryId: 'repository', branch: 'main', remediationIds: world.findings.map((it) => it.remediationId) },
    ],
    separately,
    requester: world.requester ?? requester,
  });
  const finish = ({ request }, succeeds = true) => {
    const { runId, fixRequestId, remediationIds } = request;
    world.runs.get(runId).ended = { reason: '' };
    if (!succeeds) return;
    const opened = world.own.get(fixRequestId)?.opened ?? { number: world.own.size + 1, url: `#${world.own.size + 1}` };
    const cleared = remediationIds.map((id) => `${id}:rule of ${id}`);
    world.own.set(fixRequestId, {
      opened,
      fix: { runId, cleared },
      stage: FixStage.OPEN,
      conflictsWith: '',
      touched: false,
      reopenings: world.own.get(fixRequestId)?.reopenings ?? 0,
    });
  };
  const unended = () => [...world.runs.values()].filter(({ ended }) => !ended);
  return Object.assign(world, {
    queue,
    when,
    move,
    finish,
    unended,
    ask: (id) =>
      when({
        type: 'Ask',
        requestId: `request ${++count}`,
        branch: world.branch ?? 'main',
        remediationIds: [id],
        requester,
      }),
    build: () =>
      when({ type: 'Ask', requestId: 'build', branch: 'main', remediationIds: ['a'], requester, ...FOR_CASE }),
    looksAgain: () => waitsForNoNews(queue.state.requests, facts()),
    preview: () => previewFor(everything(false), queue.state, facts()),
    bulk(separately = false) {
      when({ type: 'Enqueue', batchId: `batch ${++count}`, ...everything(separately) });
      move();
      return `batch ${count}`;
    },
    settle(succeeds = true) {
      for (; unended().length > 0; move()) for (const run of unended()) finish(run, succeeds);
    },
    see(at, change) {
      Object.assign([...world.own.values()][at], change);
      return move();
    },
    reopen: (at) => world.see(at, { stage: FixStage.OPEN, reopenings: [...world.own.values()][at].reopenings + 1 }),
    /** The numbers of the pull requests that are to be closed. */
    closing: () => queue.state.requests.filter((it) => it.ending && it.url).map(({ pullRequest }) => pullRequest),
  });
}

const inFiles = (count) => Array.from({ length: count }, (_, at) => entry(`r${at}-`, `${at}/package-lock.json`));

it('makes one pull request for each lockfile, or for each remediation, and none the second time', () => {
  const findings = [
    entry('a', 'lock'),
    entry('b', 'lock'),
    entry('c', 'web/lock'),
    entry('d', 'lock', { fixable: false }),
  ];
  for (const [separately, groups] of [
    [false, [['a', 'b'], ['c']]],
    [true, [['a'], ['b'], ['c']]],
  ]) {
    const repository = repositoryWith(findings);
    repository.bulk(separately);
    repository.settle();
    repository.bulk(!separately);
    expect(repository.admitted.map(({ remediationIds }) => remediationIds)).toEqual(groups);
    expect(repository.preview().skipped.map(({ code }) => code)).toEqual([
      ...Array(3).fill('ALREADY_OPEN'),
      'NOT_FIXABLE',
    ]);
  }
});

it('keeps bulk work to the cap, as its preview said, but not a known exploited finding or a single request', () => {
  const repository = repositoryWith(inFiles(8));
  expect(repository.preview().pullRequests.filter(({ waits }) => waits)).toHaveLength(3);
  repository.bulk();
  repository.settle();
  expect(repository.own.size).toBe(5);

  repository.findings.push(entry('kev', 'kev/lock', { aliases: ['CVE-1'] }));
  repository.exploited.add('CVE-1');
  repository.bulk();
  expect(repository.ask('r7-')).toEqual(['FixRequested', 'RunAdmitted']);
  repository.settle();
  expect(repository.own.size).toBe(7);

  for (const at of [0, 1, 2]) {
    repository.findings = repository.findings.slice(1);
    repository.see(at, { stage: FixStage.MERGED });
  }
  repository.settle();
  expect(repository.admitted.slice(7).map(({ remediationIds }) => remediationIds)).toEqual([['r5-']]);
});

it('opens none after a person closed one, until another advisory comes', () => {
  const repository = repositoryWith([entry('a', 'lock')]);
  repository.ask('a');
  expect(repository.ask('a')).toBe('RUN_IN_PROGRESS');
  repository.settle();
  expect(repository.ask('a')).toBe('ALREADY_OPEN');
  repository.see(0, { stage: FixStage.DECLINED });
  expect(repository.ask('a')).toBe('CLOSED_BY_PERSON');
  repository.findings.push(entry('a', 'lock', { rule: 'later', openedAtMs: 2000 }));
  expect(repository.ask('a')).toContain('RunAdmitted');
});

describe('a pull request that a person reopens', () => {
  const later = entry('a', 'lock', { rule: 'later', openedAtMs: 2000 });
  const CLOSINGS = [
    ['a person', FixStage.DECLINED],
    ['Suture', FixStage.WITHDRAWN],
  ];
  function closedAs(stage) {
    const repository = repositoryWith([entry('a', 'lock')]);
    repository.ask('a');
    repository.settle();
    repository.see(0, { stage });
    repository.findings.push(later);
    return repository;
  }

  it.each(CLOSINGS)('is the one for its remediation again, after %s closed it', (_who, stage) => {
    const repository = closedAs(stage);
    expect([repository.reopen(0), repository.ask('a')]).toEqual([['FixRequestMoved'], 'ALREADY_OPEN']);
  });

  it.each(CLOSINGS)('is closed each time while a newer one is open, after %s closed it', (_who, stage) => {
    const repository = closedAs(stage);
    repository.ask('a');
    repository.settle();
    // The second time, the queue has not heard that it was closed in between.
    for (let times = 0; times < 2; times++) {
      expect([repository.reopen(0), repository.closing()]).toEqual([['FixRequestMoved', 'WithdrawalRequested'], [1]]);
    }
  });

  it.each(CLOSINGS)('stops a fix that has yet to open, after %s closed it', (_who, stage) => {
    const repository = closedAs(stage);
    repository.ask('a');
    expect([repository.reopen(0), repository.closing()]).toEqual([['FixRequestMoved', 'RunCalledOff'], []]);
    repository.settle();
    expect(repository.closing()).toEqual([1]);
  });

  it('stays once the newer one is closed, and gives way when that is reopened too', () => {
    const repository = closedAs(FixStage.DECLINED);
    repository.ask('a');
    repository.settle();
    repository.see(1, { stage: FixStage.DECLINED });
    expect(repository.reopen(0)).toEqual(['FixRequestMoved']);
    repository.reopen(1);
    expect(repository.closing()).toEqual([1]);
  });

  it('is closed again if what it fixes is still gone, and stops no other fix', () => {
    const repository = closedAs(FixStage.WITHDRAWN);
    repository.findings = [later];
    repository.ask('a');
    expect(repository.reopen(0)).toEqual(['FixRequestMoved', 'WithdrawalRequested']);
  });
});

it.each([
  ['the next default branch', { isDefault: true }, true, 'CLOSED_BY_PERSON'],
  ['a branch that begins where it ended', { firstCommit: 'last' }, false, 'CLOSED_BY_PERSON'],
  ['no other release branch', { firstCommit: 'other' }, false, ['FixRequested', 'RunAdmitted']],
  [
    'no default branch, from a release',
    { isDefault: true, firstCommit: 'last' },
    false,
    ['FixRequested', 'RunAdmitted'],
  ],
])('carries a decline on a branch that is gone to %s', (_heir, heir, wasDefault, answer) => {
  const old = [entry('a', 'lock'), entry('a', 'lock', { id: 'left', rule: 'left' })];
  const repository = repositoryWith(old);
  repository.ask('a');
  repository.settle();
  repository.see(0, { stage: FixStage.DECLINED });

  const former = { branch: 'main', wasDefault, scannedCommit: 'last', findings: { ...old } };
  const renamed = (findings) =>
    withFormerNames(
      findings.map((it) => ({ ...it, remediationId: 'renamed', openedAtMs: 2000 })),
      heir,
      [former],
    );
  Object.assign(repository, { branch: 'trunk', findings: renamed(old) });
  expect(repository.ask('renamed')).toEqual(answer);
  repository.settle(false);
  repository.findings = renamed([...old, entry('a', 'lock', { id: 'later', rule: 'later' })]);
  expect(repository.ask('renamed')).toContain('RunAdmitted');
});

it('has unattended work ask again for a fix that failed, but for a discarded one only when another advisory comes', () => {
  const repository = repositoryWith([entry('a', 'lock'), entry('b', 'web/lock')]);
  repository.requester = { kind: 'service', name: 'workflow Nightly' };
  repository.bulk();
  repository.unended()[0].isDiscarded = true;
  repository.settle(false);
  repository.bulk();
  repository.settle();
  expect(repository.admitted.map(({ remediationIds }) => remediationIds)).toEqual([['a'], ['b'], ['b']]);
  expect(repository.preview().skipped.map(({ code }) => code)).toEqual(['DISCARDED', 'ALREADY_OPEN']);

  repository.findings.push(entry('a', 'lock', { findingId: 'later', openedAtMs: 2000 }));
  expect(repository.preview().pullRequests).toMatchObject([{ remediationIds: ['a'] }]);
  repository.findings.pop();
  repository.requester = requester;
  expect(repository.preview().pullRequests).toMatchObject([{ remediationIds: ['a'] }]);
});

it('updates a pull request that conflicts, once for each head and three times in all, unless a person has pushed', () => {
  const repository = repositoryWith([entry('a', 'lock')]);
  repository.ask('a');
  repository.settle();
  expect(repository.see(0, { conflictsWith: 'head', touched: true })).not.toContain('RunAdmitted');
  for (const head of ['1', '1', '2', '3', '4']) {
    repository.see(0, { conflictsWith: (repository.head = head), touched: false });
    repository.settle(false);
  }
  expect(repository.admitted.map(({ commit, hold }) => [commit, hold])).toEqual(
    ['head', '1', '2', '3'].map((it) => [it, false]),
  );
});

it('withdraws a pull request, once, when what it fixes is gone, though its remediation has more', () => {
  const repository = repositoryWith([entry('a', 'lock')]);
  repository.ask('a');
  repository.settle();
  repository.findings = [entry('a', 'lock', { rule: 'another', fixable: false })];
  expect([repository.move(), repository.move()]).toEqual([['WithdrawalRequested'], []]);
});

it("calls off a cancelled batch's runs and drops what waits, and leaves what is open", () => {
  const repository = repositoryWith(inFiles(7));
  const batchId = repository.bulk();
  repository.finish(repository.unended()[0]);
  repository.move();
  expect(repository.when({ type: 'CallOff', batchId, reason: 'Cancelled.' })).toEqual([
    ...Array(3).fill('RunCalledOff'),
    ...Array(3).fill('FixRequestMoved'),
  ]);
  repository.settle(false);
  expect(repository.queue.state.requests.map(({ stage }) => stage)).toEqual([FixStage.OPEN]);
});

it('withdraws nothing during a pause, and what is open on a branch that is no longer tracked', () => {
  const repository = repositoryWith(inFiles(1));
  repository.bulk();
  repository.settle();
  Object.assign(repository, { branch: 'trunk', paused: true });
  expect(repository.move()).toEqual([]);
  repository.paused = false;
  expect(repository.move()).toEqual(['WithdrawalRequested']);
});

it('starts what waits by its urgency now, and is not held up by a pull request that it may not update', () => {
  const repository = repositoryWith(inFiles(3), { maxOpenPullRequests: 1 });
  repository.bulk();
  repository.settle();
  repository.findings[2].severity = 'critical';
  repository.see(0, { stage: FixStage.DECLINED });
  repository.settle();

  repository.findings.push(entry('r0-', '0/package-lock.json', { rule: 'later', openedAtMs: 2000 }));
  repository.ask('r0-');
  repository.settle();
  repository.findings.pop();
  repository.exploited.add('rule of r1-');
  repository.see(2, { conflictsWith: 'head' });
  expect(repository.admitted.flatMap(({ remediationIds }) => remediationIds)).toEqual(['r0-', 'r2-', 'r0-', 'r1-']);
});

it('calls off the run that continues one of a cancelled batch', () => {
  const repository = repositoryWith(inFiles(1));
  repository.when({ type: 'CallOff', batchId: repository.bulk(), reason: 'Cancelled.' });
  const [run] = repository.unended();
  run.request = { ...run.request, runId: 'continuation' };
  expect(repository.move()).toEqual(['FixRequestMoved', 'RunCalledOff']);
});

it('opens none for a package that goes with the upgrade of another', () => {
  const repository = repositoryWith([entry('a', 'lock'), entry('b', 'lock')]);
  repository.ask('a');
  repository.settle();
  repository.see(0, { fix: { runId: repository.admitted[0].runId, cleared: ['a:rule of a', 'b:rule of b'] } });
  expect(repository.ask('b')).toBe('ALREADY_OPEN');
});

it('starts no bulk work in advisory mode, and nothing at all where it is off or on old facts', () => {
  expect(repositoryWith(inFiles(1), { mode: Mode.ADVISORY }).preview().skipped).toMatchObject([
    { code: 'ADVISORY_MODE' },
  ]);
  expect(repositoryWith(inFiles(1), { enabled: false }).ask('r0-')).toBe('REPOSITORY_OFF');
  expect(given(fixQueue).when({ type: 'Progress', revision: 1 })).toBe('QUEUE_CHANGED');
});

it('never has two pull requests for one remediation, nor bulk work past the cap, in any order of events', async () => {
  const step = fc.tuple(fc.constantFrom('ask', 'bulk', 'pass', 'fail', 'close', 'conflict', 'move'), fc.nat(11));
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: 'max' }), fc.boolean(), (steps, byHand) => {
      const findings = Array.from({ length: 12 }, (_, at) => entry(`r${at}-`, `${at % 5}/lock`));
      const repository = repositoryWith(findings, { maxOpenPullRequests: 3 });
      for (const [action, n] of steps) {
        const [unended, own] = [repository.unended(), [...repository.own.values()]];
        const [run, pullRequest] = [unended[n % unended.length], own[n % own.length]];
        if (action === 'ask' && byHand) repository.ask(`r${n}-`);
        if (action === 'bulk') repository.bulk(n % 2 === 0);
        if ((action === 'pass' || action === 'fail') && run) {
          const isClosed = repository.own.get(run.request.fixRequestId)?.stage === FixStage.DECLINED;
          repository.finish(run, action === 'pass' && !isClosed);
        }
        if (action === 'close' && pullRequest) pullRequest.stage = FixStage.DECLINED;
        if (action === 'conflict' && pullRequest) pullRequest.conflictsWith = repository.head = `head ${n}`;
        if (action === 'move') repository.move();

        const all = [...repository.own.values()];
        const cleared = all.flatMap(({ fix }) => fix.cleared);
        expect(cleared).toHaveLength(new Set(cleared).size);
        expect(byHand || all.filter(({ stage }) => stage === FixStage.OPEN).length <= 3).toBe(true);
      }
    }),
    { seed: 6, numRuns: 150 },
  );
});

describe('while a ticket is required', () => {
  const ticket = { key: 'ENG-1' };
  const later = entry('a', 'lock', { id: 'later', rule: 'later', findingId: 'LATER' });
  const requiring = (findings, settings) => Object.assign(repositoryWith(findings, settings), { requireTicket: true });

  it('a remediation needs one on each of its findings', () => {
    const repository = requiring([entry('a', 'lock', { ticket }), later, entry('b', 'lock', { ticket })]);
    expect([repository.ask('a'), repository.preview()]).toMatchObject([
      'TICKET_REQUIRED',
      {
        pullRequests: [{ remediationIds: ['b'] }],
        skipped: [{ code: 'TICKET_REQUIRED', reason: expect.stringContaining('LATER') }],
      },
    ]);
  });

  it('a request that waited starts with what is still linked, and a re-run gets all or nothing', () => {
    const findings = [entry('z', 'first', { severity: 'critical' }), entry('a', 'lock'), entry('b', 'lock')];
    const repository = requiring(
      findings.map((it) => ({ ...it, ticket })),
      { maxOpenPullRequests: 1 },
    );
    repository.bulk();
    repository.findings = [findings[1], { ...findings[2], ticket }];
    const again = { type: 'Ask', requestId: 'again', branch: 'main', remediationIds: ['a', 'b'], requester };
    expect(repository.when(again)).toBe('TICKET_REQUIRED');
    repository.settle(false);
    expect(repository.admitted.map(({ remediationIds }) => remediationIds)).toEqual([['z'], ['b']]);
  });

  it('a pull request that conflicts is updated, and takes on nothing that has none', () => {
    const repository = repositoryWith([entry('a', 'lock')]);
    repository.ask('a');
    repository.settle();
    Object.assign(repository, { requireTicket: true, findings: [...repository.findings, later] });
    expect(repository.when({ type: 'Remake', requestId: 'request 1', requester })).toBe('TICKET_REQUIRED');
    repository.see(0, { conflictsWith: 'head' });
    expect(repository.admitted[1].sparedFindingIds).toEqual(['later']);
  });
});

it("gives a case's build 20 minutes, and then fails it", () => {
  const world = repositoryWith([entry('a', 'lock')]);
  world.build();
  const [request] = world.admitted;
  const build = given(runDecider);
  build.when({ type: 'Start', request });
  const after = (ms) => build.when({ type: 'Expire', pause: {} }, { nowMs: request.requestedAtMs + ms });
  expect([after(20 * 60_000 - 1), after(20 * 60_000)]).toEqual([[], ['RunEnded']]);
  expect(setbackOf(build.state)).toMatchObject({
    kind: 'failure',
    message: expect.stringContaining('within 20 minutes'),
  });
});

it("makes a case's pull request anew only once policy would let it be built, and says why until then", () => {
  const world = repositoryWith([entry('a', 'lock')]);
  world.build();
  world.settle();
  world.ofCase = { barred: 'It is watch only.' };
  expect([world.move(), world.looksAgain()]).toEqual([[], false]);
  expect([world.see(0, { conflictsWith: 'head' }), world.looksAgain()]).toEqual([['FixRequestMoved'], true]);
  expect(world.queue.state.requests[0].reason).toBe('It conflicts, and is not made anew. It is watch only.');
  world.ofCase = {};
  expect(world.move()).toContain('RunAdmitted');
});

describe('a build that its case no longer wants', () => {
  const DROPPED = { dropped: 'Its case was closed.' };
  let world;
  beforeEach(() => (world = repositoryWith([entry('a', 'lock')])).build());

  it.each([
    ['ends with nothing pushed', false, []],
    ['has what it was already pushing withdrawn', true, ['WithdrawalRequested']],
  ])('is called off once, and %s', (_end, pushes, names) => {
    world.ofCase = DROPPED;
    expect([world.move(), world.move()]).toEqual([['RunCalledOff'], []]);
    world.finish(world.unended()[0], pushes);
    expect(world.move()).toEqual(['FixRequestMoved', ...names]);
  });

  it('is called off while it makes its pull request anew, which is then withdrawn', () => {
    world.settle();
    world.see(0, { conflictsWith: 'head' });
    world.ofCase = DROPPED;
    expect(world.move()).toEqual(['RunCalledOff']);
    world.finish(world.unended()[0], false);
    expect(world.move()).toEqual(['FixRequestMoved', 'WithdrawalRequested']);
  });

  it('is not made anew while a pause keeps it from being withdrawn', () => {
    world.settle();
    Object.assign(world, { ofCase: DROPPED, paused: true });
    expect(world.see(0, { conflictsWith: 'head' })).toEqual([]);
  });
});
