import type { MergeOutcome, MergeRequest } from '../forge.js';
import { type Declined, mergeOnForge, movedFrom } from '../merge.js';
import { type Failure, hasStatus, isPermanent } from './failures.js';
import { ownPullRequests } from './own-pull-requests.js';
import type { Api, Permissions, Session } from './session.js';

const PERMISSIONS: Permissions = { contents: 'write', metadata: 'read', pull_requests: 'read' };
/** A merge commit comes first, as it keeps the verified head in the history. */
const METHODS = [
  ['merge', 'allow_merge_commit'],
  ['squash', 'allow_squash_merge'],
  ['rebase', 'allow_rebase_merge'],
] as const;
/** A branch's rules can forbid a method that the repository allows. */
const WRONG_METHOD = /(merge commits|merges) are not allowed|must not contain merge commits|merge method/i;

export function merge(session: Session, request: MergeRequest): Promise<MergeOutcome> {
  return mergeOnForge(
    request,
    () => ownPullRequests(session).standing(request.number),
    async () => {
      const declined = await session.on((api) => ask(api, request), PERMISSIONS);
      if (!declined || !/`workflows` permission/.test(declined.reason)) return declined;
      return session.on((api) => ask(api, request), { ...PERMISSIONS, workflows: 'write' });
    },
  );
}

async function ask(api: Api, request: MergeRequest): Promise<Declined | undefined> {
  const { octokit, repository } = api;
  const { data: allowed } = await octokit.rest.repos.get(repository);
  let declined: Declined = { outcome: 'protected', reason: 'The repository allows no method of merging.' };
  for (const [method] of METHODS.filter(([, setting]) => allowed[setting] !== false)) {
    try {
      await octokit.rest.pulls.merge({
        ...repository,
        pull_number: request.number,
        sha: request.head,
        merge_method: method,
      });
      return undefined;
    } catch (error) {
      declined = await explained(error, api, request);
      if (!WRONG_METHOD.test(declined.reason)) break;
    }
  }
  return declined;
}

async function explained(error: unknown, { octokit, repository }: Api, request: MergeRequest): Promise<Declined> {
  if (!hasStatus(error, 405, 409) && !isPermanent(error)) throw error;
  const { message = '' } = ((error as Failure).response?.data ?? {}) as Partial<Failure>;
  const reason = `GitHub said: ${message.replaceAll(/\s+/g, ' ').trim()}`;
  if (/head branch was modified/i.test(message)) return movedFrom(request.head);
  if (hasStatus(error, 409) || /base branch was modified|already in progress/i.test(message)) {
    return { outcome: 'later', reason };
  }
  if (!/not mergeable|merge conflict/i.test(message)) return { outcome: 'protected', reason };
  // It says the same of a conflict, and of a pull request that it has not yet tried to merge.
  const { data } = await octokit.rest.pulls.get({ ...repository, pull_number: request.number });
  return data.mergeable === false
    ? { outcome: 'conflict', reason: `It conflicts with ${request.base}.` }
    : { outcome: 'later', reason };
}
