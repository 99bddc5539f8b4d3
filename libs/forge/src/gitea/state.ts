import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '#domain';
import { create, type PullRequestState, PullRequestStateSchema } from '#events';
import { ignoring } from './api.js';
import type { Connection, Pull } from './connection.js';

/** Gitea copies a fork's new commits into the repository some time after the push. */
const FORK_PAUSES_MS = [50, 100, 200, 400, 800, 1600, 3200, 6400];

interface Commit {
  readonly sha: string;
  readonly parents: readonly { readonly sha: string }[] | null;
}

export async function stateOf(connection: Connection, number: number): Promise<PullRequestState> {
  for (const pauseMs of FORK_PAUSES_MS) {
    const pull = await connection.api.call<Pull>('GET', `${connection.path}/pulls/${number}`);
    const { head, base } = pull;
    const open = pull.state === 'open';
    // `merge_base` lags behind pushes, but a closed pull request's branches may be gone.
    const mergeBaseCommit = open ? await mergeBaseOf(connection, base.sha, head.sha) : pull.merge_base;
    if (mergeBaseCommit !== undefined) {
      return create(PullRequestStateSchema, {
        number,
        open,
        fromFork: head.repo_id !== base.repo_id || head.label === '',
        headBranch: head.label,
        headCommit: head.sha,
        baseBranch: base.label,
        baseBranchCommit: base.sha,
        mergeBaseCommit,
      });
    }
    await sleep(pauseMs);
  }
  throw new Error(`Gitea does not yet have the commits of pull request ${number} in ${connection.location}.`);
}

/** The latest commit of the base that the head builds on. Undefined while the repository lacks either. */
async function mergeBaseOf({ api, path }: Connection, base: string, head: string): Promise<string | undefined> {
  const commitsOf = (sha: string, not: string): Promise<Commit[]> =>
    api.list(`${path}/commits`, { sha, not, stat: 'false', verification: 'false', files: 'false' });
  const own = base && head ? await commitsOf(head, base).catch(ignoring(404)) : undefined;
  if (!own) return undefined;
  if (own.length === 0) return head;

  const parents = new Set(own.flatMap((commit) => commit.parents ?? []).map(({ sha }) => sha));
  const [first, ...others] = parents.difference(new Set(own.map(({ sha }) => sha)));
  if (!first)
    throw new Refusal('NO_MERGE_BASE', 'The branch shares no history with its base. Rebase it onto the base.');
  // There are several once the base has been merged into the branch.
  let latest = first;
  for (const other of others) if ((await commitsOf(latest, other)).length === 0) latest = other;
  return latest;
}
