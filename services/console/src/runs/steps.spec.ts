import { stepsOf } from './steps.js';

const statesOf = (status, types, more = {}) =>
  stepsOf({
    goal: 'FIX',
    status,
    events: types.map((type) => ({ type })),
    approval: null,
    fixes: [],
    notScanned: [],
    ...more,
  }).map(({ state }) => state);

const TRIED = ['ScanCompleted', 'AttemptRequested', 'FixProposed', 'VerdictRequested'];

it('follows a run that is under way, and one that is held', () => {
  expect(statesOf('RUNNING', TRIED)).toEqual(['done', 'done', 'under-way', 'ahead']);
  const held = { approval: { status: 'WAITING' }, fixes: [{ status: 'VERIFIED' }] };
  expect(statesOf('AWAITING_APPROVAL', TRIED, held)).toEqual(['done', 'done', 'done', 'waiting', 'ahead']);
});

it('calls no step done because the run completed', () => {
  expect(statesOf('COMPLETED', [...TRIED, 'PublicationRequested'], { fixes: [{ status: 'REFUTED' }] })).toEqual([
    'done',
    'done',
    'stopped',
    'did-not-run',
  ]);
  expect(statesOf('COMPLETED', ['ScanCompleted'], { goal: 'SCAN', notScanned: [{}] })).toEqual(['did-not-run']);
  expect(statesOf('COMPLETED', ['ScanCompleted'], { goal: 'VERIFY' })).toEqual(['done', 'did-not-run']);
  expect(statesOf('FAILED', [], { goal: 'SCAN' })).toEqual(['stopped']);
});
