import * as fc from 'fast-check';
import { Mode } from '#events';
import { given } from './fixtures/given.js';
import { guardWatch } from './guard-watch.js';
import { lessonReview } from './lesson.js';
import { lessonOf } from './lesson-text.js';
import { validMemoryText } from './memory.js';
import { mayPublishLessons } from './publication.js';
import { recurrence } from './recurrence.js';

const PERSON = { actor: { kind: 'member', name: 'owner' } };
const WRITE = { type: 'Write', caseId: 'c', repositoryId: 'r', lessonBlob: 'b', isMerged: false };
const MERGE = { ...WRITE, isMerged: true };
const ACCEPT = { type: 'Accept', memoryId: 'm', edited: false };
const WITHDRAW = { type: 'Withdraw', by: 'owner' };

function lessonAfter(...commands) {
  const lesson = given(lessonReview);
  for (const command of commands) lesson.when(command, PERSON);
  return lesson;
}

describe('a lesson', () => {
  it('is accepted once, by a person, after its fix is merged', () => {
    const lesson = given(lessonReview);
    expect(lesson.when(ACCEPT, PERSON)).toBe('NOT_FOUND');
    expect([lesson.when(WRITE), lesson.when(WRITE), lesson.when(ACCEPT, PERSON)]).toEqual([
      ['LessonWritten'],
      [],
      'NOT_WAITING',
    ]);
    expect([lesson.when(MERGE), lesson.when(ACCEPT)]).toEqual([['LessonOffered'], 'FORBIDDEN']);
    expect([lesson.when(ACCEPT, PERSON), lesson.when({ type: 'Discard' }, PERSON)]).toEqual([
      ['LessonAccepted'],
      'NOT_WAITING',
    ]);
    expect([lesson.when({ ...MERGE, lessonBlob: 'other' }), lesson.when(WITHDRAW)]).toEqual([[], []]);
  });

  it('goes with its rejected fix, for good', () => {
    expect(lessonAfter(WRITE, WITHDRAW, MERGE, ACCEPT).state.status).toBe('discarded');
  });

  it.each([
    [undefined, {}],
    ['REPOSITORY_OFF', { settings: { enabled: false, mode: Mode.FIX } }],
    ['ADVISORY_MODE', { settings: { enabled: true, mode: Mode.ADVISORY } }],
    ['NOT_FOUND', { repositoryId: 'other' }],
    ['NOT_FOUND', { reviews: [undefined] }],
    ['NOT_REVIEWED', { reviews: [lessonAfter(MERGE, ACCEPT).state, lessonAfter(MERGE).state] }],
  ])('meets %s at the gate', (code, more) => {
    const candidate = {
      repositoryId: 'r',
      settings: { enabled: true, mode: Mode.FIX },
      reviews: [lessonAfter(MERGE, ACCEPT).state],
    };
    expect(mayPublishLessons({ ...candidate, ...more })?.code).toBe(code);
  });

  it('fits a memory as it is written, whatever its brief says', async () => {
    const text = fc.tuple(fc.string({ unit: 'binary' }), fc.nat(900)).map(([some, times]) => some.repeat(times));
    const brief = fc.record({ rootCause: text, doneWhen: text, files: fc.array(text, { maxLength: 7 }) });
    const property = fc.property(text, brief, text, (title, drawn, image) => {
      const lesson = lessonOf(title, drawn, [{ kind: 'image', file: 'Dockerfile', image }]);
      expect(validMemoryText(lesson)).toEqual(lesson);
    });
    await fc.assert(property, { seed: 9, numRuns: 100 });
  });
});

describe('a guard', () => {
  const replay = (push, status) => ({
    repositoryId: 'r',
    pullRequest: 1,
    branch: '',
    commit: 'x',
    push,
    key: `k${push}`,
    resultsBlob: 'b',
    results: [{ caseId: 'c', status, summary: 'So.' }],
  });

  it('is one recurrence until it has passed, which not running is not', () => {
    const watch = given(guardWatch);
    const statuses = ['fail', 'fail', 'did-not-run', 'not-applicable', 'fail', 'pass', 'fail'];
    const firsts = statuses.map((status, push) => watch.when(replay(push, status)).slice(0, -1).join());
    expect(firsts).toEqual(['GuardFired', '', '', '', '', 'GuardQuieted', 'GuardFired']);
    expect(new Set(watch.state.recurrences.map(({ recurrenceId }) => recurrenceId)).size).toBe(2);
    expect([watch.when(replay(6, 'pass')), watch.when(replay(2, 'pass'))]).toEqual([[], []]);
  });

  it('has its recurrence decided once, and dismissed only with a reason', () => {
    const decision = given(recurrence);
    const decide = (confirmed, reason) => decision.when({ fired: replay(1, 'fail'), confirmed, reason }, PERSON);
    expect([decide(false, ' '), decide(false, 'A fixture.'), decide(true, '')]).toEqual([
      'REASON_REQUIRED',
      ['RecurrenceDecided'],
      'NOT_WAITING',
    ]);
  });
});
