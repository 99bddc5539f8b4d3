import { createPatch } from 'diff';
import { objectionsIn, type Patch } from '#domain';
import type { Tree } from '#workspace';
import type { Refuted } from './assistant.js';

const MAX_ATTEMPTS_SHOWN = 3;
const MAX_OBJECTIONS_SHOWN = 20;
const MAX_DIFF_LENGTH = 8000;

/** What was tried on these files and why it was refuted, for a prompt. Empty on a first attempt. */
export async function earlierAttempts(
  refuted: readonly Refuted[],
  files: readonly string[],
  tree: Tree,
): Promise<string> {
  const accounts = refuted.slice(-MAX_ATTEMPTS_SHOWN).map(async ({ patch, evidence }) => {
    const diff = await diffOf(
      patch.filter(({ path }) => files.includes(path)),
      tree,
    );
    return JSON.stringify({ diff, objections: objectionsIn(evidence).slice(0, MAX_OBJECTIONS_SHOWN) }, null, 1);
  });
  if (accounts.length === 0) return '';
  return ['Earlier attempts were refuted and rolled back. Do not repeat them:', ...(await Promise.all(accounts))].join(
    '\n',
  );
}

export async function diffOf(patch: Patch, tree: Tree): Promise<string> {
  const diffs = patch.map(async ({ path, content }) => createPatch(path, (await tree.read(path)) ?? '', content));
  return (await Promise.all(diffs)).join('').slice(0, MAX_DIFF_LENGTH).toWellFormed();
}
