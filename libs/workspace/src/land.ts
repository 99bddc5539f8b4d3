import { type Patch, Refusal } from '#domain';
import type { Scratch } from './bare-repository.js';
import { type Author, type Sign, signCommit, writeCommit, writePatchedTree } from './commit.js';
import { git, GitFailure, SAFE_CONFIG } from './git.js';
import { mergedTree } from './history.js';
import { branchHead, gitWith, type Remote } from './remote.js';

export interface Landing {
  readonly remote: Remote;
  readonly branch: string;
  readonly baseCommit: string;
  readonly patch: Patch;
  readonly message: string;
  /** Part of the message. An earlier try is known by it, as well as by its parent and tree. */
  readonly marker: string;
  readonly author: Author;
  readonly sign?: Sign;
  /** Where the branch must be for the push to happen. With `replacing`, the new commit takes the place of what is there. */
  readonly expect: 'base' | 'absent' | { readonly replacing: string };
}

type Place = Pick<Landing, 'remote' | 'branch'>;

export type Landed = { readonly commit: string } | { readonly moved: true };

/** How far below a branch's head an earlier try is looked for. */
const MAX_COMMITS_ON_TOP = 1000;

/** The git that receives a push to a path inherits no settings, so they go on its command line. */
const GUARDED_RECEIVER = `git ${Object.entries({ ...SAFE_CONFIG, 'receive.denyCurrentBranch': 'refuse' })
  .map(([key, value]) => `-c ${key}=${value}`)
  .join(' ')} receive-pack`;

const PASSING_TROUBLE = /\.lock': File exists|but expected|Internal Server Error|unpacker error|timed? ?out/i;

/** Undefined when there must be no such branch. */
export function expectedHeadOf({ expect, baseCommit }: Landing): string | undefined {
  if (expect === 'absent') return undefined;
  return expect === 'base' ? baseCommit : expect.replacing;
}

export async function land(scratch: Scratch, landing: Landing): Promise<Landed> {
  const { remote, branch, baseCommit, message, author, sign } = landing;
  await git(scratch, ['check-ref-format', `refs/heads/${branch}`]).catch((error: unknown) => {
    throw error instanceof GitFailure ? new Refusal('BAD_BRANCH', `git allows no branch named ${branch}.`) : error;
  });
  const tree = await writePatchedTree(scratch, baseCommit, landing.patch);
  const unsigned = await writeCommit(scratch, { tree, parents: [baseCommit], message, author });
  const commit = sign ? await signCommit(scratch, unsigned, sign) : unsigned;
  const expected = expectedHeadOf(landing);
  try {
    await push(scratch, landing, commit, expected);
    return { commit };
  } catch (error) {
    if (!(error instanceof GitFailure || error instanceof Refusal)) throw error;
    // The branch says what happened: even a push that reported failure may have taken effect.
    const head = await branchHead(remote, branch);
    if (head === expected) throw explained(error, branch);
    const earlier = head && (await findCommit(scratch, landing, head, tree));
    return earlier ? { commit: earlier } : { moved: true };
  }
}

export interface Merging extends Pick<Landing, 'remote' | 'branch' | 'baseCommit' | 'message' | 'author'> {
  readonly head: string;
}

/** Pushes a merge commit, if the branch is still at `baseCommit`. Undefined where the two conflict. */
export async function landMerge(scratch: Scratch, merging: Merging): Promise<Landed | undefined> {
  const { remote, branch, baseCommit, head } = merging;
  const tree = await mergedTree(scratch, baseCommit, head);
  if (!tree) return undefined;
  const commit = await writeCommit(scratch, { ...merging, tree, parents: [baseCommit, head] });
  try {
    await push(scratch, merging, commit, baseCommit);
    return { commit };
  } catch (error) {
    if (!(error instanceof GitFailure || error instanceof Refusal)) throw error;
    const now = await branchHead(remote, branch);
    if (now === baseCommit) throw explained(error, branch);
    return now === commit ? { commit } : { moved: true };
  }
}

/** The commit of an earlier try, if one took effect. Pushes nothing. */
export async function findLanded(scratch: Scratch, landing: Landing): Promise<string | undefined> {
  const head = await branchHead(landing.remote, landing.branch);
  return head && findCommit(scratch, landing, head, await writePatchedTree(scratch, landing.baseCommit, landing.patch));
}

/** Whether the branch is gone. It stays if it is anywhere but at `expected`. */
export async function deleteBranch(scratch: Scratch, place: Place, expected: string): Promise<boolean> {
  try {
    await push(scratch, place, '', expected);
    return true;
  } catch (error) {
    if (!(error instanceof GitFailure || error instanceof Refusal)) throw error;
    const head = await branchHead(place.remote, place.branch);
    if (head === expected) throw explained(error, place.branch);
    return head === undefined;
  }
}

async function push(scratch: Scratch, { remote, branch }: Place, commit: string, expected = ''): Promise<void> {
  const ref = `refs/heads/${branch}`;
  await gitWith(remote, scratch, [
    'push',
    '--porcelain',
    '--no-signed',
    '--no-follow-tags',
    '--recurse-submodules=no',
    // A compare-and-swap: no commit but the expected one is ever overwritten.
    `--force-with-lease=${ref}:${expected}`,
    ...(isPath(remote.url) ? [`--receive-pack=${GUARDED_RECEIVER}`] : []),
    '--',
    remote.url,
    `${commit}:${ref}`,
  ]);
}

/** As git has it: anything else has a colon before its first slash. */
function isPath(url: string): boolean {
  return url.startsWith('file://') || !/^[^/]*:/.test(url);
}

async function findCommit(
  scratch: Scratch,
  { remote, baseCommit, marker }: Landing,
  head: string,
  tree: string,
): Promise<string | undefined> {
  const depth = `--depth=${MAX_COMMITS_ON_TOP + 2}`;
  await gitWith(remote, scratch, ['fetch', '--quiet', '--no-tags', depth, '--', remote.url, head]);
  const history = await git(scratch, [
    'rev-list',
    '--no-commit-header',
    '--format=%H %T %P',
    '--fixed-strings',
    `--grep=${marker}`,
    head,
    `^${baseCommit}`,
  ]);
  return new RegExp(`^(\\w+) ${tree} ${baseCommit}$`, 'm').exec(history)?.[1];
}

function explained(error: GitFailure | Refusal, branch: string): Error {
  if (error instanceof Refusal) return error;
  const reason = /\[remote rejected\] \((.*)\)/.exec(error.output)?.[1];
  if (reason === undefined) return error;
  const message = `The repository rejected the push to ${branch} (${reason}). ${error.complaint}`;
  return PASSING_TROUBLE.test(message) ? new Error(message) : new Refusal('PUSH_REJECTED', message);
}
