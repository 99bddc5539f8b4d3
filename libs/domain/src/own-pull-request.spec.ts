import { create, FixStage, PullRequestOpenedSchema } from '#events';
import { given } from './fixtures/given.js';
import { objectionToOpening, ownPullRequest } from './own-pull-request.js';

const other = (stage, ...cleared) => ({ stage, opened: { url: 'its address' }, fix: { cleared } });

it.each([
  ['all that was asked for is open', other(FixStage.OPEN, 'a:1', 'a:2', 'c:1'), 'ALREADY_OPEN'],
  ['a person closed all that was asked for', other(FixStage.DECLINED, 'a:1', 'a:2'), 'CLOSED_BY_PERSON'],
  ['one advisory is left', other(FixStage.OPEN, 'a:1', 'b:1'), undefined],
  ['the other was withdrawn', other(FixStage.WITHDRAWN, 'a:1', 'a:2'), undefined],
])('judges a second pull request where %s', (_case, standing, code) => {
  expect(objectionToOpening(['a'], ['a:1', 'a:2', 'b:1'], [standing])?.code).toBe(code);
});

it.each([
  ['a pull request', 7, [FixStage.WITHDRAWN, FixStage.WITHDRAWN, FixStage.OPEN, FixStage.DECLINED], 1],
  ['a bare branch', 0, Array(4).fill(FixStage.WITHDRAWN), 0],
])('tells whether a person has reopened %s that Suture withdrew', (_kind, number, stages, reopenings) => {
  const own = given(ownPullRequest);
  own.when({ type: 'Record', event: create(PullRequestOpenedSchema, { number, runId: 'run' }) });
  own.when({ type: 'Withdraw' });
  const stageAfter = (state) => (own.when({ type: 'See', state, headCommit: '', conflictsWith: '' }), own.state.stage);
  expect([['closed', 'closed', 'open', 'closed'].map(stageAfter), own.state.reopenings]).toEqual([stages, reopenings]);
});
