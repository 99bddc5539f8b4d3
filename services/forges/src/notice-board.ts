import { type notice, sha256 } from '#domain';
import {
  CheckIntendedSchema,
  CheckWrittenSchema,
  CommentIntendedSchema,
  CommentWrittenSchema,
  create,
  ReviewRequestedSchema,
} from '#events';
import type { CompletedCheck, PullRequests } from '#forge';
import type { Held } from '#log';

export function markerOf(id: string): string {
  return `<!-- suture:${id} -->`;
}

/** One comment and one check, however often it is tried: each post is logged first, and looked for before a retry. */
export class NoticeBoard {
  constructor(
    private readonly id: string,
    private readonly forge: PullRequests,
    private readonly pullRequest: number,
    private readonly held: Held<typeof notice>,
    /** As after a restore: the forge may have a post of which the log knows nothing. */
    private readonly mayHaveForgotten: boolean,
  ) {}

  async showComment(body: string): Promise<void> {
    const { forge, pullRequest } = this;
    const { comment } = this.held.state;
    const bodyHash = sha256(body);
    if (comment !== 'intended' && comment?.bodyHash === bodyHash) return;

    let commentId = comment === 'intended' ? undefined : comment?.commentId;
    if (!commentId && (comment || this.mayHaveForgotten))
      commentId = await forge.findComment(pullRequest, markerOf(this.id));
    if (!commentId || !(await forge.editComment(commentId, body))) {
      await this.held.execute(create(CommentIntendedSchema));
      commentId = await forge.postComment(pullRequest, body);
    }
    await this.held.execute(create(CommentWrittenSchema, { commentId, bodyHash }));
  }

  async showCheck(completed: Omit<CompletedCheck, 'externalId' | 'pullRequest'>): Promise<void> {
    const { check } = this.held.state;
    if (check && check !== 'intended') return;
    if (!check) await this.held.execute(create(CheckIntendedSchema));
    const whole = { ...completed, externalId: this.id, pullRequest: this.pullRequest };
    const checkId = await this.forge.writeCheck(whole, { isRetry: check === 'intended' || this.mayHaveForgotten });
    await this.held.execute(
      create(CheckWrittenSchema, { checkId, commit: whole.commit, conclusion: whole.conclusion }),
    );
  }

  /** Asking twice changes nothing on a forge, so no intent is logged. */
  async requestReview(logins: readonly string[]): Promise<void> {
    if (logins.length === 0 || this.held.state.reviewRequested) return;
    const reviewers = await this.forge.requestReview(this.pullRequest, logins);
    await this.held.execute(create(ReviewRequestedSchema, { reviewers }));
  }
}
