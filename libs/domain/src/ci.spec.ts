import * as fc from 'fast-check';
import { CheckStatus } from '#events';
import { ciCheckOf, judgeCi } from './ci.js';

const { PASS, FAIL, PENDING, NOT_APPLICABLE } = CheckStatus;
const job = fc.record({
  name: fc.string({ maxLength: 300, size: 'max' }),
  status: fc.constantFrom(PASS, PASS, PASS, FAIL, PENDING, NOT_APPLICABLE),
  detail: fc.string(),
  url: fc.constantFrom('', 'https://ci.example.com/1', 'javascript:alert(1)'),
});

it('is green only with a pass and nothing failed or pending, in whichever order the jobs come', async () => {
  const holds = (jobs) => {
    const ci = judgeCi('c', jobs);
    const has = (wanted) => jobs.some(({ status }) => status === wanted);
    expect([ci.status === PASS, ci.status === FAIL]).toEqual([has(PASS) && !has(FAIL) && !has(PENDING), has(FAIL)]);
    expect(judgeCi('c', jobs.toReversed())).toEqual(ci);
    expect(ci.jobs.filter(({ url }) => url.startsWith('javascript'))).toEqual([]);
    expect(ci.summary.length).toBeLessThan(500);
  };
  await fc.assert(fc.property(fc.array(job, { maxLength: 6 }), holds), { seed: 9 });
});

it('judges all of thousands of jobs, and keeps the worst', () => {
  const jobs = Array.from({ length: 5000 }, (_, at) => ({
    name: `${at}`,
    status: at === 4321 ? FAIL : PASS,
    detail: '',
    url: '',
  }));
  const ci = judgeCi('c', jobs);
  expect([ci.summary, ci.jobs.length, ci.jobs[0].name]).toEqual(['CI failed: 4321.', 50, '4321']);
});

it("does not take an earlier head's CI for the present one's", () => {
  const ci = judgeCi('old', [{ name: 'unit', status: PASS, detail: '', url: '' }]);
  expect(['old', 'new'].map((headCommit) => ciCheckOf({ ci, headCommit }).status)).toEqual([PASS, PENDING]);
});
