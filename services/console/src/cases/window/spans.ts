interface Counts {
  readonly passCount: number;
  readonly failCount: number;
  readonly inconclusiveCount: number;
  readonly uncountedCount: number;
}

/** Green only where every reading passed and counts. */
export function toneOfSpan({
  passCount,
  failCount,
  inconclusiveCount,
  uncountedCount,
}: Counts): 'good' | 'bad' | 'warning' | 'neutral' {
  if (uncountedCount === passCount + failCount + inconclusiveCount) return 'neutral';
  if (failCount > 0) return 'bad';
  if (inconclusiveCount > 0) return 'warning';
  return uncountedCount > 0 ? 'neutral' : 'good';
}

export function describeSpans(spans: readonly Counts[]): string {
  const total = (key: keyof Counts, words: string): string[] => {
    const sum = spans.reduce((all, span) => all + span[key], 0);
    return sum > 0 ? [`${sum.toLocaleString('en')} ${words}`] : [];
  };
  const results = [
    ...total('passCount', 'passed'),
    ...total('failCount', 'failed'),
    ...total('inconclusiveCount', 'inconclusive'),
  ];
  return [results.join(', '), ...total('uncountedCount', 'of these not counted')].join('; ');
}
