import { noSuchBranch, type Proposed, refuse } from '#domain';
import { create, type ProposedHead, ProposedHeadSchema } from '#events';
import type { ConnectedRepository } from './forge-access.js';

type Head = Pick<ProposedHead, 'number' | 'branch' | 'headCommit' | 'fixBlob'>;

/** What a run needs to verify that head against its target as it is now. */
export async function proposedOnto(repository: ConnectedRepository, target: string, head: Head): Promise<Proposed> {
  const [targetCommit] = await repository.access.heads([target]);
  if (!targetCommit) throw noSuchBranch(target);
  const mergeBaseCommit = await onlyMergeBase(repository, targetCommit, head.headCommit);
  return { proposed: create(ProposedHeadSchema, { ...head, mergeBaseCommit }), targetCommit };
}

/** With several, a merge could change what the changes since any one of them do not show. */
export async function onlyMergeBase(
  { fetch, mirror }: ConnectedRepository,
  target: string,
  head: string,
): Promise<string> {
  await fetch(target, head);
  const [only, ...others] = await mirror.mergeBases(target, head);
  if (only && others.length === 0) return only;
  throw refuse(
    'NO_MERGE_BASE',
    `The branch has ${only ? 'more than one' : 'no'} merge base with its target, so its changes cannot be told. Rebase it.`,
  );
}
