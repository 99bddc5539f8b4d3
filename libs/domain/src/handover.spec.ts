import * as events from '#events';
import { continuationOf } from './carry.js';
import { judged, proposed, published, requestOf, scanned } from './fixtures/answers.js';
import { given } from './fixtures/given.js';
import { DAY_MS, MINUTE_MS } from './limits.js';
import { nextStep } from './next-step.js';
import { mayPublish } from './publication.js';
import { awaitsApproval, run } from './run.js';
import { DEFAULT_SETTINGS } from './settings.js';

const { create, CheckStatus, Destination, RunStatus } = events;
const granted = (grantedAtMs = 0) => create(events.ApprovalGrantedSchema, { digest: 'a', grantedAtMs });
const refused = (code, headCommit) => create(events.PublicationRefusedSchema, { code, headCommit });
const CONCLUDE = { type: 'Conclude', resultBlob: '', failure: null };
const expire = (pause) => ({ type: 'Expire', resultBlob: '', pause: { paused: false, resumedAtMs: 0, ...pause } });

function started(fields) {
  const driven = given(run);
  driven.when({ type: 'Start', request: requestOf({ destination: Destination.PULL_REQUEST, ...fields }) });
  /** Answers each step that is due in turn, and names the step that follows. */
  driven.answer = (...answers) =>
    answers
      .map((answer) => driven.when({ type: 'Answer', stepId: nextStep(driven.state).due[0].stepId, answer }))
      .at(-1)[1];
  return driven;
}

function verified(fields) {
  const driven = started(fields);
  return Object.assign(driven, { next: driven.answer(scanned('lock'), proposed('a'), judged('a')) });
}

describe('a held fix', () => {
  it('is published only after its approval, and its wait does not count against the run', () => {
    const held = verified({ hold: true });
    expect([held.next, awaitsApproval(held.state)]).toEqual(['ApprovalRequested', true]);
    expect(held.when(expire(), { nowMs: 20 * DAY_MS })).toEqual([]);
    expect(held.answer(granted(20 * DAY_MS))).toBe('PublicationRequested');
    expect(held.when(expire(), { nowMs: 20 * DAY_MS + 89 * MINUTE_MS })).toEqual([]);
    expect(held.when(expire(), { nowMs: 20 * DAY_MS + 90 * MINUTE_MS })).toEqual(['RunEnded']);
  });

  it.each([events.ApprovalDiscardedSchema, events.ApprovalExpiredSchema])('is cancelled by $name', (schema) => {
    const held = verified({ hold: true });
    expect(held.answer(create(schema))).toBeUndefined();
    held.when(CONCLUDE);
    expect(held.state.ended.status).toBe(RunStatus.CANCELLED);
  });

  it('is one too when holds became binding during its run', () => {
    const driven = verified();
    expect(driven.answer(refused('APPROVAL_REQUIRED'))).toBe('ApprovalRequested');
    expect([driven.answer(granted()), driven.answer(published())]).toEqual(['PublicationRequested', undefined]);
  });

  it('goes on in a run that only merges and checks it, if the branch has moved', () => {
    const held = verified({ hold: true, commit: 'old' });
    held.answer(granted(), refused('TARGET_MOVED', 'new'));
    const request = continuationOf(held.state, DAY_MS);
    expect(request).toMatchObject({
      commit: 'new',
      policyCommit: 'new',
      carried: { commit: 'old', fixBlob: 'blob of a' },
    });

    const [passing, failing] = [started(request), started(request)];
    expect(passing.answer(scanned('lock'))).toBe('CombinationRequested');
    expect(passing.answer(proposed('b'), judged('b'))).toBe('PublicationRequested');
    expect(failing.answer(scanned('lock'), proposed('b'), judged('b', CheckStatus.FAIL))).toBeUndefined();
  });
});

it('neither fails nor insists on publishing while a pause holds it up', () => {
  const driven = verified();
  expect(driven.when(expire({ paused: true }), { nowMs: 9 * DAY_MS })).toEqual([]);
  expect(driven.when(expire({ resumedAtMs: 9 * DAY_MS }), { nowMs: 9 * DAY_MS + MINUTE_MS })).toEqual([]);
  const cancel = { type: 'Cancel', repositoryId: 'repository', resultBlob: '' };
  expect([driven.when(cancel), driven.when({ ...cancel, isHeldUp: true })]).toEqual([
    'ALREADY_PUBLISHING',
    ['RunEnded'],
  ]);
});

describe('a verified fix that breaks the tests', () => {
  const tested = (digest, status) => ({
    ...judged(digest),
    checks: [...judged(digest).checks, { name: 'tests', status }],
  });
  const broken = (fields) => {
    const driven = started({ wantedChecks: ['tests'], maxAttempts: 10, ...fields });
    return Object.assign(driven, {
      next: driven.answer(scanned('lock'), proposed('a'), tested('a', CheckStatus.FAIL)),
    });
  };

  it('is published as it is without a model', () => {
    expect(broken().next).toBe('PublicationRequested');
  });

  it("gives way to a model's green one", () => {
    const driven = broken({ model: {} });
    driven.answer(proposed('b'), tested('b', CheckStatus.PASS));
    expect(nextStep(driven.state).due).toMatchObject([{ fixBlob: 'blob of b' }]);
  });

  it('stands when two more tries do no better', () => {
    const driven = broken({ model: {} });
    driven.answer(proposed('b'), judged('b', CheckStatus.FAIL), proposed('c'), tested('c', CheckStatus.FAIL));
    expect(nextStep(driven.state).due).toMatchObject([{ fixBlob: 'blob of a' }]);
  });
});

describe('the gate', () => {
  const approved = (digest, status = 'approved') => ({ status, subject: { kind: events.ApprovalKind.HOLD, digest } });
  const codeFor = (fields, warrant, more) =>
    mayPublish({
      run: { request: requestOf({ destination: Destination.PULL_REQUEST, ...fields }) },
      settings: { ...DEFAULT_SETTINGS, enabled: true },
      digest: 'a',
      warrant: { verdict: judged('a'), ...warrant },
      ...more,
    })?.code;
  const BINDING = { holdsAreBinding: true };

  it.each([
    [{ hold: true }, {}],
    [{ hold: true }, { approval: approved('b') }],
    [{ hold: true }, { approval: approved('a', 'discarded') }],
    [{ carried: {} }, { approval: approved('b') }],
    [{}, {}, BINDING],
    [{ destination: Destination.NEW_BRANCH }, {}, BINDING],
  ])('asks for an approval of %j with %j', (...given) => {
    expect(codeFor(...given)).toBe('APPROVAL_REQUIRED');
  });

  it.each([
    [{ hold: true }, { approval: approved('a') }],
    [{ carried: {} }, { approval: approved('b'), mergeOf: 'b' }],
    [{}, {}, { ...BINDING, updates: 'suture/fix' }],
    [{ destination: Destination.SAME_BRANCH }, {}, BINDING],
  ])('lets %j through with %j', (...given) => {
    expect(codeFor(...given)).toBeUndefined();
  });
});
