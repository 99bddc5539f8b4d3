import { styleText } from 'node:util';
import { printable } from '#reports';
import type { RunTranscriptQuery } from './operations.generated.js';
import { dollars, printableLines, word } from './output.js';

type Attempt = NonNullable<RunTranscriptQuery['run']>['transcript'][number];

export function renderTranscript(attempts: readonly Attempt[]): string {
  if (attempts.length === 0) return 'This run has no transcript, as no model answered it.\n';
  const lines = attempts.flatMap(({ number, target, turns }) => [
    styleText('bold', `Attempt ${number} at ${printable(target)}`),
    ...turns.flatMap(({ model, costUsd, entries }, index) => [
      styleText('dim', `  Turn ${index + 1}: ${printable(model)}, ${dollars(costUsd)}`),
      ...entries.flatMap(({ role, name, tool, input, text }) => [
        `  ${styleText('cyan', printable([word(role), name, tool, input].filter(Boolean).join(' ')))}`,
        // The bar keeps a model's words from passing for a heading, or for a patch.
        ...printableLines(text).map((line) => `  │ ${line}`),
      ]),
    ]),
    '',
  ]);
  return lines.join('\n');
}
