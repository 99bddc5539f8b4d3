import { Refusal } from '#domain';
import { type Author, branchHeads, type GitStore, type Remote } from '#workspace';
import type { Merged, MergeOutcome, MergeRequest } from '../forge.js';
import { movedFrom } from '../merge.js';

/** How `head` came into the history of `base`, as git alone can tell. The mirror must have both. */
export async function mergeInHistory(
  mirror: GitStore,
  head: string,
  base: string,
  own: Author,
): Promise<Merged | undefined> {
  const arrival = await mirror.arrival(head, base);
  return (
    arrival && { commit: arrival.commit, by: arrival.author?.name ?? '', bySuture: arrival.author?.email === own.email }
  );
}

export async function merge(
  remote: Remote,
  author: Author,
  mirror: GitStore,
  request: MergeRequest,
): Promise<MergeOutcome> {
  const { branch, base, head } = request;
  const [now, baseCommit] = await branchHeads(remote, [branch, base]);
  if (!baseCommit) return { outcome: 'closed', reason: `The branch ${base} is gone.` };
  const headCommit = now ?? head;
  await mirror.ensure(() => Promise.resolve(remote), [baseCommit, headCommit]);
  const earlier = await mergeInHistory(mirror, headCommit, baseCommit, author);
  if (earlier) return { outcome: 'already-merged', merge: earlier, headCommit };
  if (!now) return { outcome: 'closed', reason: `The branch ${branch} is gone.` };
  if (now !== head) return movedFrom(head);

  try {
    const message = `Merge branch '${branch}' into ${base}`;
    const landed = await mirror.landMerge({ remote, branch: base, baseCommit, head, message, author });
    if (!landed) return { outcome: 'conflict', reason: `It conflicts with ${base}.` };
    if ('moved' in landed) return { outcome: 'later', reason: `${base} moved during the merge.` };
    return { outcome: 'merged', merge: { commit: landed.commit, by: author.name, bySuture: true } };
  } catch (error) {
    if (error instanceof Refusal && error.code === 'PUSH_REJECTED')
      return { outcome: 'protected', reason: error.message };
    throw error;
  }
}
