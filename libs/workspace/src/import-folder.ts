import { realpath } from 'node:fs/promises';
import { devNull } from 'node:os';
import { relative } from 'node:path';
import { createBare, setRef, withScratch } from './bare-repository.js';
import { writeCommit } from './commit.js';
import { git } from './git.js';

const MAIN = 'refs/heads/main';
const AUTHOR = { name: 'Suture', email: 'suture@localhost' };

/** Outranks the folder's own `.gitattributes`, so that files are stored as they are. */
const NO_CONVERSION = '* -text -filter -ident -working-tree-encoding\n';

/** Commits a plain folder's files onto `main` of a bare repository, unless they are there already. */
export async function importFolder(dir: string, bareDir: string): Promise<void> {
  await createBare(bareDir);
  const [folder, gitDir] = await Promise.all([realpath(dir), realpath(bareDir)]);
  const head = await git({ gitDir }, ['for-each-ref', '--format=%(objectname) %(tree)', MAIN]);
  const [parent, parentTree] = head.split(' ');
  const files = {
    'info/attributes': NO_CONVERSION,
    // The bare repository may itself lie in the folder.
    'info/exclude': `node_modules\n/${relative(folder, gitDir).replace(/[\\*?[]/g, '\\$&')}/\n`,
  };
  await withScratch(gitDir, files, async (scratch) => {
    await git({ cwd: folder }, ['add', '--all'], {
      env: { GIT_DIR: scratch.gitDir, GIT_WORK_TREE: folder },
      config: { 'core.excludesFile': devNull },
    });
    const tree = await git(scratch, ['write-tree']);
    if (tree === parentTree) return;
    const commit = await writeCommit(scratch, {
      tree,
      parents: parent ? [parent] : [],
      message: 'Import the folder',
      author: AUTHOR,
    });
    await setRef(gitDir, MAIN, commit);
  });
}
