import { posix } from 'node:path';
import { isLockfile } from '#dependencies';
import type { Draft } from './draft.js';
import { numbered } from './file-tools.js';

const MAX_LISTED = 1500;
const MAX_SEARCHED = 300;
const MAX_SHOWN = 8;
const MAX_LINES_SHOWN = 250;
const MAX_CHARACTERS_SHOWN = 8000;
const MAX_SEARCHED_LENGTH = 200_000;
const MANIFEST = /^(package\.json|pyproject\.toml|Makefile)$/;

/** For a call that has no tools: the repository's paths, and the files that have most in common with an account. */
export async function likelyFiles(account: string, draft: Draft): Promise<string> {
  const words = wordsOf(account);
  const shared = (text: string): number => wordsOf(text).intersection(words).size;
  const byPath = (await draft.paths())
    .map((path) => {
      const named = Number(account.includes(path)) + Number(account.includes(posix.basename(path)));
      // A manifest says how tests are run.
      return { path, score: 50 * (named + Number(MANIFEST.test(path))) + 5 * shared(path) };
    })
    .sort((a, b) => b.score - a.score);

  const read: { path: string; score: number; text: string }[] = [];
  for (const { path, score } of byPath.filter((it) => !isLockfile(it.path)).slice(0, MAX_SEARCHED)) {
    const text = await draft.read(path).catch(() => '');
    if (text && text.length <= MAX_SEARCHED_LENGTH && !text.includes('\0'))
      read.push({ path, text, score: score + shared(text) });
  }
  const shown = read.sort((a, b) => b.score - a.score).slice(0, MAX_SHOWN);
  const listed = byPath.slice(0, MAX_LISTED).map(({ path }) => path);
  return [
    `${listed.length} of the repository's ${byPath.length} files: ${JSON.stringify(listed.sort())}`,
    ...shown.map(({ path, text }) => {
      const excerpt = numbered(text, 1, MAX_LINES_SHOWN).slice(0, MAX_CHARACTERS_SHOWN).toWellFormed();
      return `The start of ${JSON.stringify(path)}:\n${excerpt}`;
    }),
  ].join('\n\n');
}

function wordsOf(text: string): Set<string> {
  return new Set(text.match(/\p{Lu}?\p{Ll}{3,}/gu)?.map((word) => word.toLowerCase()));
}
