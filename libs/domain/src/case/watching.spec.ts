import * as fc from 'fast-check';
import { given } from '../fixtures/given.js';
import { Merging } from '../fixtures/merging.js';
import { HOUR_MS } from '../limits.js';
import { objectionToAnotherWindow, objectionToRollingBack, recoveryWindow } from '../window.js';
import { bandOf } from './band.js';
import { caseFile } from './case.js';

const check = (status) => ({
  type: 'Record',
  check: { key: status, kind: 'person', name: 'Look', status, pointer: 'p' },
});
const STEPS = {
  pass: check('pass'),
  fail: check('fail'),
  doubt: check('inconclusive'),
  close: { type: 'Close', probes: [] },
  actionFails: { type: 'FollowAction', status: 'failed' },
  rollBack: { type: 'RollBack', digest: 'old', reason: 'Slow.', pointer: '' },
};

function windowAfter(steps, { openedAtMs = 0, digest = 'd', source = 'merge' } = {}) {
  const window = given(recoveryWindow);
  window.when({ type: 'Open', subject: { caseId: 'c', digest, source }, hours: 1 }, { nowMs: openedAtMs });
  for (const step of steps)
    window.when(
      { ...STEPS[step], deployedSinceMs: window.state.deployment?.recordedAtMs },
      { nowMs: openedAtMs + (step === 'close' ? HOUR_MS : 1) },
    );
  return window.state;
}

function opened() {
  const file = given(caseFile);
  file.when({ type: 'Open', caseId: 'c', report: { source: 'incident', title: 'Down', severity: 'high' } });
  return Object.assign(file, { see: (window, windowId = 'w') => file.when({ type: 'Watch', windowId, window }) });
}

it.each([
  [[], 'watching', undefined],
  [['pass'], 'watching', undefined],
  [['pass', 'close'], 'resolved', undefined],
  [['close'], 'needs-attention', 'WINDOW_UNWATCHED'],
  [['doubt', 'close'], 'needs-attention', 'WINDOW_INCONCLUSIVE'],
  [['fail'], 'needs-attention', 'WINDOW_FAILING'],
  [['fail', 'pass', 'close'], 'needs-attention', 'WINDOW_FAILED'],
  [['actionFails'], 'needs-attention', 'WINDOW_FAILING'],
  [['actionFails', 'close'], 'needs-attention', 'WINDOW_FAILED'],
  [['pass', 'rollBack', 'close'], 'needs-attention', 'ROLLED_BACK'],
])('puts a case whose window has had %j in %s', (steps, band, code) => {
  const file = opened();
  file.see(windowAfter(steps));
  expect([bandOf(file.state), file.state.setback?.code, file.see(windowAfter(steps))]).toEqual([band, code, []]);
});

it.each([
  ['an incident', {}, true],
  ['an incident whose fix is under way', { build: {} }, false],
  ['a finding', { source: 'finding' }, false],
])("says whether an action's passed window resolves %s", (_case, standing, resolves) => {
  const file = opened();
  file.state = { ...file.state, ...standing };
  file.see(windowAfter(['pass', 'close'], { source: 'action' }));
  expect([file.state.window.standing, file.state.ended?.resolved ?? false]).toEqual(['passed', resolves]);
});

it("opens again when its window's action proves to have failed, whatever older news comes after", () => {
  const file = opened();
  const after = (...steps) => {
    file.see(windowAfter(['pass', 'close', ...steps], { source: 'action' }));
    return bandOf(file.state);
  };
  expect([after(), after('actionFails'), after()]).toEqual(['resolved', 'needs-attention', 'needs-attention']);
});

it('follows the latest window alone, and leaves a case that a person closed', () => {
  const file = opened();
  file.see(windowAfter(['fail']));
  file.see(windowAfter([], { openedAtMs: 5 }), 'later');
  expect([file.see(windowAfter(['pass', 'close'])), bandOf(file.state)]).toEqual([[], 'watching']);
  file.when({ type: 'Close', reason: 'Retired.' });
  expect(file.see(windowAfter(['rollBack'], { openedAtMs: 5 }), 'later')).toEqual([]);
});

it('takes back the offer of a fix when a window on a deployment made elsewhere resolves the case', async () => {
  const world = new Merging();
  world.build();
  await world.follow();
  world.decide(caseFile, 'a', { type: 'Watch', windowId: 'w', window: windowAfter(['pass', 'close']) });
  expect(world.names.slice(-4)).toEqual(['MergeOffered', 'CaseWindowSeen', 'OfferEnded', 'CaseEnded']);
});

it('is resolved exactly while its window has elapsed with a pass, no failure and no rollback', async () => {
  const property = fc.property(fc.array(fc.constantFrom(...Object.keys(STEPS)), { maxLength: 6 }), (steps) => {
    const file = opened();
    for (let count = 0; count <= steps.length; count++) file.see(windowAfter(steps.slice(0, count)));
    const inTime = steps.slice(0, Math.max(0, steps.indexOf('close')));
    const isRecovered =
      inTime.includes('pass') &&
      !inTime.includes('fail') &&
      !steps.includes('rollBack') &&
      !steps.includes('actionFails');
    expect(bandOf(file.state) === 'resolved').toBe(isRecovered);
  });
  await fc.assert(property, { seed: 9, numRuns: 500 });
});

it('lets no window cut short one that can pass, and no rollback go past the latest on its digest', () => {
  const codes = [[], ['pass'], ['fail'], ['close']].map((steps) => objectionToAnotherWindow(windowAfter(steps))?.code);
  expect(codes).toEqual(['ALREADY_WATCHING', 'ALREADY_WATCHING', undefined, undefined]);
  const against = (more) => objectionToRollingBack(windowAfter(['close']), windowAfter([], more))?.code;
  expect([against({}), against({ openedAtMs: 5 }), against({ openedAtMs: 5, digest: 'e' })]).toEqual([
    undefined,
    'NOT_LATEST',
    undefined,
  ]);
});

it("lets an action's window take the place of another action's or a failing one, and not of a fix's", () => {
  const lasts = [
    windowAfter([]),
    windowAfter([], { source: 'hand' }),
    windowAfter([], { source: 'action' }),
    windowAfter(['fail']),
  ];
  expect(lasts.map((last) => objectionToAnotherWindow(last, 'action')?.code)).toEqual([
    'ALREADY_WATCHING',
    'ALREADY_WATCHING',
    undefined,
    undefined,
  ]);
});
