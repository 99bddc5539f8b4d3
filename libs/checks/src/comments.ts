const SLASHES = /\.([cm]?[jt]sx?|go|rs|java|kts?|scala|swift|c|cc|cpp|h|hpp|cs|php|dart)$/i;
const HASH = /\.(pyi?|rb|sh|bash|pl|exs?|ya?ml|toml|tf)$|(^|[/.])(docker|container|make)file$/i;

/** Strings are matched first, so that what looks like a comment in one stays. */
const STRING = /"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|`(?:\\.|[^`\\])*`?/.source;
const COMMENTS = {
  '//': new RegExp(`${STRING}|(//.*|/\\*[^]*?(?:\\*/|$))`, 'g'),
  '#': new RegExp(`${STRING}|((?<![^\\s])#.*)`, 'g'),
};

/** What begins a comment in the file's language, if that is known. */
function commentMarkOf(path: string): keyof typeof COMMENTS | undefined {
  if (SLASHES.test(path)) return '//';
  return HASH.test(path) ? '#' : undefined;
}

/** Every line keeps its number. */
export function withoutComments(path: string, text: string): string {
  const mark = commentMarkOf(path);
  if (!mark) return text;
  return text.replaceAll(COMMENTS[mark], (whole, comment?: string) => comment?.replaceAll(/[^\n]+/g, '') ?? whole);
}
