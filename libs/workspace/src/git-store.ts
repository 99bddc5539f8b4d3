import { existsSync } from 'node:fs';
import { appendFile, readdir, readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join, resolve } from 'node:path';
import { type Patch, Refusal } from '#domain';
import { createBare, type Scratch, setRef, withScratch } from './bare-repository.js';
import { blame, commitsSince, type History } from './blame.js';
import { type Change, changeIn } from './change.js';
import { writePatchedTree } from './commit.js';
import { entriesOf, gitTree } from './git-tree.js';
import { git, GitFailure, gitSucceeds } from './git.js';
import {
  type Arrival,
  arrivalOf,
  type ChangedEntry,
  conflicts,
  entriesOfMerge,
  isAncestor,
  mergeBases,
} from './history.js';
import { deleteBranch, findLanded, land, type Landed, type Landing, landMerge, type Merging } from './land.js';
import { type Difference, differenceOf, mergeOnto } from './merged-head.js';
import { gitWith, type Remote } from './remote.js';
import { type Revert, revertOf } from './revert.js';
import { applyPatch, type Tree } from './tree.js';
import { serveUploadPack } from './upload-pack.js';

/** A ref here, named after its commit, is written last: it says that all of the commit is present. */
const HELD = 'refs/held';

interface FetchOptions {
  /** Leaves out the commits' history. */
  readonly shallow?: boolean;
  readonly signal?: AbortSignal;
}

/** A bare repository of Suture's. Any number of processes may share it, and any may be killed at any moment. */
export class GitStore {
  private readonly gitDir: string;
  private fetches: Promise<unknown> = Promise.resolve();

  constructor(dir: string) {
    this.gitDir = resolve(dir);
  }

  /** Asks for the remote only if a commit is missing. */
  async ensure(remote: () => Promise<Remote>, commits: readonly string[], options: FetchOptions = {}): Promise<void> {
    if (this.notHeld(commits).length === 0) return;
    // One at a time, so that fetches which share a history download it once.
    const fetched = this.fetches.then(() => this.fetch(remote, this.notHeld(commits), options));
    this.fetches = fetched.catch(() => {});
    return fetched;
  }

  tree(commit: string): Tree {
    return gitTree({ gitDir: this.gitDir }, commitId(commit));
  }

  change(base: string, head: string): Promise<Change> {
    return changeIn({ gitDir: this.gitDir }, this.tree(base), ['diff-tree', '-r', base, commitId(head)]);
  }

  /** By path, as git writes them: `100755`. */
  async modes(commit: string): Promise<Map<string, string>> {
    const entries = await entriesOf({ gitDir: this.gitDir }, commitId(commit));
    return new Map([...entries].map(([path, { mode }]) => [path, mode]));
  }

  revert(commit: string, head: string): Promise<Revert> {
    return this.withSnapshot((scratch) => revertOf(scratch, commitId(commit), commitId(head)));
  }

  /** Both commits must have been fetched, as for `conflicts`. */
  isAncestor(ancestor: string, descendant: string): Promise<boolean> {
    return this.withSnapshot((scratch) => isAncestor(scratch, commitId(ancestor), commitId(descendant)));
  }

  conflicts(base: string, head: string): Promise<boolean> {
    return this.withSnapshot((scratch) => conflicts(scratch, commitId(base), commitId(head)));
  }

  entriesOfMerge(base: string, head: string): Promise<ChangedEntry[]> {
    return this.withSnapshot((scratch) => entriesOfMerge(scratch, commitId(base), commitId(head)));
  }

  /** The id of the tree that merging the head onto the target gives. Undefined where they conflict. */
  mergeOnto({ base, target, head }: Parameters<typeof mergeOnto>[1]): Promise<string | undefined> {
    const commits = { base: commitId(base), target: commitId(target), head: commitId(head) };
    return withScratch(this.gitDir, {}, (scratch) => mergeOnto(scratch, commits));
  }

  /** Between two commits or trees. Throws `TooLarge` past its limits. */
  difference(from: string, to: string): Promise<Difference> {
    return differenceOf({ gitDir: this.gitDir }, commitId(from), commitId(to));
  }

  /** The commit must have been fetched with its history. */
  history(head: string): History {
    return {
      head,
      blame: (file, lines) => this.withSnapshot((scratch) => blame(scratch, commitId(head), file, lines)),
      since: (commit) => this.withSnapshot((scratch) => commitsSince(scratch, commitId(commit), commitId(head))),
      tree: (commit) => this.tree(commit),
    };
  }

  mergeBases(one: string, other: string): Promise<string[]> {
    return this.withSnapshot((scratch) => mergeBases(scratch, commitId(one), commitId(other)));
  }

  /** Undefined if `head` is not in the history of `base`. */
  async arrival(head: string, base: string): Promise<Arrival | undefined> {
    if (!(await this.isAncestor(head, base))) return undefined;
    return this.withSnapshot((scratch) => arrivalOf(scratch, head, base));
  }

  async landMerge(merging: Merging): Promise<Landed | undefined> {
    await this.ensure(() => Promise.resolve(merging.remote), [merging.baseCommit, merging.head]);
    return this.withSnapshot((scratch) => landMerge(scratch, merging));
  }

  /** A unified diff that `git apply` accepts. */
  diff(commit: string, patch: Patch): Promise<string> {
    return withScratch(this.gitDir, {}, async (scratch) => {
      const tree = await writePatchedTree(scratch, commitId(commit), patch);
      // Git's default gives up on a large change among lines that repeat, and shows a lockfile's kept entries as replaced.
      const diff = await git(scratch, ['diff-tree', '--patch', '--binary', '--patience', commit, tree]);
      return diff && `${diff}\n`;
    });
  }

  /** Pushes one commit if the branch is as expected. If an earlier try took effect, returns that commit instead. */
  async land(landing: Landing): Promise<Landed> {
    await this.ensure(() => Promise.resolve(landing.remote), [landing.baseCommit]);
    await applyPatch(this.tree(landing.baseCommit), landing.patch);
    return this.withSnapshot((scratch) => land(scratch, landing));
  }

  async findLanded(landing: Landing): Promise<string | undefined> {
    await this.ensure(() => Promise.resolve(landing.remote), [landing.baseCommit]);
    return this.withSnapshot((scratch) => findLanded(scratch, landing));
  }

  /** Deletes the branch only from that commit, and says whether it is gone. */
  async deleteBranch(remote: Remote, branch: string, expectedHead: string): Promise<boolean> {
    await createBare(this.gitDir);
    return withScratch(this.gitDir, {}, (scratch) => deleteBranch(scratch, { remote, branch }, commitId(expectedHead)));
  }

  /** Read-only smart HTTP. `rest` is the path below the repository's URL; the request's body must be unread. */
  async serve(request: IncomingMessage, response: ServerResponse, rest: string): Promise<void> {
    await createBare(this.gitDir);
    await serveUploadPack(this.gitDir, request, response, rest);
  }

  private notHeld(commits: readonly string[]): string[] {
    return [...new Set(commits)].filter((commit) => !existsSync(join(this.gitDir, HELD, commitId(commit))));
  }

  private async fetch(remote: () => Promise<Remote>, commits: string[], options: FetchOptions): Promise<void> {
    if (commits.length === 0) return;
    await createBare(this.gitDir);
    await this.withSnapshot(async (scratch) => {
      if (await isComplete(scratch, commits)) return;
      await fetchCommits(scratch, await remote(), commits, options);
      const known = new Set(await shallowCommitsOf(this.gitDir));
      const added = (await shallowCommitsOf(scratch.gitDir)).filter((line) => !known.has(line));
      // Only ever appended to, so that processes need no lock to share it.
      if (added.length > 0) await appendFile(join(this.gitDir, 'shallow'), added.join(''), { flush: true });
    });
    await Promise.all(commits.map((commit) => setRef(this.gitDir, `${HELD}/${commit}`, commit)));
  }

  private async withSnapshot<Result>(work: (scratch: Scratch) => Promise<Result>): Promise<Result> {
    // Read in the opposite order to writing, so that no ref is seen without the place where its history stops.
    const held = existsSync(join(this.gitDir, HELD)) ? await readdir(join(this.gitDir, HELD)) : [];
    const shallow = await shallowCommitsOf(this.gitDir);
    const refs = held.map((commit) => `${commit} ${HELD}/${commit}\n`);
    return withScratch(this.gitDir, { 'packed-refs': refs.join(''), shallow: shallow.join('') }, work);
  }
}

function commitId(commit: string): string {
  if (/^[0-9a-f]{40}$/.test(commit)) return commit;
  throw new Refusal('BAD_COMMIT', `${JSON.stringify(commit)} is not a full SHA-1 commit id.`);
}

/** The lines of the file, each with its newline. */
async function shallowCommitsOf(gitDir: string): Promise<string[]> {
  const file = join(gitDir, 'shallow');
  return existsSync(file) ? ((await readFile(file, 'utf8')).match(/.+\n/g) ?? []) : [];
}

function isComplete(scratch: Scratch, commits: readonly string[]): Promise<boolean> {
  return gitSucceeds(scratch, ['rev-list', '--quiet', '--objects', ...commits, '--not', '--all']);
}

async function fetchCommits(
  scratch: Scratch,
  remote: Remote,
  commits: readonly string[],
  { shallow, signal }: FetchOptions,
): Promise<void> {
  const depth = shallow ? '--depth=1' : '--update-shallow';
  const args = ['fetch', '--quiet', '--no-tags', '--no-auto-gc', '--no-recurse-submodules', depth];
  await gitWith(remote, scratch, [...args, '--', remote.url, ...commits], { signal }).catch((error: unknown) => {
    if (!(error instanceof GitFailure && error.complaint.includes('not our ref'))) throw error;
    throw new Refusal('UNKNOWN_COMMIT', `The repository does not have a commit that is needed. ${error.message}`);
  });
}
