import * as fc from 'fast-check';
import { FixStage } from '#events';
import { givesWay } from './second-pull-request.js';

const open = new Map([...'abc'].map((id) => [id, [{ remediationId: id, rule: 'rule', aliases: [], fixable: true }]]));

/** It was asked for the lower-case remediations, and also clears the capitals. */
function pull(pullRequest, letters, reopenings) {
  const remediationIds = letters.match(/[a-z]/g);
  const cleared = letters.match(/\w/g).map((id) => `${id.toLowerCase()}:rule`);
  return { id: `r${pullRequest}`, stage: FixStage.OPEN, pullRequest, remediationIds, cleared, reopenings };
}

const closedOf = (one, other) =>
  [givesWay(one, other, open) && one, givesWay(other, one, open) && other].flatMap((it) => it.pullRequest ?? []);

it.each([
  ['the older of two alike', ['a', 1], ['a', 0], [1]],
  ['one that a reopened group covers', ['abc', 1], ['a', 0], [2]],
  ['a reopened one that a group covers', ['abc', 0], ['a', 1], [2]],
  ['the reopened one of two groups that overlap', ['ab', 0], ['bc', 1], [2]],
  ['neither when one only takes a part of the other along', ['ac', 0], ['bA', 1], []],
  ['neither when nobody reopened one', ['a', 0], ['a', 0], []],
])('closes %s', (_which, first, second, closed) => {
  expect(closedOf(pull(1, ...first), pull(2, ...second))).toEqual(closed);
});

it('closes one of two that were asked for the same remediation, and never both', async () => {
  const letters = fc.subarray([...'abc'], { minLength: 1 }).map((ids) => ids.join(''));
  const reopenings = fc.constantFrom([0, 1], [1, 0], [2, 1]);
  const property = fc.property(letters, letters, reopenings, (one, other, [first, second]) => {
    const overlap = new RegExp(`[${one}]`).test(other);
    expect(closedOf(pull(1, one, first), pull(2, other, second))).toHaveLength(overlap ? 1 : 0);
  });
  await fc.assert(property, { seed: 1 });
});
