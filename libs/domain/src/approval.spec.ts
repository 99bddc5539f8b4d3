import * as fc from 'fast-check';
import { ApprovalKind } from '#events';
import { approval } from './approval.js';
import { given } from './fixtures/given.js';
import { isHeld, objectionToOverride } from './hold.js';
import { DAY_MS } from './limits.js';

const subject = {
  kind: ApprovalKind.HOLD,
  repositoryId: 'repository',
  targetId: 'run',
  digest: 'sha256:a',
  branch: 'main',
};
const GRANT = { type: 'Grant', repositoryId: 'repository', digest: 'sha256:a' };
const DISCARD = { type: 'Discard', repositoryId: 'repository' };
const onDay = (day) => ({ nowMs: day * DAY_MS });

function waiting() {
  const held = given(approval);
  held.when({ type: 'Open', subject });
  return held;
}

it('approves only the digest that waits, in its own repository, and once', () => {
  const held = waiting();
  expect(held.when({ ...GRANT, digest: 'sha256:b' })).toBe('DIGEST_MISMATCH');
  expect(held.when({ ...GRANT, repositoryId: 'other' })).toBe('NOT_FOUND');
  expect(held.when(GRANT)).toEqual(['ApprovalGranted']);
  expect([held.when(GRANT), held.when(DISCARD), held.when({ type: 'Void' })]).toEqual([
    'NOT_WAITING',
    'NOT_WAITING',
    [],
  ]);
});

it('refuses the one who asked only while that is forbidden, and lets them discard', () => {
  const decide = (command, id) => {
    const held = given(approval);
    held.when({ type: 'Open', subject: { ...subject, requesterId: 'ann' } });
    return held.when(command, { actor: { kind: 'member', id, name: 'the same name' } });
  };
  expect(decide({ ...GRANT, selfApproval: false }, 'ann')).toBe('OWN_REQUEST');
  expect(decide({ ...GRANT, selfApproval: false }, 'ben')).toEqual(['ApprovalGranted']);
  expect(decide({ ...GRANT, selfApproval: true }, 'ann')).toEqual(['ApprovalGranted']);
  expect(decide(DISCARD, 'ann')).toEqual(['ApprovalDiscarded']);
});

it('warns once, three days before, and expires after 21 whenever it is asked for again', () => {
  const held = waiting();
  expect(held.when({ type: 'Open', subject }, onDay(10))).toEqual([]);
  const ticks = [17.9, 18, 20.9, 21, 22].map((day) => held.when({ type: 'Tick' }, onDay(day)));
  expect(ticks).toEqual([[], ['ApprovalExpiring'], [], ['ApprovalExpired'], []]);
});

it('needs a reason to turn a merge down', () => {
  const merge = given(approval);
  merge.when({ type: 'Open', subject: { ...subject, kind: ApprovalKind.MERGE } });
  expect([' ', 'It hides the fault.'].map((reason) => merge.when({ ...DISCARD, reason }))).toEqual([
    'REASON_REQUIRED',
    ['ApprovalDiscarded'],
  ]);
});

it('lets an action wait for a day, in no repository, and only for a person who may approve', () => {
  const decide = (command, context) => {
    const action = given(approval);
    action.when({ type: 'Open', subject: { kind: ApprovalKind.ACTION, targetId: 'action', digest: 'sha256:a' } });
    return action.when({ ...command, repositoryId: null }, context);
  };
  const member = (role) => ({ actor: { kind: 'member', id: 'ann', name: 'Ann', role } });
  expect(decide(GRANT, { actor: { kind: 'service', name: 'approvals' } })).toBe('FORBIDDEN');
  expect(decide(GRANT, member('engineer'))).toBe('FORBIDDEN');
  expect(decide(GRANT, member('administrator'))).toEqual(['ApprovalGranted']);
  expect([0.9, 1].map((day) => decide({ type: 'Tick' }, onDay(day)))).toEqual([[], ['ApprovalExpired']]);
});

it('ends in one way at most, and is never granted late, even if its timer has not fired', async () => {
  const commands = fc.constantFrom(GRANT, DISCARD, { type: 'Tick' }, { type: 'Void' }, { type: 'Open', subject });
  await fc.assert(
    fc.property(fc.array(fc.tuple(commands, fc.nat(9))), (steps) => {
      const held = waiting();
      let day = 0;
      const endings = steps
        .flatMap(([command, days]) => [held.when(command, onDay((day += days)))].flat().map((name) => [name, day]))
        .filter(([name]) => /Granted|Discarded|Expired|Voided/.test(name));
      expect(endings.length).toBeLessThanOrEqual(1);
      expect(endings.filter(([name, at]) => name === 'ApprovalGranted' && at >= 21)).toEqual([]);
    }),
    { seed: 6 },
  );
});

it.each([
  ['automatic', 'administrator', [false, true, false]],
  ['hold', 'administrator', [true, true, false]],
  ['hold', 'owner', [true, true, false]],
  ['binding', 'owner', [true, true, true]],
  ['hold', 'organisation-contributor', [false, false, false]],
  ['hold', 'team-contributor', [false, false, false]],
  ['binding', 'team-contributor', [true, true, true]],
])('under %s, holds the fix of %s who says nothing, hold, or open: %j', (policy, role, held) => {
  expect([undefined, true, false].map((override) => isHeld(policy, { kind: 'member', role }, override))).toEqual(held);
});

it("gives unattended work the default, and refuses a contributor's hold rather than opening it", () => {
  expect(isHeld('hold', { kind: 'service', role: '' })).toBe(true);
  const member = (role) => ({ kind: 'member', name: 'someone', role });
  expect(objectionToOverride('automatic', member('team-contributor'), true).code).toBe('FORBIDDEN');
  expect(objectionToOverride('automatic', member('administrator'), true)).toBeUndefined();
});
