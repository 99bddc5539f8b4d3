import { create, type PullRequestState, PullRequestStateSchema } from '#events';
import type { Activity, PullRequests } from '../forge.js';
import { writeCheck } from './checks.js';
import { readDelivery } from './deliveries.js';
import { nothingOn } from './failures.js';
import type { Listings } from './listings.js';
import { ownPullRequests } from './own-pull-requests.js';
import { poll } from './poll.js';
import { postReview, requestReview } from './reviews.js';
import { type Api, type Identity, PAGE_SIZE, type Session } from './session.js';

interface Post {
  readonly id: number | bigint;
  readonly user: { readonly login: string } | null;
  readonly body?: string;
}

export function githubPullRequests(session: Session, listings: Listings): PullRequests {
  const on = async <Result>(work: (api: Api, app: Identity) => Promise<Result>): Promise<Result> => {
    const app = await session.identity();
    return session.on((api) => work(api, app));
  };

  return {
    ...ownPullRequests(session),
    activitiesIn: (event, payload) => on((api, app) => placed(api, readDelivery(event, payload, app))),
    poll: (sinceMs) => on((api, app) => poll(api, app, listings, sinceMs)),
    get: (pullRequest) => on((api) => stateOf(api, pullRequest)),

    canWrite: (username) =>
      on(async ({ octokit, repository }) => {
        const answer = await octokit.rest.repos
          .getCollaboratorPermissionLevel({ ...repository, username })
          .catch(nothingOn(404));
        return ['admin', 'write'].includes(answer?.data.permission ?? 'none');
      }),

    findComment: (pullRequest, marker) =>
      on(({ octokit, repository }, app) => {
        const query = { ...repository, issue_number: pullRequest, per_page: PAGE_SIZE };
        return findOwn(octokit.paginate.iterator(octokit.rest.issues.listComments, query), app, marker);
      }),

    postComment: (pullRequest, body) =>
      on(async ({ octokit, repository }) => {
        const { data } = await octokit.rest.issues.createComment({ ...repository, issue_number: pullRequest, body });
        return String(data.id);
      }),

    editComment: (commentId, body) =>
      on(({ octokit, repository }) =>
        octokit.rest.issues
          .updateComment({ ...repository, comment_id: Number(commentId), body })
          .catch(nothingOn(404))
          .then(Boolean),
      ),

    writeCheck: (check, { isRetry }) => on((api, app) => writeCheck(api, app, check, isRetry)),

    findReview: (pullRequest, marker) =>
      on(({ octokit, repository }, app) => {
        const query = { ...repository, pull_number: pullRequest, per_page: PAGE_SIZE };
        return findOwn(octokit.paginate.iterator(octokit.rest.pulls.listReviews, query), app, marker);
      }),

    postReview: (pullRequest, review) => on((api) => postReview(api, pullRequest, review)),
    requestReview: (pullRequest, logins) => on((api) => requestReview(api, pullRequest, logins)),
  };
}

/** Finds the open pull requests for a re-run that names only a commit. */
async function placed({ octokit, repository }: Api, read: ReturnType<typeof readDelivery>): Promise<Activity[]> {
  const activities: Activity[] = [];
  for (const activity of read) {
    if ('pullRequest' in activity) {
      activities.push(activity);
      continue;
    }
    const { commit, ...rerun } = activity;
    const query = { ...repository, state: 'open', per_page: PAGE_SIZE } as const;
    for await (const { data } of octokit.paginate.iterator(octokit.rest.pulls.list, query)) {
      for (const { head, number } of data) if (head.sha === commit) activities.push({ ...rerun, pullRequest: number });
    }
  }
  return activities;
}

async function stateOf({ octokit, repository }: Api, number: number): Promise<PullRequestState> {
  const { data: pull } = await octokit.rest.pulls.get({ ...repository, pull_number: number });
  // `base.sha` stays behind when the base branch moves. It is all there is once that branch has been deleted.
  const branch = await octokit.rest.git.getRef({ ...repository, ref: `heads/${pull.base.ref}` }).catch(nothingOn(404));
  const range = { base: branch?.data.object.sha ?? pull.base.sha, head: pull.head.sha };
  const { data: comparison } = await octokit.rest.repos.compareCommits({ ...repository, ...range, per_page: 1 });
  return create(PullRequestStateSchema, {
    number,
    open: pull.state === 'open',
    // The repository is null once a fork has been deleted.
    fromFork: pull.head.repo?.id !== pull.base.repo.id,
    headBranch: pull.head.ref,
    headCommit: range.head,
    baseBranch: pull.base.ref,
    baseBranchCommit: range.base,
    mergeBaseCommit: comparison.merge_base_commit.sha,
  });
}

export async function findOwn(
  pages: AsyncIterable<{ data: readonly Post[] }>,
  app: Identity,
  marker: string,
): Promise<string | undefined> {
  for await (const { data } of pages) {
    const own = data.find(({ user, body }) => user?.login === app.login && body?.includes(marker));
    if (own) return String(own.id);
  }
  return undefined;
}
