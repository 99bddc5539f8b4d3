import { changeTo, type Patch, refuse } from '#domain';
import type { Tree } from '#workspace';

/** Files that hold credentials rather than code. The model is not sent them. */
const SECRET_FILE =
  /(^|\/)(\.env\.(?!example$|sample$)[\w.-]+|\.(envrc|npmrc|netrc|pypirc)|(\.git-)?credentials|id_(rsa|ecdsa|ed25519))$|\.(env|pem|key|p12|pfx|jks|tfvars|tfstate(\.backup)?)$/i;

/** The files as the agent has made them so far. It can change or add only those in scope. */
export class Draft {
  private readonly changed = new Map<string, string>();
  private listed: ReadonlySet<string> | undefined;

  constructor(
    private readonly tree: Tree,
    readonly editable: readonly string[],
  ) {}

  async paths(): Promise<string[]> {
    return (await this.tree.paths()).filter((path) => !this.isWithheld(path));
  }

  async read(path: string): Promise<string> {
    if (this.isWithheld(path)) throw refuse('WITHHELD', `${path} may hold credentials, so it is not shown.`);
    // What git ignores is not listed, and is where local secrets live.
    this.listed ??= new Set(await this.tree.paths());
    const text = this.changed.get(path) ?? (this.listed.has(path) ? await this.tree.read(path) : undefined);
    if (text === undefined)
      throw refuse('NOT_FOUND', `There is no file ${path}. Paths start from the repository's root.`);
    return text;
  }

  /** The model writes `\n`, and the file keeps its own line endings. */
  async replace(path: string, oldText: string, newText: string): Promise<void> {
    if (!this.editable.includes(path)) {
      throw refuse('OUT_OF_SCOPE', `You may edit only ${this.editable.join(', ')}, and may not create files.`);
    }
    const text = await this.read(path);
    if (text.includes('\uFFFD')) throw refuse('NOT_UTF8', `${path} is not UTF-8, and cannot be changed.`);
    const [plain, wanted] = [text.replaceAll('\r\n', '\n'), asTyped(oldText)];
    const at = plain.indexOf(wanted);
    if (at < 0) throw refuse('NO_MATCH', `${path} does not hold old_text. Read it again, and copy the text exactly.`);
    if (plain.includes(wanted, at + 1))
      throw refuse('AMBIGUOUS', `old_text is in ${path} more than once. Give more of what surrounds it.`);
    const start = advanced(text, 0, at);
    const replacement = asTyped(newText.toWellFormed()).replaceAll('\n', /\r?\n/.exec(text)?.[0] ?? '\n');
    this.changed.set(path, text.slice(0, start) + replacement + text.slice(advanced(text, start, wanted.length)));
  }

  async create(path: string, content: string): Promise<void> {
    if (!this.editable.includes(path)) throw refuse('OUT_OF_SCOPE', `You may write only ${this.editable.join(', ')}.`);
    if ((await this.tree.read(path)) !== undefined) throw refuse('EXISTS', `${path} is there already. Use edit_file.`);
    this.changed.set(path, content.toWellFormed());
  }

  reset(): void {
    this.changed.clear();
  }

  async patch(): Promise<Patch> {
    const changes = [...this.changed].map(async ([path, content]) => {
      const before = await this.tree.read(path);
      if (before === undefined) return [{ path, beforeHash: null, content }];
      return before === content ? [] : [changeTo(path, before, content)];
    });
    return (await Promise.all(changes)).flat();
  }

  private isWithheld(path: string): boolean {
    return SECRET_FILE.test(path) && !this.editable.includes(path);
  }
}

/** A byte-order mark is the file's, and no part of an edit. */
function asTyped(text: string): string {
  return text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

/** The offset so many characters on, where a line ending is one character. */
function advanced(text: string, from: number, characters: number): number {
  let offset = from;
  for (let left = characters; left > 0; left--) offset += text.startsWith('\r\n', offset) ? 2 : 1;
  return offset;
}
