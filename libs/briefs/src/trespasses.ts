import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isLockfile, lockedPackages } from '#dependencies';
import type { Allowance, Brief, FileChange, Patch, Problem } from '#domain';
import { applyPatch, type Tree } from '#workspace';
import { fieldOf, isAllowed, protectionsIn } from './protections.js';

const DEPENDENCY_FIELDS = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];
/** These list what other packages need beside what the project does, and do not always say which is which. */
const FLAT_LIST = /(\.txt|go\.mod)$/;

/** Where a patch goes beyond its brief. What needs a person's word is told anew, whatever the brief lists. */
export async function trespassesOf(patch: Patch, brief: Brief, tree: Tree): Promise<Problem[]> {
  const needsOf = await protectionsIn(tree, brief);
  const problems: Problem[] = [];
  for (const change of patch) {
    const { path } = change;
    const needs = await needsOf(path);
    if (needs[0] && !isAllowed(needs, brief)) problems.push(unallowed(path, `changes ${path}`, needs[0]));
    else if (path !== brief.testFile && !brief.files.includes(path)) {
      problems.push({ file: path, reason: `It changes ${path}, which the brief does not list.` });
    } else problems.push(...(await inManifest(change, patch, brief, tree)));
  }
  return problems;
}

async function inManifest({ path, content }: FileChange, patch: Patch, brief: Brief, tree: Tree): Promise<Problem[]> {
  const isNodeManifest = posix.basename(path) === 'package.json';
  if (!isNodeManifest && (!isLockfile(path) || FLAT_LIST.test(path))) return [];
  const before = await tree.read(path);
  const problems: Problem[] = [];
  const scriptsDiffer = isNodeManifest && !isDeepStrictEqual(fieldOf(before, 'scripts'), fieldOf(content, 'scripts'));
  if (scriptsDiffer && !brief.allowances.includes('install-scripts')) {
    problems.push(unallowed(path, `changes the scripts of ${path}`, 'install-scripts'));
  }
  if (brief.allowances.includes('new-dependencies')) return problems;

  const [old, now] = isNodeManifest
    ? [declaredIn(before), declaredIn(content)]
    : [await directIn(tree, path), await directIn(await applyPatch(tree, patch), path)];
  const [added] = now.difference(old);
  return added === undefined
    ? problems
    : [...problems, unallowed(path, `adds ${added} to ${path}`, 'new-dependencies')];
}

function declaredIn(manifest: string | undefined): Set<string> {
  return new Set(DEPENDENCY_FIELDS.flatMap((field) => Object.keys(fieldOf(manifest, field))));
}

async function directIn(tree: Tree, lockfile: string): Promise<Set<string>> {
  const packages = (await tree.read(lockfile)) === undefined ? [] : await lockedPackages(tree, lockfile);
  return new Set(packages?.filter(({ direct }) => direct).map(({ name }) => name));
}

function unallowed(file: string, deed: string, needs: Allowance): Problem {
  return { file, reason: `It ${deed}, which needs a person to widen the brief to ${needs}.` };
}
