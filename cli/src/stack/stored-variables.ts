import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const SECRETS_FILE = 'secrets.env';
/** What `suture secrets` and `suture github create-app` leave in a folder. The second overrides the first. */
export const VARIABLE_FILES = [SECRETS_FILE, 'github-app.env'];

const BLANK_OR_COMMENT = /[ \t]*(#.*)?\n/y;
const NAME = /[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=/y;
const QUOTED = /[ \t]*(?:'([^']*)'|"([^"]*)")(?:[ \t]+#.*|[ \t]*)\n/y;
/** As in a shell, `#` begins a comment only after a space. */
const UNQUOTED = /(?![ \t]*['"])(.*?)(?:[ \t]+#.*)?\n/y;

/** An empty variable counts as unset, and a file that is not there sets none. */
export function storedVariables(dir: string, files: readonly string[]): Record<string, string> {
  const entries = files
    .map((name) => join(dir, name))
    .filter(existsSync)
    .flatMap((file) => Object.entries(variablesIn(file)));
  return Object.fromEntries(entries.filter(([, value]) => value));
}

/** Node's `parseEnv` drops what it does not understand, and so would give part of a secret for the whole. */
function variablesIn(file: string): Record<string, string> {
  const text = `${readFileSync(file, 'utf8').replace(/^\uFEFF/, '')}\n`.replace(/\r\n?/g, '\n');
  const variables: Record<string, string> = {};
  let position = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = position;
    const match = pattern.exec(text);
    position += match?.[0].length ?? 0;
    return match;
  };
  while (position < text.length) {
    if (take(BLANK_OR_COMMENT)) continue;
    const place = `Line ${text.slice(0, position).split('\n').length} of ${file}`;
    const name = take(NAME)?.[1];
    if (!name) throw new Error(`${place} is not NAME=value. Put a value that spans lines in quotes.`);
    const quoted = take(QUOTED);
    const value = quoted ? (quoted[1] ?? quoted[2]?.replaceAll('\\n', '\n')) : take(UNQUOTED)?.[1]?.trim();
    if (value === undefined) {
      throw new Error(
        `${place} opens a quote that does not close at the end of the value. ` +
          `Put the whole value between two ' or two ", whichever it does not hold.`,
      );
    }
    if (!quoted && value.startsWith('-----BEGIN') && !value.includes('-----END')) {
      throw new Error(`${place} gives ${name} only the first line of a key. Put the whole key in quotes.`);
    }
    variables[name] = value;
  }
  return variables;
}
