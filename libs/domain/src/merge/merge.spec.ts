import { CheckStatus, Mode } from '#events';
import { approval } from '../approval.js';
import { bandOf } from '../case/band.js';
import { caseFile } from '../case/case.js';
import { CASE_POLICY_ID, casePolicy } from '../case/policy-change.js';
import { digestAt, Merging } from '../fixtures/merging.js';
import { DAY_MS } from '../limits.js';
import { repository } from '../repository.js';

let world, head;
beforeEach(() => {
  world = new Merging();
  head = world.build('a', { by: world.ann });
});

const approve = () => world.approve('a', digestAt(world.pulls.a.head));
const refused = (code) => expect.objectContaining({ code });
const count = (name) => world.names.filter((each) => each === name).length;
const crashAt = (point) => (name) => (name === point ? Promise.reject(new Error('crash')) : undefined);

/** Approves, and lets the checks run again. The next drive meets the gate. */
async function untilGate() {
  await approve();
  await world.drive();
  world.finishRun();
}

describe('approving', () => {
  it('checks again on the target as it now is, and only then merges', async () => {
    world.moveTarget();
    const { target } = world;
    await approve();
    await world.drive();
    expect([world.pulls.a.state, bandOf(world.case())]).toEqual(['open', 'in-progress']);
    await world.settle();
    const receiptBlob = `${head} on ${target}, policy 0, as ${world.target}`;
    expect(world.case().merge).toMatchObject({ head, digest: digestAt(head), approved: true, by: 'ann', receiptBlob });
    await expect(approve()).rejects.toEqual(refused('ALREADY_MERGED'));
  });

  it('is refused with no digest, another one, a head that has moved, or a merge under way', async () => {
    await expect(world.approve('a', '')).rejects.toEqual(refused('DIGEST_REQUIRED'));
    await expect(world.approve('a', 'other')).rejects.toEqual(refused('DIGEST_MISMATCH'));
    world.push();
    await expect(world.approve('a', digestAt(head))).rejects.toEqual(refused('BRANCH_MOVED'));
    await expect(approve()).rejects.toEqual(refused('BRANCH_MOVED'));
    await world.verify();
    await expect(world.verify()).rejects.toEqual(refused('RUN_IN_PROGRESS'));
    await world.settle();
    expect([bandOf(world.case()), world.pulls.a.state]).toEqual(['verified', 'open']);
    await expect(world.approve('a', digestAt(head))).rejects.toEqual(refused('DIGEST_MISMATCH'));
    await approve();
    await expect(approve()).rejects.toEqual(refused('MERGE_UNDER_WAY'));
    expect(() => world.decide(caseFile, 'a', { type: 'Close', reason: '' }, world.ann)).toThrow(
      refused('MERGE_UNDER_WAY'),
    );
  });

  const configure = (change) => world.decide(repository, 'app', { type: 'Configure', change });
  const narrow = (change) =>
    world.decide(casePolicy, CASE_POLICY_ID, { type: 'Narrow', change: { repositoryId: 'app', ...change } });
  it.each([
    ['BRANCH_MOVED', () => world.push()],
    ['PULL_REQUEST_CLOSED', () => (world.pulls.a.state = 'closed')],
    ['CONFLICT', () => (world.pulls.a.conflictsWith = 'main-1')],
    ['BRANCH_PROTECTED', () => (world.isProtected = true)],
    ['REPOSITORY_OFF', () => configure({ enabled: false })],
    ['ADVISORY_MODE', () => configure({ mode: Mode.ADVISORY })],
    ['WATCH_ONLY', () => narrow({ watchOnly: true })],
    ['BELOW_FLOOR', () => narrow({ floor: 'critical' })],
    ['CLASS_MANUAL', () => world.setPolicy({ levels: [{ fixClass: 'dependency-upgrade', level: 'never' }] })],
    ['APPROVER_LACKS_AUTHORITY', () => world.setRoleOfAnn('engineer')],
    ['OWN_REQUEST', () => world.setOrganisation({ selfApproval: false })],
    ['APPROVAL_REQUIRED', () => world.states.delete(`approval.${world.case().merging.mergeId}`)],
    ['CHECKS_FAILED', () => (world.ci[head] = CheckStatus.FAIL)],
    ['CHECKS_FAILED', () => (world.ci[head] = undefined)],
  ])('ends in %s for what changes after the checks, and leaves the case open', async (code, change) => {
    await untilGate();
    change();
    await world.settle();
    expect(world.case()).toMatchObject({ missed: { code }, setback: { step: 'merge', code } });
    expect([world.pulls.a.merge, world.case().merge, world.case().ended]).toEqual([undefined, undefined, undefined]);
  });

  it('ends in BRANCH_MOVED for a push between the gate and the merge', async () => {
    await untilGate();
    await world.drive('a', (name) => name === 'merge' && world.push());
    await world.settle();
    expect([count('MergeIntended'), world.case().missed.code, world.pulls.a.state]).toEqual([
      1,
      'BRANCH_MOVED',
      'open',
    ]);
  });

  it.each(['build', 'tests', 'regression', 'guard', 'scope', 'lockfile'])(
    'fails if %s no longer passes, and can be tried again',
    async (name) => {
      world.failing = () => [name];
      await approve();
      await world.settle();
      expect(world.case().setback).toMatchObject({
        kind: 'failure',
        message: expect.stringContaining(`${name} (fail)`),
      });
      world.failing = () => [];
      await approve();
      await world.settle();
      expect(world.case().merge.approved).toBe(true);
    },
  );

  it('fails when its run reaches no verdict', async () => {
    await approve();
    await world.drive();
    world.finishRun(0, 'The verifier died.');
    await world.settle();
    expect(world.case().setback).toMatchObject({ code: 'RUN_FAILED', message: expect.stringContaining('died') });
  });

  it('waits for pending CI, for a day at most', async () => {
    world.ci[head] = CheckStatus.PENDING;
    await approve();
    await world.settle();
    expect([world.case().merging.head, count('RunAdmitted')]).toEqual([head, 0]);
    world.nowMs += DAY_MS;
    await world.settle();
    expect(world.case().missed).toMatchObject({
      code: 'TIMED_OUT',
      message: expect.stringContaining('CI has not finished'),
    });
    await approve();
    delete world.ci[head];
    await world.settle();
    expect(world.case().merge.approved).toBe(true);
  });

  it('checks again each time that the target moves, ten times at most', async () => {
    await approve();
    for (let round = 0; round < 12; round++) {
      await world.drive();
      if (world.running.length > 0) world.finishRun();
      world.moveTarget();
    }
    await world.settle();
    expect([count('RunAdmitted'), world.case().missed.code]).toEqual([10, 'TARGET_MOVED']);
  });

  it('offers the head again when its approval expires', async () => {
    await expect(world.approve('a', 'other')).rejects.toThrow('digest');
    world.nowMs += 22 * DAY_MS;
    world.decide(approval, world.case().offer.approvalId, { type: 'Tick' });
    await approve();
    expect(count('MergeOffered')).toBe(2);
  });
});

describe('a crash', () => {
  it('after the merge leaves it to be recorded, whatever has changed since', async () => {
    await untilGate();
    await expect(world.drive('a', crashAt('after merge'))).rejects.toThrow('crash');
    await world.follow();
    world.setRoleOfAnn('viewer');
    world.nowMs += 2 * DAY_MS;
    await world.settle();
    expect(world.case().merge).toMatchObject({ approved: true, commit: world.pulls.a.merge.commit });
  });

  it('between intent and merge leads to the gate again', async () => {
    await untilGate();
    await expect(world.drive('a', crashAt('merge'))).rejects.toThrow('crash');
    await expect(world.reject('a', 'No.')).rejects.toEqual(refused('MERGE_UNDER_WAY'));
    world.setRoleOfAnn('viewer');
    await world.settle();
    expect([world.case().missed.code, world.pulls.a.state]).toEqual(['APPROVER_LACKS_AUTHORITY', 'open']);
  });
});

it.each([
  ['of the checked head', () => undefined, true],
  ['while Suture checks', untilGate, true],
  ['of a head that no run checked', () => world.push(), false],
])('records a merge by hand %s as unapproved', async (_, before, hasDigest) => {
  await before();
  world.mergeOnForge('a', 'someone');
  await world.settle();
  expect(world.case().merge).toMatchObject({
    approved: false,
    receiptBlob: '',
    digest: hasDigest ? digestAt(head) : '',
  });
  expect([world.case().offer, world.case().setback]).toEqual([undefined, undefined]);
});

describe('rejecting', () => {
  it('needs a reason, stops a merge that is being checked, and gives the reason to the next brief', async () => {
    await expect(world.reject('a', ' \n')).rejects.toEqual(refused('REASON_REQUIRED'));
    await untilGate();
    await world.reject('a', 'It breaks the API.');
    await world.settle();
    expect([world.pulls.a.merge, world.case().checked, world.case().offer]).toEqual([undefined, undefined, undefined]);
    await expect(world.reject('a', 'Again.')).rejects.toEqual(refused('NOT_BUILT'));
    await expect(approve()).rejects.toEqual(refused('NO_PULL_REQUEST'));
    expect(world.decide(caseFile, 'a', { type: 'Scope' }).events[0].request.rejections).toEqual(['It breaks the API.']);
  });

  it('is what discarding its approval does', async () => {
    await expect(world.approve('a', 'other')).rejects.toThrow('digest');
    world.decide(approval, world.case().offer.approvalId, { type: 'Discard', reason: 'Too wide.' }, world.ann);
    await world.settle();
    expect(world.case().rejections).toMatchObject([{ reason: 'Too wide.', by: 'ann' }]);
  });
});

describe('auto', () => {
  const merged = () => Object.keys(world.pulls).filter((id) => world.case(id).merge);

  it('merges five a day, and the rest on the next', async () => {
    for (const id of 'bcdefg') world.build(id);
    await world.settle();
    expect(merged()).toEqual([]);
    world.setAuto(true);
    await world.settle();
    expect(merged()).toHaveLength(5);
    expect(world.case().merge).toMatchObject({
      approved: true,
      automatic: true,
      receiptBlob: expect.stringContaining(head),
    });
    expect([world.case('g').missed.code, bandOf(world.case('g'))]).toEqual(['AUTO_LIMIT', 'verified']);
    world.nowMs += DAY_MS;
    await world.settle();
    expect(merged()).toHaveLength(7);
  });

  it('leaves to a person a ticket, an incident, a new version, a pushed correction and a miss', async () => {
    for (const source of ['ticket', 'incident', 'agent-incident']) world.build(source, { source });
    world.build('young', { takesNewVersion: true });
    world.ci[world.build('red')] = CheckStatus.FAIL;
    world.push();
    await world.verify();
    world.setAuto(true);
    await world.settle();
    expect(merged()).toEqual([]);
    expect([world.case('young').missed.message, world.case().missed.message]).toEqual([
      expect.stringContaining('newly published'),
      expect.stringContaining('changed after its build'),
    ]);
    await world.approve('young', world.case('young').offer.digest);
    await world.settle();
    expect(merged()).toEqual(['young']);
  });

  it('stops when the switch is turned off during the checks', async () => {
    world.setAuto(true);
    await world.follow();
    await world.drive();
    world.setAuto(false);
    await world.settle();
    expect([merged(), world.case().missed.code, bandOf(world.case())]).toEqual([[], 'NOT_AUTO', 'verified']);
  });
});
