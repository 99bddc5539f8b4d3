export const REMOVED = '[removed]';
/** A shorter secret would match ordinary words. */
export const MIN_SECRET_LENGTH = 6;
const SECRET_NAME = '(?:password|passwd|secret|token|(?:api|secret|access|private)_?key)';
const BARE = String.raw`[^\s"'\x60()]`;

const SECRET_SHAPES = [
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^]*?(-----END [A-Z ]{0,20}PRIVATE KEY-----|$)/g,
  /\b(gh[pousr]_|github_pat_|glpat-|npm_|pypi-|xox[abeprs]-|sk-|[rs]k_live_|suture_(?=[\w-]{43})|AKIA|ASIA|AIza)[\w-]{16,}/g,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/g,
  /(?<=:\/\/[^\s:@/]{0,200}:)[^\s@/]+(?=@)/g,
  /(?<=\b(Bearer|Basic) )(?=[a-z]*\d)[\w.+/=-]{16,}/gi,
  new RegExp(String.raw`(?<=${SECRET_NAME}["']?\s{0,3}[:=]\s{0,3}(["']))[^\n"']{6,}(?=\1)`, 'gi'),
  // With no quotes, only a digit or a symbol tells a secret from a variable's name.
  new RegExp(
    String.raw`(?<=${SECRET_NAME}(=|: ))(?![$<{[])(?=${BARE}{0,200}?[\d!@#%^*~])${BARE}{6,200}(?![^\s"'\x60)])`,
    'gi',
  ),
  // A Dockerfile or a shell has no bare names of variables.
  new RegExp(
    String.raw`(?<=(^|[\t+\x60-]) {0,20}(ENV|ARG|export)[ \t]{1,20}\w{0,100}${SECRET_NAME}(=|[ \t]{1,20}))(?!["']?\$)("[^"\n]{6,200}"|'[^'\n]{6,200}'|[^\s"']\S{5,})`,
    'gim',
  ),
];

/** A stretch of text, and what stands in its place. */
interface Cut {
  readonly start: number;
  readonly end: number;
  readonly by: string;
}

/** Removes those secrets, whatever looks like one, and the stretches that `others` finds. */
export function masker(
  secrets: readonly string[],
  others: (text: string) => Cut[] = () => [],
): (text: string) => string {
  const known = [...new Set(secrets.flatMap(formsOf))].map((form) => new RegExp(RegExp.escape(form), 'g'));

  // All are found in the text as it was given, since removing one could hide the rest of another.
  return (text) =>
    without(text, [
      ...others(text),
      ...[...known, ...SECRET_SHAPES].flatMap((pattern) =>
        [...text.matchAll(pattern)].map(({ index, 0: it }) => ({ start: index, end: index + it.length, by: REMOVED })),
      ),
    ]);
}

/** As programs print it, and line by line, as files are shown. */
function formsOf(secret: string): string[] {
  if (secret.length < MIN_SECRET_LENGTH) return [];
  const encoded = [
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret.toWellFormed()),
    Buffer.from(secret).toString('base64'),
  ];
  return [secret, ...encoded, ...secret.split(/\r?\n/).filter((line) => line.trim().length >= MIN_SECRET_LENGTH)];
}

function without(text: string, cuts: Cut[]): string {
  let [result, position] = ['', 0];
  for (const { start, end, by } of cuts.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (start >= position) result += text.slice(position, start) + by;
    position = Math.max(position, end);
  }
  return result + text.slice(position);
}
