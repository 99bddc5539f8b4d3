import { posix } from 'node:path';
import { type Brief, refuse } from '#domain';
import type { Tree } from '#workspace';
import { isAllowed, isTest, protectionsIn } from './protections.js';

const UNSAFE = /[\p{Cc}\\*?]|^\/|(^|\/)(\.\.|\.git)(\/|$)/iu;
const MAX_PATH_LENGTH = 500;

type Terms = Pick<Brief, 'method' | 'allowances'>;

/** Sorts the paths into those that a fix may touch and those that wait for a person. A file that is not there is refused. */
export async function grounded(
  given: readonly string[],
  tree: Tree,
  terms: Terms,
  { mayBeNew = false } = {},
): Promise<Pick<Brief, 'files' | 'withheld'>> {
  const [known, needsOf] = await Promise.all([tree.paths(), protectionsIn(tree, terms)]);
  const existing = new Set(known);
  const files: string[] = [];
  const withheld: Brief['withheld'][number][] = [];
  for (const path of new Set(given.map((it) => (existing.has(it) ? it : plain(it))))) {
    if (!existing.has(path) && !(mayBeNew && isFree(path, known) && hasFolderOf(path, known))) {
      const what = mayBeNew ? 'neither that file nor a folder for it' : 'no such file';
      throw refuse('NOT_GROUNDED', `The brief cannot name ${JSON.stringify(path)}: the repository has ${what}.`);
    }
    const needs = await needsOf(path);
    if (needs[0] === undefined || isAllowed(needs, terms)) files.push(path);
    else withheld.push({ path, needs: needs[0] });
  }
  return { files, withheld };
}

/** A regression test is a new file that is named as a test is. */
export async function groundedTestFile(given: string, tree: Tree): Promise<string> {
  const path = plain(given);
  const needs = await (await protectionsIn(tree, { method: 'agent' }))(path);
  if (isFree(path, await tree.paths()) && isTest(path) && needs.length === 0) return path;
  throw refuse('NOT_GROUNDED', `The regression test cannot be ${JSON.stringify(path)}, which is not a new test file.`);
}

function plain(given: string): string {
  if (given.length > MAX_PATH_LENGTH || UNSAFE.test(given) || given.trim() === '') {
    const shown = JSON.stringify(given.slice(0, MAX_PATH_LENGTH));
    throw refuse('NOT_GROUNDED', `${shown} is not the path of one file, from the repository's root.`);
  }
  return posix.normalize(given.trim());
}

/** Whether a file could be made there, also where letter case does not count. */
function isFree(path: string, paths: readonly string[]): boolean {
  const wanted = `${path.toLowerCase()}/`;
  const clashes = (other: string): boolean => other.startsWith(wanted) || wanted.startsWith(other);
  return !/(^\.|\/)$/.test(path) && !paths.some((other) => clashes(`${other.toLowerCase()}/`));
}

function hasFolderOf(path: string, paths: readonly string[]): boolean {
  const folder = posix.dirname(path);
  return folder === '.' || paths.some((other) => other.startsWith(`${folder}/`));
}
