import { CheckStatus } from '#events';
import { CASE_CHECKS, missesOf } from './case-checks.js';

const passes = CASE_CHECKS.map((name) => ({ name, status: CheckStatus.PASS }));

it('finds no miss in five passes', () => {
  expect(missesOf(passes)).toEqual([]);
});

it('fails a check that is missing', () => {
  expect(missesOf(passes.slice(0, 4))).toMatchObject([
    { name: 'ci', status: CheckStatus.FAIL, summary: 'The ci check is missing.' },
  ]);
});

it.each(['FAIL', 'PENDING', 'DID_NOT_RUN', 'NOT_APPLICABLE'])('takes %s for a miss, even beside a pass', (word) => {
  const miss = { name: 'guard', status: CheckStatus[word] };
  expect(missesOf([...passes, miss])).toEqual([miss]);
});
