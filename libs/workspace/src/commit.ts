import { type Patch, Refusal } from '#domain';
import type { Scratch } from './bare-repository.js';
import { entriesOf, isRegularFile } from './git-tree.js';
import { git, GitFailure } from './git.js';

export interface Author {
  readonly name: string;
  readonly email: string;
}

/** Gives the armoured, detached signature of a commit's text. */
export type Sign = (payload: string) => Promise<string>;

const NEW_FILE_MODE = '100644';

/** Has git refuse every spelling of `.git` that some file system would honour. */
const STRICT_PATHS = { 'core.protectNTFS': 'true', 'core.protectHFS': 'true' };

/** The id of the commit's tree with the patch's files in it, byte for byte. */
export async function writePatchedTree(scratch: Scratch, commit: string, patch: Patch): Promise<string> {
  const [entries] = await Promise.all([entriesOf(scratch, commit), git(scratch, ['read-tree', commit])]);
  const changes: string[] = [];
  for (const { path, content } of patch) {
    const entry = entries.get(path);
    if (path.includes('\0') || (entry && !isRegularFile(entry))) {
      throw new Refusal('UNSAFE_PATH', `A fix may change only regular files, and ${JSON.stringify(path)} is not one.`);
    }
    const blob = await git(scratch, ['hash-object', '-w', '--no-filters', '--stdin'], { input: content });
    changes.push('--cacheinfo', `${entry?.mode ?? NEW_FILE_MODE},${blob},${path}`);
  }
  await git(scratch, ['update-index', '--add', ...changes], { config: STRICT_PATHS }).catch((error: unknown) => {
    if (!(error instanceof GitFailure && error.complaint.includes('cannot add'))) throw error;
    throw new Refusal('UNSAFE_PATH', `A fix may change only regular files inside the project: ${error.complaint}`);
  });
  return git(scratch, ['write-tree']);
}

export function writeCommit(
  scratch: Scratch,
  { tree, parents, message, author }: { tree: string; parents: readonly string[]; message: string; author: Author },
): Promise<string> {
  return git(scratch, ['commit-tree', ...parents.flatMap((parent) => ['-p', parent]), tree], {
    input: `${message.trimEnd()}\n`,
    config: { 'i18n.commitEncoding': 'UTF-8' },
    env: {
      GIT_AUTHOR_NAME: author.name,
      GIT_AUTHOR_EMAIL: author.email,
      GIT_COMMITTER_NAME: author.name,
      GIT_COMMITTER_EMAIL: author.email,
    },
  });
}

/** The id of the same commit with a signature. git itself could sign only by starting another program. */
export async function signCommit(scratch: Scratch, commit: string, sign: Sign): Promise<string> {
  const payload = `${await git(scratch, ['cat-file', 'commit', commit])}\n`;
  const signature = (await sign(payload)).trimEnd().replaceAll('\n', '\n ');
  const input = payload.replace('\n\n', () => `\ngpgsig ${signature}\n\n`);
  return git(scratch, ['hash-object', '-w', '-t', 'commit', '--stdin'], { input });
}
