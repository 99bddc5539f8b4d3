import {
  type CaseChecked,
  CaseMergedSchema,
  CaseRejectedSchema,
  create,
  FixStage,
  type ForgeMerge,
  type MergeAsked,
  MergeAskedSchema,
  type MergeMissed,
  MergeMissedSchema,
  MergeOfferedSchema,
  type MergeRefused,
  OfferEndedSchema,
  present,
  RunAdmittedSchema,
  type RunEnded,
  type RunRequest,
  VerificationEndedSchema,
} from '#events';
import type { Approval } from '../approval.js';
import { dayOf } from '../budget.js';
import { type DecisionContext, type Refusal, refuse } from '../decider.js';
import { deriveId } from '../ids.js';
import type { Merge } from '../merge/merge.js';
import { AUTO_LIMIT, branchMoved, CALLED_OFF, CHECKS_FAILED, mergeUnderWay, NOT_AUTO } from '../merge/refusals.js';
import { objectionToAutoMerge } from './auto-merge.js';
import { setBack } from './building.js';
import type { CaseEvent } from './case.js';
import { isVerified } from './checking.js';
import { isLaterVerdict } from './following.js';
import type { CasePolicy } from './policy.js';
import type { Case } from './state.js';

/** The others are a rule at work. */
const FAILURES = [CHECKS_FAILED, 'RUN_FAILED', 'TIMED_OUT'];

export const DECISION_STAGES = ['none', 'unchecked', 'verifying', 'waiting', 'merging', 'merged'] as const;

/** How the decision on a case's fix stands, by those who own its parts. */
export interface DecisionFacts {
  readonly policy: CasePolicy;
  /** Of its offer. */
  readonly approval?: Approval;
  /** Of the merge that it has asked for. */
  readonly outcome?: Merge['outcome'];
  /** Of the run that it waits for: the merge's latest, or one that only verifies. */
  readonly verdict?: CaseChecked;
  readonly runEnded?: RunEnded;
  /** As the forge tells it. */
  readonly forgeMerge?: ForgeMerge;
}

export function decisionStageOf(state: Case): (typeof DECISION_STAGES)[number] {
  if (state.merge) return 'merged';
  if (state.merging) return 'merging';
  if (state.ended ?? objectionToChecking(state)) return 'none';
  if (state.verifying) return 'verifying';
  return readyOf(state) ? 'waiting' : 'unchecked';
}

/** The first thing that is due between a case's pull request and its merge. */
export function followDecision(state: Case, facts: DecisionFacts, nowMs: number): CaseEvent[] {
  const { merging, verifying, pullRequest } = state;
  const { verdict, runEnded, approval, policy } = facts;
  if (state.merge) return [];
  if (verdict && state.build && isLaterVerdict(verdict, state)) return [verdict];
  if (merging) return afterMerging(state, merging, facts, nowMs);
  if (verifying && runEnded) {
    const message = `Run ${verifying} reached no verdict. ${runEnded.reason}`.trim();
    const failure = setBack({ kind: 'failure', step: 'merge', code: 'RUN_FAILED', message });
    return [create(VerificationEndedSchema), ...(verdict ? [] : [failure])];
  }
  if (pullRequest?.stage === FixStage.MERGED) {
    const { head } = pullRequest;
    const { commit, by } = facts.forgeMerge ?? {};
    const digest = state.checked?.head === head ? state.checked.digest : '';
    const { repositoryId } = state;
    return [...endOffer(state), create(CaseMergedSchema, { repositoryId, digest, head, commit, by, atMs: nowMs })];
  }

  const { offer } = state;
  if (offer && approval?.grant) {
    const { approvalId: mergeId, requestId, head, digest } = offer;
    const by = approval.grant.approver;
    return [create(MergeAskedSchema, { mergeId, requestId, head, digest, by, atMs: nowMs })];
  }
  if (offer && approval?.discard) return rejected(state, approval.discard.reason, approval.discard.discardedBy, nowMs);

  const ready = readyOf(state);
  const id = deriveId('merge', state.id, state.revision);
  if (ready && isDueAlone(state, policy, nowMs)) {
    const by = present(policy.autoRemediation).by;
    return [...endOffer(state), create(MergeAskedSchema, { ...ready, mergeId: id, automatic: true, by, atMs: nowMs })];
  }
  const stands =
    offer?.head === ready?.head && offer?.digest === ready?.digest && (approval?.status ?? 'waiting') === 'waiting';
  return stands
    ? []
    : [...endOffer(state), ...(ready ? [create(MergeOfferedSchema, { ...ready, approvalId: id })] : [])];
}

/** Whether policy lets it merge with no person, as far as the case can tell. The merge's gate has the last word. */
export function isDueAlone(state: Case, policy: CasePolicy, nowMs: number): boolean {
  const { missed, setback, verifying, merging } = state;
  const ready = readyOf(state);
  if (!ready || (setback ?? verifying ?? merging) || !isVerified(state) || objectionToAutoMerge(state, policy))
    return false;
  if (missed?.head !== ready.head || missed.policyVersion !== policy.version) return true;
  return missed.code === AUTO_LIMIT
    ? dayOf(missed.atMs) !== dayOf(nowMs)
    : ![NOT_AUTO, CALLED_OFF].includes(missed.code);
}

/** The id of the approval that a person's Approve grants. The approval has the last word. */
export function approvalFor(state: Case, digest: string | null | undefined): string | Refusal {
  const objection = objectionToChecking(state);
  if (objection) return objection;
  if (!digest) return refuse('DIGEST_REQUIRED', 'Name the digest that you approve. `suture cases show` gives it.');
  return state.offer?.approvalId ?? branchMoved();
}

export function objectionToChecking(state: Case): Refusal | undefined {
  const objection = objectionToDeciding(state);
  if (objection) return objection;
  if (state.build?.running) return refuse('RUN_IN_PROGRESS', 'Its fix is still being built.');
  return state.pullRequest?.stage === FixStage.OPEN
    ? undefined
    : refuse('NO_PULL_REQUEST', 'This case has no open pull request. `suture cases build` makes one.');
}

export function verify(state: Case, request: RunRequest): CaseEvent[] | Refusal {
  if (state.verifying) return refuse('RUN_IN_PROGRESS', `Run ${state.verifying} is already checking it.`);
  return objectionToChecking(state) ?? [create(RunAdmittedSchema, { request })];
}

export function reject(state: Case, given: string, { actor, nowMs }: DecisionContext): CaseEvent[] | Refusal {
  const reason = given.trim();
  if (!reason) return reasonRequired();
  if (!(state.build ?? state.checked)) return refuse('NOT_BUILT', 'This case has no fix to reject.');
  return objectionToDeciding(state) ?? rejected(state, reason, actor.name, nowMs);
}

export function reasonRequired(): Refusal {
  return refuse('REASON_REQUIRED', 'Say why the fix is rejected. The next brief and build are given the reason.');
}

export function endOffer({ offer }: Case): CaseEvent[] {
  return offer ? [create(OfferEndedSchema, { approvalId: offer.approvalId })] : [];
}

function objectionToDeciding({ merge, merging, pullRequest }: Case): Refusal | undefined {
  if (merge ?? pullRequest?.stage === FixStage.MERGED) return refuse('ALREADY_MERGED', 'Its fix is merged already.');
  return merging && mergeUnderWay();
}

/** A head with misses is offered too, as approving runs the checks again. */
function readyOf({ build, pullRequest, checked }: Case): Pick<MergeAsked, 'requestId' | 'head' | 'digest'> | undefined {
  if (!build || build.running || pullRequest?.stage !== FixStage.OPEN) return undefined;
  const isChecked = checked?.head === pullRequest.head && checked.digest !== '';
  return isChecked ? { requestId: build.requested.requestId, head: checked.head, digest: checked.digest } : undefined;
}

function rejected(state: Case, reason: string, by: string, atMs: number): CaseEvent[] {
  return [...endOffer(state), create(CaseRejectedSchema, { reason, by, atMs })];
}

function afterMerging(
  { repositoryId }: Case,
  asked: MergeAsked,
  { outcome, policy }: DecisionFacts,
  atMs: number,
): CaseEvent[] {
  if (!outcome) return [];
  const { digest, head, by, automatic } = asked;
  if (outcome.$typeName === 'suture.merge.v1.MergeRefused')
    return missedBy(outcome, { head, policyVersion: policy.version, atMs });
  const { commit, receiptBlob } = outcome;
  return [
    create(CaseMergedSchema, { repositoryId, digest, head, commit, receiptBlob, approved: true, automatic, by, atMs }),
  ];
}

function missedBy(
  { code, message }: MergeRefused,
  when: Pick<MergeMissed, 'head' | 'policyVersion' | 'atMs'>,
): CaseEvent[] {
  const missed = create(MergeMissedSchema, { ...when, code, message });
  if ([NOT_AUTO, AUTO_LIMIT, CALLED_OFF].includes(code)) return [missed];
  return [missed, setBack({ kind: FAILURES.includes(code) ? 'failure' : 'refusal', step: 'merge', code, message })];
}
