import type { Activity, PullRequests } from '../forge.js';
import { field, id, pushedBranch, text } from '../payload.js';
import { ignoring } from './api.js';
import type { Connection, GiteaReview, Post } from './connection.js';

const REVIEW_EVENTS = ['pull_request_comment', 'pull_request_approved', 'pull_request_rejected'];
const EVENTS = ['push', 'delete', 'issue_comment', 'pull_request', 'status', ...REVIEW_EVENTS];
const PUSH_ACTIONS = ['opened', 'reopened', 'synchronized'];
const SUBMITTED = ['APPROVED', 'COMMENT', 'REQUEST_CHANGES'];
/** Gitea dates a row, to the second, before it commits it. */
const OVERLAP_MS = 5000;

interface Comment extends Post {
  readonly created_at: string;
  /** For one on the diff: its file, and its line, or 0 on the old side. */
  readonly path?: string;
  readonly position?: number;
}

export function repositoryKeyOf(event: string, payload: unknown): string | undefined {
  return EVENTS.includes(event) ? String(id(payload, 'repository.id')) : undefined;
}

export function branchIn(event: string, payload: unknown): string | undefined {
  if (event === 'push') return pushedBranch(payload);
  return event === 'delete' && field(payload, 'ref_type') === 'branch' ? text(payload, 'ref') : undefined;
}

export function ciCommitIn(event: string, payload: unknown): string | undefined {
  return event === 'status' ? text(payload, 'sha') : undefined;
}

export async function activitiesIn(connection: Connection, event: string, payload: unknown): Promise<Activity[]> {
  if (event === 'pull_request' && (PUSH_ACTIONS.includes(text(payload, 'action')) || field(payload, 'changes.ref'))) {
    return [{ type: 'push', pullRequest: id(payload, 'pull_request.number') }];
  }
  if (event === 'pull_request' && text(payload, 'action') === 'closed') {
    return [{ type: 'closed', pullRequest: id(payload, 'pull_request.number') }];
  }
  const isComment = event === 'issue_comment' && text(payload, 'action') === 'created' && field(payload, 'is_pull');
  if (!isComment && !REVIEW_EVENTS.includes(event)) return [];
  const senderId = field(payload, 'sender.id');
  if (senderId === (await connection.bot()).id) return [];
  if (isComment) {
    const [pullRequest, commentId] = [id(payload, 'issue.number'), String(id(payload, 'comment.id'))];
    const [author, body] = [text(payload, 'comment.user.login'), text(payload, 'comment.body')];
    return [{ type: 'comment', pullRequest, commentId, author, body }];
  }
  // The delivery holds neither the review's id nor its inline comments, so it is known by its author and its time.
  const sinceMs = Date.parse(text(payload, 'pull_request.updated_at')) - OVERLAP_MS;
  const isIt = (review: GiteaReview): boolean => review.user?.id === senderId && updatedMs(review) >= sinceMs;
  return reviewCommentsSince(connection, id(payload, 'pull_request.number'), sinceMs, isIt);
}

/** One request, when nothing has happened. */
export async function poll(connection: Connection, fromMs: number): ReturnType<PullRequests['poll']> {
  const { api, path } = connection;
  const sinceMs = Math.floor(fromMs / 1000) * 1000;
  const since = new Date(sinceMs).toISOString();
  const query = { type: 'pulls', state: 'all', since };
  const { items, asOfMs } = await api.datedList<{ number: number; state: string }>(`${path}/issues`, query);

  const activities = items.map(async ({ number, state }): Promise<Activity[]> => {
    const [conversation, reviewed] = await Promise.all([
      api.list<Comment>(`${path}/issues/${number}/comments`, { since }),
      // A reply can join a review of any age.
      reviewCommentsSince(connection, number, sinceMs, () => true),
    ]);
    const fresh = conversation.filter((comment) => isNew(comment, sinceMs));
    // Gitea does not say what changed, and a push or a closing is among the things that may have.
    const change = { type: state === 'open' ? 'push' : 'closed', pullRequest: number } as const;
    return [change, ...(await othersComments(connection, number, fresh)), ...reviewed];
  });
  return {
    activities: (await Promise.all(activities)).flat(),
    untilMs: Math.max(fromMs, Math.floor(asOfMs) - OVERLAP_MS),
  };
}

async function reviewCommentsSince(
  connection: Connection,
  pullRequest: number,
  sinceMs: number,
  isWanted: (review: GiteaReview) => boolean,
): Promise<Activity[]> {
  const path = `${connection.path}/pulls/${pullRequest}/reviews`;
  const reviews = await connection.api.list<GiteaReview>(path);
  const posts = reviews
    .filter((review) => SUBMITTED.includes(review.state) && isWanted(review))
    .map(async (review) => {
      // A review's date is that of its submission, until a dismissal overwrites it.
      const submittedMs = review.dismissed ? -Infinity : updatedMs(review);
      const summary = review.body && submittedMs >= sinceMs ? [{ ...review, id: `review-${review.id}` }] : [];
      if (review.comments_count === 0) return summary;
      const inline = await connection.api.list<Comment>(`${path}/${review.id}/comments`).catch(ignoring(404));
      const fresh = (inline ?? []).filter((comment) => isNew(comment, sinceMs, submittedMs));
      return [...summary, ...fresh.toSorted((a, b) => a.id - b.id)];
    });
  return othersComments(connection, pullRequest, (await Promise.all(posts)).flat());
}

/** Published since then, and not edited afterwards. A draft is published when its review is submitted. */
function isNew(comment: Comment, sinceMs: number, submittedMs = -Infinity): boolean {
  const publishedMs = Math.max(Date.parse(comment.created_at), submittedMs);
  return publishedMs >= sinceMs && updatedMs(comment) <= publishedMs;
}

async function othersComments(
  { bot }: Connection,
  pullRequest: number,
  posts: readonly (Pick<Comment, 'user' | 'body' | 'path' | 'position'> & { readonly id: number | string })[],
): Promise<Activity[]> {
  const own = await bot();
  return posts.flatMap(({ id: commentId, user, body, path, position }) =>
    user && user.id !== own.id
      ? [
          {
            type: 'comment',
            pullRequest,
            commentId: String(commentId),
            author: user.login,
            body,
            ...(path && { file: path, line: position || undefined }),
          },
        ]
      : [],
  );
}

function updatedMs(post: Post): number {
  return Date.parse(post.updated_at);
}
