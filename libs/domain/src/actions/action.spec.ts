import * as fc from 'fast-check';
import { ApprovalKind, CatalogEntrySchema, create } from '#events';
import { approval } from '../approval.js';
import { given } from '../fixtures/given.js';
import { DAY_MS, MINUTE_MS } from '../limits.js';
import { action, RUNNER_SILENCE_MS } from './action.js';
import { actionDigestOf } from './job.js';
import { proposalOf, rollbackOf } from './proposal.js';
import { objectionToAnotherRunner, objectionToCredential, runner, RUNNER_LIMITS } from './runner.js';
import { menuOf } from './suggestion.js';

const HOUR_MS = 60 * MINUTE_MS;
const member = (role) => ({ kind: 'member', id: role, name: role, role });
const defining = (more) => ({
  type: 'Define',
  entry: create(CatalogEntrySchema, {
    name: 'restart',
    command: 'kubectl rollout restart deployment/{name}',
    parameters: [{ name: 'name' }],
    timeoutSeconds: 300,
    ...more,
  }),
});
const ENROL = { type: 'Enrol', tokenHash: 'token', credentialHash: 'credential' };
const FINISHED = { type: 'Report', claimId: 'one', outcome: 'finished', exitCode: 0, timedOut: false, outputBlob: 'b' };

function enrolled() {
  const host = given(runner);
  for (const command of [{ type: 'Add', name: 'prod', tokenHash: 'token' }, ENROL, defining()]) host.when(command);
  return host;
}

/** An action with its runner and its approval, each under its own decider. */
function proposed() {
  const [host, decision, it] = [enrolled(), given(approval), given(action)];
  const choice = { runnerId: 'r', name: 'restart', values: [{ name: 'name', value: 'web' }], rationale: '' };
  const proposal = proposalOf(choice, { caseId: 'c', source: 'person' }, host.state, () => true);
  const digest = actionDigestOf(proposal);
  it.when({ type: 'Propose', proposal });
  decision.when({ type: 'Open', subject: { kind: ApprovalKind.ACTION, targetId: 'a', digest } });
  const facts = (more) => ({
    runner: host.state,
    approval: decision.state,
    caseHasEnded: false,
    lastContactMs: 0,
    ...more,
  });
  return Object.assign(it, {
    host,
    decision,
    follow: (nowMs = 0, more) => it.when({ type: 'Follow', facts: facts(more) }, { nowMs }),
    start: (claimId = 'one', nowMs = 0) => it.when({ type: 'Start', claimId, facts: facts() }, { nowMs }),
    grant: (actor = member('administrator'), more) =>
      decision.when({ type: 'Grant', digest, selfApproval: true, seal: { untilMs: HOUR_MS }, ...more }, { actor }),
  });
}

function approved() {
  const it = proposed();
  it.grant();
  expect(it.follow()).toEqual(['ActionApproved']);
  return it;
}

describe('a runner', () => {
  it('spends its token once, within a day', () => {
    const host = given(runner);
    host.when({ type: 'Add', name: 'prod', tokenHash: 'token' });
    expect(host.when({ ...ENROL, tokenHash: 'other' })).toBe('RUNNER_UNKNOWN');
    expect(host.when(ENROL, { nowMs: DAY_MS })).toBe('RUNNER_UNKNOWN');
    expect([host.when(ENROL), host.when(ENROL)]).toEqual([['RunnerEnrolled'], []]);
    expect(host.when({ ...ENROL, credentialHash: 'second' })).toBe('RUNNER_UNKNOWN');
  });

  it.each([{ type: 'Revoke' }, { type: 'Invite', tokenHash: 'new' }])('loses its credential by $type', (command) => {
    const host = enrolled();
    expect(objectionToCredential(host.state, 'credential')).toBeUndefined();
    host.when(command);
    expect([objectionToCredential(host.state, 'credential').code, host.when(ENROL)]).toEqual([
      'RUNNER_UNKNOWN',
      'RUNNER_UNKNOWN',
    ]);
  });

  it('keeps a rollback in its catalog, with parameters that the action has', () => {
    const { host, state } = proposed();
    const watched = defining({ windowHours: 1, rollback: 'undo' });
    expect(host.when(watched)).toBe('NOT_FOUND');
    host.when(defining({ name: 'undo', command: 'undo {name}' }));
    expect(host.when(watched)).toEqual(['CatalogEntryDefined']);
    expect(host.when({ type: 'Delete', name: 'undo' })).toBe('IN_USE');
    expect(host.when(defining({ name: 'undo', command: 'undo {to}', parameters: [{ name: 'to' }] }))).toBe(
      'INVALID_INPUT',
    );
    expect(rollbackOf(state.proposed, host.state, 'down')).toMatchObject({
      name: 'undo',
      values: [{ name: 'name', value: 'web' }],
    });
  });

  it('is one of 200 at most, also when it comes back from being revoked', () => {
    const all = new Map(Array.from({ length: RUNNER_LIMITS.runners }, (_, nth) => [`${nth}`, { status: 'enrolled' }]));
    all.set('old', { status: 'revoked' });
    const codes = ['new', 'old', '0'].map((id) => objectionToAnotherRunner(all, id)?.code);
    expect(codes).toEqual(['TOO_MANY', 'TOO_MANY', undefined]);
  });

  it('refuses a name that is taken, a rollback with no window, and what is past its limits', () => {
    const host = enrolled();
    const refusal = (name = 'restart') => {
      const choice = { runnerId: 'r', name, values: [{ name: 'name', value: 'web' }], rationale: '' };
      return proposalOf(choice, { caseId: 'c', source: 'person' }, host.state, () => true).code;
    };
    expect(host.when({ type: 'Add', name: 'Prod', tokenHash: 'other' })).toBe('NAME_TAKEN');
    expect(host.when(defining({ rollback: 'restart' }))).toBe('INVALID_INPUT');
    for (let nth = 1; nth < RUNNER_LIMITS.entries; nth++) host.when(defining({ name: `a${nth}` }));
    expect([host.when(defining({ name: 'more' })), host.when(defining())]).toEqual(['TOO_MANY', []]);
    expect([refusal(), refusal('Restart')]).toEqual([undefined, 'NOT_FOUND']);
    for (let nth = 0; nth < RUNNER_LIMITS.openActions; nth++) host.when({ type: 'List', actionId: `${nth}` });
    expect(refusal()).toBe('TOO_MANY');
    host.when({ type: 'Revoke' });
    expect(refusal()).toBe('RUNNER_REVOKED');
  });

  it('shows a model no template', () => {
    const menu = menuOf([enrolled().state]);
    expect(menu).toMatchObject([{ runner: 'prod', name: 'restart', parameters: [{ name: 'name' }] }]);
    expect(JSON.stringify(menu)).not.toMatch(/kubectl|rollout/);
  });
});

describe('an action', () => {
  it('is approved only by an administrator or an owner, for its digest', () => {
    const it = proposed();
    const others = [member('engineer'), member('organisation-contributor'), { kind: 'service', name: 'cases' }];
    expect(others.map((actor) => it.grant(actor))).toEqual(['FORBIDDEN', 'FORBIDDEN', 'FORBIDDEN']);
    const elsewhere = actionDigestOf({ ...it.state.proposed, runnerId: 'other' });
    expect(it.grant(member('owner'), { digest: elsewhere })).toBe('DIGEST_MISMATCH');
    expect([it.follow(), it.start()]).toEqual([[], 'NOT_APPROVED']);
    expect([it.grant(member('owner')), it.follow(), it.start()].flat()).toEqual([
      'ApprovalGranted',
      'ActionApproved',
      'ActionStarted',
    ]);
  });

  it.each([
    ['its entry is edited', [defining({ description: 'Other' })]],
    ['its entry is edited and put back', [defining({ command: 'rm {name}' }), defining()]],
    ['its entry is deleted', [{ type: 'Delete', name: 'restart' }]],
    ['its runner is revoked', [{ type: 'Revoke' }]],
    ['its runner gets a new token', [{ type: 'Invite', tokenHash: 'new' }]],
  ])('loses its approval when %s', (_case, commands) => {
    const it = approved();
    for (const command of commands) it.host.when(command);
    expect([it.start(), it.follow(), it.state.status]).toEqual(['NOT_APPROVED', ['ActionDropped'], 'cancelled']);
  });

  it('keeps its approval when its entry is saved unchanged, or another is edited', () => {
    const it = approved();
    for (const command of [defining(), defining({ name: 'other' })]) it.host.when(command);
    expect(it.start()).toEqual(['ActionStarted']);
  });

  it('expires if it is not picked up, and ends with its case', () => {
    const [late, ended] = [approved(), approved()];
    expect([late.follow(HOUR_MS - 1), late.start('one', HOUR_MS)]).toEqual([[], 'NOT_APPROVED']);
    late.follow(HOUR_MS);
    ended.follow(0, { caseHasEnded: true });
    expect([late.state.status, ended.state.status]).toEqual(['expired', 'cancelled']);
  });

  it('expires if nobody decides within a day, and cannot be withdrawn once it runs', () => {
    const [waiting, running] = [proposed(), approved()];
    waiting.decision.when({ type: 'Tick' }, { nowMs: DAY_MS });
    expect([waiting.follow(DAY_MS), waiting.state.status]).toEqual([['ActionDropped'], 'expired']);
    running.start();
    expect(running.when({ type: 'Cancel' })).toBe('NOT_WAITING');
    running.host.when({ type: 'Revoke' });
    expect([running.follow(), running.state.status]).toEqual([['ActionLost'], 'unknown']);
  });

  it('is unknown when its runner falls silent, until a person settles it or the runner reports', () => {
    const it = approved();
    it.start();
    expect(it.when({ type: 'Settle', succeeded: true, note: '' })).toBe('NOT_UNKNOWN');
    expect(it.follow(RUNNER_SILENCE_MS, { lastContactMs: 1 })).toEqual([]);
    expect([it.follow(RUNNER_SILENCE_MS), it.start()]).toEqual([['ActionLost'], 'NOT_APPROVED']);
    it.when({ type: 'Settle', succeeded: true, note: 'Looked.' });
    expect([it.state.status, it.when({ ...FINISHED, claimId: 'two' })]).toEqual(['succeeded', []]);
    it.when({ ...FINISHED, exitCode: 3 });
    expect(it.state.status).toBe('failed');
  });

  it('fails at its timeout, even with exit code 0', () => {
    const it = approved();
    it.start();
    it.when({ ...FINISHED, timedOut: true });
    expect(it.state).toMatchObject({ status: 'failed', reason: expect.stringContaining('timeout of 300 s') });
  });

  it('starts at most once, and only under an approval that holds, whatever happens in whatever order', async () => {
    const STEPS = {
      grant: (it) => it.grant(),
      reject: (it) => it.decision.when({ type: 'Discard' }),
      edit: (it, nowMs) => it.host.when(defining({ description: String(nowMs) })),
      cancel: (it) => it.when({ type: 'Cancel' }),
      follow: (it, nowMs) => it.follow(nowMs),
      start: (it, nowMs) => it.start('one', nowMs),
      rival: (it, nowMs) => it.start('two', nowMs),
      die: (it) => it.when({ ...FINISHED, outcome: 'interrupted' }),
      finish: (it) => it.when(FINISHED),
      settle: (it) => it.when({ type: 'Settle', succeeded: false, note: '' }),
    };
    const names = [...Object.keys(STEPS), ...Array(3).fill(['grant', 'follow', 'start']).flat()];
    let starts = 0;
    const check = (steps) => {
      const [it, told] = [proposed(), []];
      for (const [nth, name] of steps.entries()) {
        const nowMs = nth * 5 * MINUTE_MS;
        const decided = [STEPS[name](it, nowMs)].flat();
        if (decided.includes('ActionStarted')) {
          starts++;
          expect(told.filter((each) => /Granted|Discarded|Defined|Dropped|Started/.test(each))).toEqual([
            'ApprovalGranted',
          ]);
          expect(nowMs).toBeLessThan(HOUR_MS);
        }
        told.push(...decided);
      }
    };
    await fc.assert(fc.property(fc.array(fc.constantFrom(...names), { minLength: 8, maxLength: 20 }), check), {
      seed: 10,
      numRuns: 500,
    });
    expect(starts).toBeGreaterThan(30);
  });
});
