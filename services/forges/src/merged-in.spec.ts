import { mergedIn } from './merged-in.js';

it.each([
  ['DRAFT', { outcome: 'draft' }],
  ['TARGET_CHANGED', { outcome: 'retargeted' }],
  ['MERGED_BY_HAND', { outcome: 'already-merged', merge: { bySuture: false }, headCommit: 'head' }],
  ['MERGED_BY_HAND', { outcome: 'already-merged', merge: { bySuture: true }, headCommit: 'other' }],
])('refuses with %s when the forge answers %j', (code, answer) => {
  expect(() => mergedIn({ reason: 'So.', ...answer }, 'head')).toThrow(expect.objectContaining({ code }));
});
