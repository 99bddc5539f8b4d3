import { isLockfile } from '#dependencies';
import { type Fix, refuse, type RunResult, type Warrant } from '#domain';
import { present, type RunRequest } from '#events';
import { renderReview } from '#reports';
import { hunksBetween, textBefore } from '#workspace';
import type { ConnectedRepository } from './forge-access.js';
import { markerOf } from './notice-board.js';
import type { Proposal } from './proposal.js';

type ReviewedFile = Parameters<typeof renderReview>[0]['files'][number];

export function review(
  repository: ConnectedRepository,
  request: RunRequest,
  { fix, result, warrant, patchUrl }: { fix: Fix; result: RunResult; warrant: Warrant; patchUrl: string | undefined },
): Proposal {
  const forge = present(repository.access.pullRequests);
  const { runId, pullRequest, commit } = request;
  const marker = markerOf(`${runId}:review`);
  const post = (files: readonly ReviewedFile[]): Promise<string | undefined> =>
    forge.postReview(pullRequest, { commit, ...renderReview({ marker, request, result, files, patchUrl }) });
  return {
    patch: fix.patch,
    warrant,
    async findWritten() {
      const reviewId = await forge.findReview(pullRequest, marker);
      return reviewId === undefined ? undefined : { reviewId };
    },
    async write() {
      const files = await filesOf(repository, request, fix);
      // The forge's diff can differ from Suture's, and one suggestion outside it fails the whole review.
      const reviewId = (await post(files)) ?? (await post(files.map((file) => ({ ...file, mayBeSuggested: false }))));
      if (reviewId === undefined) throw refuse('REVIEW_REJECTED', 'The forge did not accept the review.');
      return { reviewId };
    },
  };
}

async function filesOf(
  { mirror, fetch }: ConnectedRepository,
  { commit, baseCommit }: RunRequest,
  { patch }: Fix,
): Promise<ReviewedFile[]> {
  await fetch(commit, baseCommit);
  const [head, change] = [mirror.tree(commit), await mirror.change(baseCommit, commit)];
  const files: ReviewedFile[] = [];
  for (const fileChange of patch) {
    const { path, content: after } = fileChange;
    const mayBeSuggested = change.files.has(path) && (!isLockfile(path) || path.endsWith('.txt'));
    const before = (await head.read(path)) ?? '';
    files.push({
      path,
      after,
      mayBeSuggested,
      hunks: mayBeSuggested ? await hunksBetween(before, after) : [],
      changedByPullRequest: mayBeSuggested ? await hunksBetween(await textBefore(change, path), before) : [],
      diff: await mirror.diff(commit, [fileChange]),
    });
  }
  return files;
}
