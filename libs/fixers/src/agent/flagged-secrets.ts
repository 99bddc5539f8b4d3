import { MIN_SECRET_LENGTH, type SourceFinding } from '#domain';
import type { Tree } from '#workspace';
import { linesOf, MAX_LINE_LENGTH } from './file-tools.js';

/** A credential, a password or a key that is written in the source. */
const HARD_CODED = /^CWE-(798|259|321)$/;
const MAX_LINES_A_FINDING = 100;
/** One that a colon follows is a key, unless it is an arm of `?:`. */
const QUOTED = /(["'`])((?:\\.|(?!\1)[^\\])*)(?:\1(\s*:)?|$)/g;
const BARE = [
  /(?<=\w=)[^\s"'`=]\S*/g,
  /(?<=^\s*(?:ENV|ARG)\s+\w+\s+)[^\s"'].*/gi,
  /(?<=^[\s-]*[\w.-]+\s*[:=]\s*)[^\s"'`=][^"'`()]*?(?=\s+#|\s*$)/g,
  /(?<=>)[^<>]+(?=<\/)/g,
];
const CONSTANT = /([\w$]+)(?:: \w+)? = [a-z]?["'`]/;

/** The values on the lines that findings of hard-coded secrets flag, and those of the constants that they name. */
export async function flaggedSecrets(findings: readonly SourceFinding[], tree: Tree): Promise<string[]> {
  const secret = findings.filter(({ cwes }) => cwes.some((cwe) => HARD_CODED.test(cwe)));
  const each = [...Map.groupBy(secret, ({ file }) => file)].map(async ([file, inFile]) => {
    // The model is shown no more of a line.
    const lines = linesOf((await tree.read(file)) ?? '').map((line) => line.slice(0, MAX_LINE_LENGTH));
    const flagged = inFile.flatMap(({ line, endLine }) => lines.slice(line - 1, endLine).slice(0, MAX_LINES_A_FINDING));
    const named = new Set(flagged.flatMap((line) => line.match(/[\w$]+/g) ?? []));
    return [
      ...flagged,
      ...lines.filter((line) => named.has(CONSTANT.exec(line.trim().slice(0, 100))?.[1] ?? '')),
    ].flatMap(valuesOn);
  });
  return (await Promise.all(each)).flat();
}

function valuesOn(line: string): string[] {
  const quoted = [...line.matchAll(QUOTED)]
    .filter(([, , , colon]) => !colon || line.includes('?'))
    .map(([whole, , value = '']) => (value.length < MIN_SECRET_LENGTH ? whole : value));
  return [...quoted, ...BARE.flatMap((pattern) => line.match(pattern) ?? [])].map((value) => value.trim());
}
