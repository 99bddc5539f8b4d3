import { setTimeout as sleep } from 'node:timers/promises';
import type { GitStore, Remote } from '#workspace';
import type { MergeOutcome, MergeRequest, Standing } from '../forge.js';
import { type Declined, mergeOnForge, movedFrom } from '../merge.js';
import { GiteaRefusal } from './api.js';
import type { Connection } from './connection.js';
import { ownPullRequests } from './own-pull-requests.js';
import { headOf } from './repositories.js';

/** Those that keep the verified head in the history come first. */
const METHODS = [
  ['merge', 'allow_merge_commits'],
  ['fast-forward-only', 'allow_fast_forward_only_merge'],
  ['squash', 'allow_squash_merge'],
  ['rebase-merge', 'allow_rebase_explicit'],
  ['rebase', 'allow_rebase'],
] as const;
/** After each push to either branch, Gitea takes a moment to look for conflicts. */
const PAUSES_MS = [100, 200, 400, 800, 1600, 3200];

interface Git {
  readonly mirror: GitStore;
  readonly remote: () => Promise<Remote>;
}

export function merge(connection: Connection, git: Git, request: MergeRequest): Promise<MergeOutcome> {
  const look = (): Promise<Standing | undefined> => ownPullRequests(connection).standing(request.number);
  return mergeOnForge(request, look, () => ask(connection, git, request));
}

async function ask(
  connection: Connection,
  { mirror, remote }: Git,
  request: MergeRequest,
): Promise<Declined | undefined> {
  const { api, path } = connection;
  const { number, head } = request;
  const [allowed, base] = await Promise.all([
    api.call<Partial<Record<string, boolean>>>('GET', path),
    headOf(connection, request.base),
  ]);
  if (!base) return { outcome: 'closed', reason: `The branch ${request.base} is gone.` };
  await mirror.ensure(remote, [base, head]);
  // Gitea would answer a conflict with "Please try again later".
  if (await mirror.conflicts(base, head)) return { outcome: 'conflict', reason: `It conflicts with ${request.base}.` };
  const isAhead = await mirror.isAncestor(base, head);
  const [method] =
    METHODS.find(([name, setting]) => allowed[setting] && (isAhead || name !== 'fast-forward-only')) ?? [];
  if (!method) return { outcome: 'protected', reason: 'The repository allows no method by which it can be merged.' };

  for (let tries = 0; ; tries++) {
    const declined = await api.call('POST', `${path}/pulls/${number}/merge`, { Do: method, head_commit_id: head }).then(
      () => undefined,
      (error: unknown) => explained(error, request),
    );
    const pauseMs = PAUSES_MS[tries];
    if (declined?.outcome !== 'later' || pauseMs === undefined) return declined;
    await sleep(pauseMs);
  }
}

function explained(error: unknown, { head }: MergeRequest): Declined {
  if (!(error instanceof GiteaRefusal) || ![403, 405, 409, 423].includes(error.status)) throw error;
  const { complaint } = error;
  const reason = `Gitea said: ${complaint}`;
  if (/head out of date/i.test(complaint)) return movedFrom(head);
  if (/try again later|push out of date/i.test(complaint)) return { outcome: 'later', reason };
  return { outcome: error.status === 409 && !/PushRejected/.test(complaint) ? 'conflict' : 'protected', reason };
}
