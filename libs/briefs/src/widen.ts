import { editableFiles, isLockfile } from '#dependencies';
import { type Allowance, type Brief, MAX_BRIEF_FILES, refuse } from '#domain';
import type { Tree } from '#workspace';
import { grounded } from './grounding.js';

/** The brief with more allowed, and with more files: those given, and those that were withheld until now. */
export async function widened(
  brief: Brief,
  more: { readonly allowances: readonly Allowance[]; readonly paths: readonly string[] },
  tree: Tree,
): Promise<Brief> {
  const terms = { ...brief, allowances: [...new Set([...brief.allowances, ...more.allowances])] };
  const added = await grounded(more.paths, tree, terms, { mayBeNew: true });
  const [barred] = added.withheld;
  if (barred) throw refuse('NOT_ALLOWED', `A fix may touch ${barred.path} only if you also allow ${barred.needs}.`);

  const released = brief.withheld.filter(({ needs }) => terms.allowances.includes(needs)).map(({ path }) => path);
  const joined = [...new Set([...released, ...added.files])].filter((path) => !brief.files.includes(path));
  if (joined.length === 0 && terms.allowances.length === brief.allowances.length) {
    throw refuse('NOTHING_TO_WIDEN', 'The brief allows all of that already. Name a path, or what to allow.');
  }
  if (joined.length > MAX_BRIEF_FILES) throw refuse('INVALID_INPUT', `Add at most ${MAX_BRIEF_FILES} files at once.`);
  const files = new Set([...brief.files, ...joined]);
  const lockfiles = terms.allowances.includes('new-dependencies') ? await lockfilesOf(files, tree) : [];
  return {
    ...terms,
    files: [...files.union(new Set(lockfiles))],
    withheld: brief.withheld.filter(({ path }) => !files.has(path) && !lockfiles.includes(path)),
  };
}

/** A manifest that gains a dependency needs its lockfile to follow. */
async function lockfilesOf(files: ReadonlySet<string>, tree: Tree): Promise<string[]> {
  const found: string[] = [];
  for (const lockfile of (await tree.paths()).filter(isLockfile)) {
    // One that cannot be read cannot be regenerated either.
    const covered = await editableFiles(tree, lockfile).catch(() => []);
    if (covered.some((file) => files.has(file))) found.push(lockfile);
  }
  return found;
}
