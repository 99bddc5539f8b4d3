const MAX_TAIL_LENGTH = 8000;
const MAX_CAUSE_LENGTH = 250;
/** No pattern is tried on more of a line. */
const MAX_LINE_LENGTH = 500;
/** Anything shorter would blank out ordinary words. */
const SHORTEST_SECRET = 4;

/** How test runners name a test that failed. */
const FAILING_TEST = [
  /^\s*not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)/, // TAP
  /^\s*(?:✖|✘ \[fail\]:|\(fail\)) (?!failing tests:|\d+ problems?)(.+)/, // node:test, AVA, Bun
  /^\s*● (?!Console$)(.+)/, // Jest
  /^\s*FAIL\s+(\S.*)/, // Jest, Vitest, Go's packages
  /^\s+\d+\) (.+)/, // Mocha, Jasmine
  /^(?:FAILED|ERROR) (\S+\.py\S*)/, // pytest
  /^(?:FAIL|ERROR): (\w+ \(.+\))/, // unittest
  /^\s*--- FAIL: (\S+)/, // Go
  /^test (.+) \.\.\. FAILED/, // Cargo
  /^(?:\[ERROR\] )?(\S+?)(?: --)? +Time elapsed.*<<</, // Maven
];
const ERROR = /err(or)?(\b|_)|not found|refused|could ?n.t|×|YN00(01|35|82)/i;
const DURATION = /\s+[([]?[\d.]+ ?m?s[)\]]?$/;
const NO_TESTS = /^(Ran 0 tests|[#ℹ] tests 0$|No tests? (files )?found|\s*0 passing|\[INFO\] No tests to run)/m;
const SOME_TESTS = /^(Ran [1-9]|[#ℹ] tests [1-9]|\s*Tests:? +[1-9]|\s*[1-9]\d* passing|\[INFO\] Tests run: [1-9])/m;
const REGISTRY_TROUBLE =
  /Suture could not reach|\bE(CONNRESET|CONNREFUSED|TIMEDOUT|AI_AGAIN|429|5\d\d)\b|FETCH_(429|5\d\d)|\b(429 Too Many|50[0234] (Internal|Bad Gateway|Service|Gateway))|too many 5\d\d error/;

export function linesOf(output: string): string[] {
  return output.split(/[\r\n]+/).map((line) => line.slice(0, MAX_LINE_LENGTH).trimEnd());
}

export function failingTests(output: string): Set<string> {
  const names = linesOf(output).flatMap((line) => FAILING_TEST.flatMap((pattern) => pattern.exec(line)?.[1] ?? []));
  return new Set(names.map((name) => name.replace(DURATION, '').replace(/:$/, '')));
}

/** Some runners succeed when they find nothing to run. */
export function ranNoTests(output: string): boolean {
  const text = linesOf(output).join('\n');
  const isEmptyCrate = /^running 0 tests/m.test(text) && !/^running [1-9]/m.test(text);
  return isEmptyCrate || (NO_TESTS.test(text) && !SOME_TESTS.test(text));
}

export function showsRegistryTrouble(output: string): boolean {
  return REGISTRY_TROUBLE.test(output);
}

export function tailOf(output: string): string {
  return output.slice(-MAX_TAIL_LENGTH).toWellFormed();
}

/** What is said from the first error on. It is shown on the forge, so it names no address. */
export function causeIn(output: string): string {
  const lines = linesOf(tailOf(output)).filter((line) => /\w/.test(line) && !/\bwarn|complete log|^\s+at /i.test(line));
  const first = lines.findIndex((line) => ERROR.test(line));
  const cause = lines.slice(first < 0 ? -2 : first).join(' ');
  const brief = cause.replace(/https?:\/\/\S+/g, 'an address').replace(/[\s\p{Cc}]+/gu, ' ');
  return brief.trim().slice(0, MAX_CAUSE_LENGTH).toWellFormed() || 'nothing';
}

export function withoutValues(output: string, environment: Readonly<Record<string, string>>): string {
  return Object.values(environment)
    .flatMap((value) => [value, ...value.split(/\r?\n/)])
    .filter((value) => value.length >= SHORTEST_SECRET)
    .toSorted((a, b) => b.length - a.length)
    .reduce((rest, value) => rest.replaceAll(value, '***'), output);
}
