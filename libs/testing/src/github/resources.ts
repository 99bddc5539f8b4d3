import { APP } from './app.js';
import type { Installation } from './installations.js';
import type { InlineComment, Post, Review, SimulatedPullRequest } from './pull-request.js';
import type { Check, SimulatedRepository } from './repository.js';

// The fields of GitHub's resources that the simulator has state for. `fill` adds the other required ones.

export const appJson = { id: APP.id, slug: APP.slug };

export function nodeIdOf(id: number): string {
  return `NODE_${id}`;
}

/** GitHub's times are in whole seconds. */
export function timeJson(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+/, '');
}

export function userJson(login: string): object {
  return { login, type: login.endsWith('[bot]') ? 'Bot' : 'User' };
}

export function installationJson({ id, owner, suspended }: Installation): object {
  const suspension = { suspended_at: suspended ? timeJson(0) : null, suspended_by: null };
  return { id, app_id: APP.id, app_slug: APP.slug, account: userJson(owner), ...suspension };
}

export function repositoryJson(
  repository: Pick<SimulatedRepository, 'id' | 'fullName' | 'url' | 'defaultBranch' | 'archived'>,
): object {
  const { id, fullName, url, defaultBranch, archived } = repository;
  const [owner = '', name] = fullName.split('/');
  return {
    id,
    node_id: nodeIdOf(id),
    name,
    full_name: fullName,
    owner: userJson(owner),
    private: true,
    html_url: url,
    clone_url: `${url}.git`,
    default_branch: defaultBranch,
    archived,
  };
}

function postJson({ id, author, body, pullRequestUrl }: Post, anchor: string): object {
  return { id, node_id: nodeIdOf(id), body, user: userJson(author), html_url: `${pullRequestUrl}#${anchor}${id}` };
}

function timesJson({ createdAtMs, updatedAtMs }: Pick<Post, 'createdAtMs' | 'updatedAtMs'>): object {
  return { created_at: timeJson(createdAtMs), updated_at: timeJson(updatedAtMs) };
}

export function commentJson(comment: Post): object {
  const app = comment.author === APP.login ? appJson : null;
  return { ...postJson(comment, 'issuecomment-'), ...timesJson(comment), performed_via_github_app: app };
}

export function inlineCommentJson(comment: InlineComment): object {
  const { path, line, startLine = null } = comment;
  return { ...postJson(comment, 'discussion_r'), ...timesJson(comment), path, line, start_line: startLine };
}

export function reviewJson(review: Review): object {
  const submission = { state: 'COMMENTED', commit_id: review.commit, submitted_at: timeJson(review.createdAtMs) };
  return { ...postJson(review, 'pullrequestreview-'), ...submission };
}

export function pullRequestJson(pullRequest: SimulatedPullRequest): object {
  const { repository, id, number, url, state, merged, title, body, draft, branch, base, fork, author } = pullRequest;
  const forked = {
    id: repository.id + 1_000_000,
    fullName: 'outsider/fork',
    url: `${repository.host.webUrl}/outsider/fork`,
    defaultBranch: 'main',
    archived: false,
  };
  return {
    id,
    node_id: nodeIdOf(id),
    number,
    html_url: url,
    state,
    merged,
    mergeable: pullRequest.mergeable,
    merge_commit_sha: pullRequest.mergeCommit,
    merged_by: merged ? userJson(pullRequest.mergedBy) : null,
    title,
    body,
    draft,
    labels: [...pullRequest.labels].map((name) => ({ name })),
    user: userJson(author),
    ...timesJson(pullRequest),
    requested_reviewers: pullRequest.requestedReviewers().map(userJson),
    head: { ref: branch, sha: pullRequest.head(), repo: repositoryJson(fork ? forked : repository) },
    base: { ref: base, sha: pullRequest.baseCommit, repo: repositoryJson(repository) },
  };
}

export function checkJson(check: Check): object {
  const { id, name, commit, externalId, status, conclusion, title, summary, annotations } = check;
  return {
    id,
    name,
    head_sha: commit,
    external_id: externalId,
    status,
    conclusion,
    output: { title, summary, annotations_count: annotations.length },
    app: appJson,
  };
}

/** For a fork, GitHub names neither the pull request nor the branch. */
export function checkSuiteJson(
  { repository, number, branch, base, fork }: SimulatedPullRequest,
  commit: string,
): { readonly pull_requests: object[]; readonly [field: string]: unknown } {
  const repo = { id: repository.id };
  return {
    app: appJson,
    head_sha: commit,
    head_branch: fork ? null : branch,
    pull_requests: fork ? [] : [{ number, head: { ref: branch, repo }, base: { ref: base, repo } }],
  };
}
