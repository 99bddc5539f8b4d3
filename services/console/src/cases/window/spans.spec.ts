import { describeSpans, toneOfSpan } from './spans.js';

const span = (passCount: number, failCount: number, inconclusiveCount: number, uncountedCount: number) => ({
  passCount,
  failCount,
  inconclusiveCount,
  uncountedCount,
});

it.each([
  [span(3, 0, 0, 0), 'good'],
  [span(3, 0, 0, 1), 'neutral'],
  [span(3, 0, 1, 0), 'warning'],
  [span(3, 1, 1, 0), 'bad'],
  [span(0, 2, 0, 2), 'neutral'],
])('colours %j as %s', (counts, tone) => {
  expect(toneOfSpan(counts)).toBe(tone);
});

it('says how many readings do not count', () => {
  expect(describeSpans([span(2, 0, 0, 2), span(1, 1, 0, 0)])).toBe('3 passed, 1 failed; 2 of these not counted');
});
