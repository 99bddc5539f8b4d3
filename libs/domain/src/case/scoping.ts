import {
  type CaseScoped,
  CaseScopedSchema,
  create,
  type Requester,
  type ScopeRequested,
  ScopeRequestedSchema,
} from '#events';
import type { FixMethod } from '../brief.js';
import { type Refusal, refuse } from '../decider.js';
import { deriveId } from '../ids.js';
import { MINUTE_MS } from '../limits.js';
import { type Case, placeOfFix, remediationsOf } from './state.js';

export const SCOPE_LIMIT_MINUTES = 20;

/** Why neither scoping nor a build can start. */
export function objectionToStarting({ repositoryId, build, merge, pullRequest }: Case): Refusal | undefined {
  if (!repositoryId) {
    return refuse('NO_REPOSITORY', 'This case names no repository yet. `suture cases edit --repo` gives it one.');
  }
  if (merge) return refuse('ALREADY_MERGED', "This case's fix has been merged.");
  if (!build) return undefined;
  if (!pullRequest) return refuse('CASE_BUSY', 'This case is being built.');
  return refuse(
    'ALREADY_BUILT',
    `This case has been built, in ${placeOfFix(pullRequest)}. Reject that fix to start again.`,
  );
}

export function scopeRequested(state: Case, requester: Requester, nowMs: number): ScopeRequested {
  const { id: caseId, revision, repositoryId, branch, title, textBlob } = state;
  const scopeId = deriveId('scope', caseId, revision);
  const [remediationIds, rejections] = [remediationsOf(state), state.rejections.map(({ reason }) => reason)];
  return create(ScopeRequestedSchema, {
    request: { caseId, scopeId, repositoryId, branch, remediationIds, title, textBlob, rejections },
    requester,
    deadlineMs: nowMs + SCOPE_LIMIT_MINUTES * MINUTE_MS,
  });
}

export interface Scoped {
  readonly scopeId: string;
  readonly briefBlob: string;
  readonly method: FixMethod;
}

/** Takes the brief that was asked for, or a wider one in place of the one that it has. */
export function takeBrief({ scoping, brief }: Case, { scopeId, briefBlob, method }: Scoped): CaseScoped[] {
  const isDue = scoping ? scoping.scopeId === scopeId : brief?.scopeId === scopeId && brief.blob !== briefBlob;
  return isDue ? [create(CaseScopedSchema, { scopeId, briefBlob, method })] : [];
}
