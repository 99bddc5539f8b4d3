import * as fc from 'fast-check';
import { given } from './fixtures/given.js';
import { HOUR_MS, MINUTE_MS } from './limits.js';
import { conclusionOfProbe, failureOfProbe, nextReadingOf, probeHour, probeHourIdsOf } from './probe-hour.js';
import { probes } from './probes.js';
import { deployedSinceOf, MAX_WINDOW_CHECKS, recoveryWindow } from './window.js';

const SUBJECT = { caseId: 'c', repositoryId: 'r', environment: '', service: '', digest: 'd', commit: 'm' };
const at = (minute) => ({ nowMs: minute * MINUTE_MS });
const person = (status, more) => ({ key: status, kind: 'person', name: 'Look', status, pointer: 'p', ...more });
const fired = { key: 'run', kind: 'guard', name: 'Guard', status: 'fail', recurrenceId: 'x' };
const decided = (status) => ({ key: 'x', kind: 'recurrence', name: 'Recurrence', status, recurrenceId: 'x' });

/** A window with one probe, driven as the service drives it. */
function watched({ hours = 1, source = 'merge', ...choices } = {}) {
  const window = given(recoveryWindow);
  window.when({ type: 'Open', subject: { ...SUBJECT, source }, hours });
  const defined = given(probes);
  const define = (type, more, minute) =>
    defined.when({ type, id: 'p', choices: { name: 'Up', kind: 'http', url: 'http://a.test', ...more } }, at(minute));
  define('Add', choices, 0);
  const readings = new Map();
  let latest;
  const watch = () => ({ windowId: 'w', window: window.state, probe: defined.state.p, latest });
  return Object.assign(window, {
    readings,
    define,
    watch,
    deploy: (minute, holdsFix = true) =>
      window.when({ type: 'Deploy', holdsFix, commit: 'x', pointer: '', deployedAtMs: at(minute).nowMs }, at(minute)),
    record: (check, minute = 1) => window.when({ type: 'Record', check }, at(minute)),
    read(from, until = from + 1, status = 'pass') {
      for (let minute = from; minute < until; minute++) {
        const take = { watch: watch(), reading: { status, summary: 'So.' }, readAtMs: at(minute).nowMs };
        if (failureOfProbe(take)) window.record(failureOfProbe(take), minute);
        const [id] = probeHourIdsOf(take.watch, take.readAtMs);
        [latest] = probeHour.decide(take, readings.get(id)?.at(-1));
        readings.set(id, [...(readings.get(id) ?? []), latest]);
      }
    },
    close(conclusions = [conclusionOfProbe(watch())]) {
      const command = { type: 'Close', probes: conclusions, deployedSinceMs: deployedSinceOf(window.state) };
      window.when(command, { nowMs: hours * HOUR_MS });
      return window.events.at(-1);
    },
  });
}

describe('a recovery window', () => {
  it('opens once, and closes at its time and not before', () => {
    const window = watched({ hours: 24 });
    expect(window.when({ type: 'Open', subject: SUBJECT, hours: 1 }, at(5))).toEqual([]);
    expect(window.state.subject).toMatchObject({ environment: 'production', closesAtMs: 24 * HOUR_MS });
    expect(window.when({ type: 'Close', probes: [] }, { nowMs: 24 * HOUR_MS - 1 })).toEqual([]);
    expect(window.close([])).toMatchObject({ outcome: 'unwatched', summary: 'Nothing was watched.' });
  });

  it.each([
    ['passed', [person('pass')]],
    ['failed', [person('fail'), person('pass')]],
    ['inconclusive', [person('did-not-run'), person('not-applicable')]],
    ['inconclusive', [{ key: 'run', kind: 'guard', name: 'Guard', status: 'pass' }]],
    ['inconclusive', [person('pass'), fired]],
    ['passed', [person('pass'), decided('pass'), fired]],
    ['failed', [person('pass'), fired, decided('fail')]],
  ])('is %s after %j', (outcome, checks) => {
    const window = watched();
    for (const check of checks) window.record(check);
    expect(window.close([]).outcome).toBe(outcome);
  });

  it('takes no pass without evidence, nothing twice, and nothing once its time is up', () => {
    const window = watched();
    expect(window.record(person('pass', { pointer: '' }))).toBe('EVIDENCE_REQUIRED');
    expect(window.record(person('fail'))).toEqual(['WindowCheckRecorded', 'WindowFailing']);
    expect(window.record(person('fail'))).toEqual([]);
    expect(window.record(person('fail', { key: 'again' }))).toEqual(['WindowCheckRecorded']);
    expect([window.record(person('pass'), 60), window.deploy(60)]).toEqual(['NOT_WATCHING', 'NOT_WATCHING']);
  });

  it('bounds its checks, and still takes a first failure', () => {
    const window = watched();
    for (let key = 0; key < MAX_WINDOW_CHECKS; key++) window.record(person('pass', { key: String(key) }));
    expect(window.record(person('pass'))).toBe('TOO_MANY');
    expect(window.record(person('fail'))).toContain('WindowFailing');
  });

  it('takes one rollback, even after it passed, and keeps its record', () => {
    const window = watched();
    window.record(person('pass'));
    window.close([]);
    const { record } = window.state;
    const rollBack = () => window.when({ type: 'RollBack', digest: 'old', reason: 'Slow.', pointer: '' });
    expect([rollBack(), rollBack()]).toEqual([['RollbackRecorded'], 'ALREADY_ROLLED_BACK']);
    expect(window.state).toMatchObject({ state: 'rolled-back', record });
    expect(window.when({ type: 'Close', probes: [] }, at(99))).toEqual([]);
  });

  it.each(['failed', 'refused'])('fails once when its action is reported as %s, even after it passed', (status) => {
    const window = watched({ source: 'action' });
    window.record(person('pass'));
    window.close([]);
    const told = ['succeeded', status, status].map((it) => window.when({ type: 'FollowAction', status: it }));
    expect(told).toEqual([[], ['WindowFailing'], []]);
  });

  it('does not close on conclusions that a deployment has outdated', () => {
    const window = watched();
    window.deploy(59);
    expect(window.when({ type: 'Close', probes: [], deployedSinceMs: undefined }, at(60))).toEqual([]);
  });
});

describe("a probe's readings", () => {
  it('count for nothing with no deployment, and from the start in a window opened by hand', () => {
    const [merged, byHand] = [watched(), watched({ source: 'hand' })];
    for (const window of [merged, byHand]) window.read(0, 60);
    expect(merged.close()).toMatchObject({ outcome: 'inconclusive', summary: expect.stringContaining('as deployed') });
    expect(byHand.close()).toMatchObject({ outcome: 'passed', summary: 'Up: 60 passes cover the last 60 min.' });
  });

  it('may fail before the deployment and while it settles', () => {
    const window = watched({ settleSeconds: 270 });
    window.read(0, 10, 'fail');
    window.deploy(10);
    window.read(10, 15, 'fail');
    expect(nextReadingOf(window.watch())).toBe(14.5 * MINUTE_MS);
    window.read(15, 60);
    expect(window.close().outcome).toBe('passed');
  });

  it('keep their coverage over a later release with the fix, and lose it to one without', () => {
    const outcomes = [true, false].map((holdsFix) => {
      const window = watched({ source: 'hand' });
      window.read(0, 30);
      window.deploy(30, holdsFix);
      window.read(30, 60);
      return window.close().outcome;
    });
    expect(outcomes).toEqual(['passed', 'inconclusive']);
  });

  it('do not carry over to a probe that measures something else, though a new name changes nothing', () => {
    const statuses = [{ name: 'Renamed' }, { url: 'http://b.test' }].map((change) => {
      const window = watched({ source: 'hand' });
      window.read(0, 30);
      window.define('Replace', change, 30);
      window.read(30, 60);
      return [conclusionOfProbe(window.watch()).status, window.close().outcome];
    });
    expect(statuses).toEqual([
      ['pass', 'passed'],
      ['did-not-run', 'inconclusive'],
    ]);
  });

  it("pass no window while another probe's are in doubt", () => {
    const probe = (key, status) => ({ key, kind: 'probe', name: key, status, summary: 'So.' });
    expect(watched().close([probe('a', 'pass'), probe('b', 'inconclusive')]).outcome).toBe('inconclusive');
  });

  it('are taken once, however many replicas read', () => {
    const take = { watch: watched().watch(), reading: { status: 'pass', summary: '' }, readAtMs: 1 };
    const hour = given(probeHour);
    expect([hour.when(take), hour.when({ ...take, readAtMs: 2 })]).toEqual([['ProbeRead'], []]);
  });

  it('leave every aggregate small after 336 hours', () => {
    const window = watched({ source: 'hand', hours: 336 });
    const before = window.state;
    window.read(0, 336 * 60);
    expect(window.state).toBe(before);
    expect(new Set(window.readings.values().map(({ length }) => length))).toEqual(new Set([60]));
    expect(window.close().summary).toBe('Up: 20160 passes cover the last 20,160 min.');
  });

  it('pass a window exactly when, from its deployment on, none fails and no pass is over three minutes away', async () => {
    const mishap = fc.tuple(
      fc.nat(119),
      fc.integer({ min: 1, max: 4 }),
      fc.constantFrom('fail', 'inconclusive', 'down'),
    );
    const property = fc.property(fc.nat(119), fc.array(mishap, { maxLength: 3 }), (deployedAt, mishaps) => {
      const minutes = Array(120).fill('pass');
      for (const [from, length, status] of mishaps) minutes.fill(status, from, from + length);
      const window = watched({ hours: 2 });
      minutes.forEach((status, minute) => {
        if (minute === deployedAt) window.deploy(minute);
        if (status !== 'down') window.read(minute, minute + 1, status);
      });
      const rest = minutes.slice(deployedAt);
      const passes = rest.flatMap((status, minute) => (status === 'pass' ? minute : []));
      const isCovered = passes.length > 0 && [...passes, rest.length].every((it, n) => it - (passes[n - 1] ?? 0) <= 3);
      expect(window.close().outcome).toBe(rest.includes('fail') ? 'failed' : isCovered ? 'passed' : 'inconclusive');
    });
    await fc.assert(property, { seed: 9, numRuns: 200 });
  });
});
