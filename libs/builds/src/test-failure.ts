import { causeIn, failingTests, linesOf } from './logs.js';

export interface RegressionTest {
  readonly source: string;
  /** The message of the assertion that is meant to fail. */
  readonly failure: string;
}

const MISSING_IMPORT = new RegExp(
  [
    /Cannot find (module|package)|ERR_MODULE_NOT_FOUND|does not provide an export named|Named export .* not found/,
    /Failed to (resolve import|load url)|has no exported member/,
    /\b(ModuleNotFound|Import)Error: |module '[\w.]+' has no attribute/,
    /no required module provides|\.go:\d+:\d+: undefined: /,
    /error\[E04(25|32|33)\]|cannot find symbol|package [\w.]+ does not exist/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
/** What runners put before a line of source that they quote. */
const FRAME = /^[\s#>]*(\d+\s*[|:]\s*)?/;

/** Undefined if the output is that of the intended assertion failing. */
export function whyUnintended({ source, failure }: RegressionTest, output: string): string | undefined {
  const quotable = new Set(linesOf(source).map((line) => line.trim()));
  // A runner quotes the lines around any error, and the message may be on one of them.
  const said = linesOf(output).filter((line) => !quotable.has(line.replace(FRAME, '')));
  const missing = said.find((line) => MISSING_IMPORT.test(line));
  if (missing !== undefined) return `an import is missing: ${causeIn(missing)}`;
  if (
    failingTests(output)
      .values()
      .some((name) => name.includes(failure))
  ) {
    return 'its message is the name of a test, which any failure shows';
  }
  if (said.some((line) => line.includes(failure))) return undefined;
  return `it does not say ${JSON.stringify(failure)}, but: ${causeIn(output)}`;
}
