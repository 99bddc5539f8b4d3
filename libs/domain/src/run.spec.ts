import * as fc from 'fast-check';
import { CheckStatus, Destination, Goal, RunStatus } from '#events';
import { fellShort } from './case/build-facts.js';
import { declined, judged, proposed, published, requestOf, scanned } from './fixtures/answers.js';
import { given } from './fixtures/given.js';
import { nextStep } from './next-step.js';
import { run } from './run.js';

const CANCEL = { type: 'Cancel', repositoryId: 'repository', resultBlob: '' };

function started(fields = {}) {
  const aggregate = given(run);
  aggregate.when({ type: 'Start', request: requestOf(fields) });
  const answer = (value) =>
    aggregate.when({ type: 'Answer', stepId: nextStep(aggregate.state).due[0].stepId, answer: value }).slice(1);
  return Object.assign(aggregate, { answer });
}

it('scans, attempts, verifies and publishes, and only then can be concluded', () => {
  const subject = started();
  expect(subject.answer(scanned('lock'))).toEqual(['AttemptRequested']);
  expect(subject.answer(proposed('a'))).toEqual(['VerdictRequested']);
  expect(subject.answer(judged('a'))).toEqual(['PublicationRequested']);
  expect(subject.when({ type: 'Conclude', failure: null })).toEqual([]);
  expect(subject.answer(published())).toEqual([]);
  expect(subject.when({ type: 'Conclude', failure: null })).toEqual(['RunEnded']);
  expect(subject.state.ended.status).toBe(RunStatus.COMPLETED);
});

it('is taken for one that the cap stopped only if it has no verified fix', () => {
  const subject = started();
  const budget = { stoppedIds: [subject.state.request.runId] };
  [scanned('lock'), proposed('a')].forEach(subject.answer);
  expect([fellShort(subject.state, budget), fellShort(subject.state, { stoppedIds: [] })]).toEqual([true, false]);
  subject.answer(judged('a'));
  expect(fellShort(subject.state, budget)).toBe(false);
});

it('stops after the scan when that is its goal', () => {
  expect(started({ goal: Goal.SCAN }).answer(scanned('lock'))).toEqual([]);
});

it('publishes nothing when there is no destination', () => {
  const subject = started({ destination: Destination.NONE });
  [scanned('lock'), proposed('a')].forEach(subject.answer);
  expect(subject.answer(judged('a'))).toEqual([]);
});

it('retries a refuted attempt with the evidence, until attempts run out', () => {
  const subject = started({ maxAttempts: 2 });
  [scanned('lock'), proposed('a')].forEach(subject.answer);
  expect(subject.answer(judged('a', CheckStatus.FAIL))).toEqual(['AttemptRequested']);
  expect(subject.events[1]).toMatchObject({ attempt: 2, refutationBlobs: ['evidence on a'] });
  subject.answer(proposed('b'));
  expect(subject.answer(judged('b', CheckStatus.DID_NOT_RUN))).toEqual([]);
});

it('gives up when the fixer only repeats itself', () => {
  const subject = started({ maxAttempts: 10 });
  [scanned('lock'), proposed('a'), judged('a', CheckStatus.FAIL), proposed('a')].forEach(subject.answer);
  expect(subject.answer(judged('a', CheckStatus.FAIL))).toEqual([]);
});

it('does not take a verdict on another digest as a pass', () => {
  const subject = started({ maxAttempts: 1 });
  [scanned('lock'), proposed('a')].forEach(subject.answer);
  expect(subject.answer(judged('other'))).toEqual([]);
});

it('verifies again, together, fixes that were verified alone', () => {
  const subject = started();
  expect(subject.answer(scanned('one', 'two'))).toEqual(['AttemptRequested', 'AttemptRequested']);
  [proposed('a'), judged('a'), proposed('b')].forEach(subject.answer);
  expect(subject.answer(judged('b'))).toEqual(['CombinationRequested']);
  expect(subject.answer(proposed('both'))).toEqual(['VerdictRequested']);
  expect(subject.answer(judged('both'))).toEqual(['PublicationRequested']);
  expect(subject.events[1].fixBlob).toBe('blob of both');
});

it('ignores a second start, and an answer to a step that it never asked for', () => {
  const subject = started();
  expect(subject.when({ type: 'Start', request: requestOf() })).toEqual([]);
  expect(subject.when({ type: 'Answer', stepId: 'unasked', answer: judged('a') })).toEqual([]);
});

it('takes no step after it is cancelled', () => {
  const subject = started();
  expect(subject.when({ ...CANCEL, repositoryId: 'another' })).toBe('NOT_FOUND');
  expect(subject.when(CANCEL)).toEqual(['RunEnded']);
  expect(subject.answer(scanned('lock'))).toEqual([]);
  expect(subject.when(CANCEL)).toBe('ALREADY_ENDED');
});

it('does not claim to cancel a fix that is being pushed', () => {
  const subject = started();
  [scanned('lock'), proposed('a'), judged('a')].forEach(subject.answer);
  expect(subject.when(CANCEL)).toBe('ALREADY_PUBLISHING');
});

it('asks for a few attempts at a time, however many lockfiles there are', () => {
  const subject = started();
  expect(subject.answer(scanned(...Array.from({ length: 2000 }, (_, n) => `lock${n}`)))).toHaveLength(8);
  expect(subject.answer(declined())).toEqual(['AttemptRequested']);
});

it('fails at its deadline and not before', () => {
  const subject = started();
  expect(
    subject.when({ type: 'Expire', pause: { paused: false, resumedAtMs: 0 } }, { nowMs: 90 * 60_000 - 1 }),
  ).toEqual([]);
  expect(subject.when({ type: 'Expire', pause: { paused: false, resumedAtMs: 0 } }, { nowMs: 90 * 60_000 })).toEqual([
    'RunEnded',
  ]);
  expect(subject.state.ended.status).toBe(RunStatus.FAILED);
});

it('always ends, asks for each step once, and publishes only what passed, in any order of repeated answers', async () => {
  let publications = 0;
  const property = fc.property(fc.nat(4), fc.gen(), (targets, generate) => {
    const choose = (options) => options[generate(fc.nat, options.length - 1)];
    const subject = started();
    const asked = subject.events.slice(1);
    const passed = new Set();
    const answerTo = ({ $typeName: type, stepId, fixBlob }) => {
      if (type.endsWith('ScanRequested')) return scanned(...Array.from({ length: targets }, (_, n) => `lock${n}`));
      if (type.endsWith('PublicationRequested')) return published();
      if (!type.endsWith('VerdictRequested')) return choose([proposed(stepId), proposed(stepId), declined()]);
      const status = choose([CheckStatus.PASS, CheckStatus.PASS, CheckStatus.FAIL, CheckStatus.PENDING]);
      if (status === CheckStatus.PASS) passed.add(fixBlob);
      return judged(fixBlob.replace('blob of ', ''), status);
    };
    while (nextStep(subject.state).due.length > 0) {
      const step = choose(nextStep(subject.state).due);
      const command = { type: 'Answer', stepId: step.stepId, answer: answerTo(step) };
      subject.when(command);
      asked.push(...subject.events.slice(1));
      expect(subject.when(command)).toEqual([]);
    }
    expect(new Set(asked.map(({ stepId }) => stepId)).size).toBe(asked.length);
    const publishing = asked.filter(({ $typeName }) => $typeName.endsWith('PublicationRequested'));
    expect(publishing.filter(({ fixBlob }) => !passed.has(fixBlob))).toEqual([]);
    publications += publishing.length;
  });
  await fc.assert(property, { seed: 2 });
  expect(publications).toBeGreaterThan(20);
});
