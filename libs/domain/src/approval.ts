import {
  type ApprovalDiscarded,
  ApprovalDiscardedSchema,
  type ApprovalExpired,
  ApprovalExpiredSchema,
  type ApprovalExpiring,
  ApprovalExpiringSchema,
  type ApprovalGranted,
  ApprovalGrantedSchema,
  ApprovalKind,
  type ApprovalOpened,
  ApprovalOpenedSchema,
  type ApprovalVoided,
  ApprovalVoidedSchema,
  create,
  present,
  type Seal,
} from '#events';
import { mayApprove } from './authority.js';
import { type Decider, type DecisionContext, type Refusal, refuse } from './decider.js';
import { DAY_MS } from './limits.js';

export const HOLD_DAYS = 21;

export const APPROVAL_KINDS = ['hold', 'merge', 'action'] as const;
export const APPROVAL_STATUSES = ['waiting', 'approved', 'discarded', 'expired', 'cancelled'] as const;
export type ApprovalStatus = (typeof APPROVAL_STATUSES)[number];

interface Terms {
  readonly noun: string;
  /** What to do about one that ended unapproved. */
  readonly remedy: string;
  readonly lifetimeDays: number;
  readonly warningDays?: number;
  readonly needsReason?: boolean;
}

const TERMS: Readonly<Partial<Record<ApprovalKind, Terms>>> = {
  [ApprovalKind.HOLD]: { noun: 'fix', remedy: 'Re-run it to start afresh.', lifetimeDays: HOLD_DAYS, warningDays: 3 },
  [ApprovalKind.MERGE]: { noun: 'merge', remedy: 'Look at its case again.', lifetimeDays: 21, needsReason: true },
  // What was right for an incident is seldom right on the day after.
  [ApprovalKind.ACTION]: { noun: 'action', remedy: 'Propose it again.', lifetimeDays: 1 },
};

export type ApprovalOutcome = ApprovalGranted | ApprovalDiscarded | ApprovalExpired;

export interface Approval {
  readonly subject: ApprovalOpened;
  readonly status: ApprovalStatus;
  readonly warned: boolean;
  readonly grant?: ApprovalGranted;
  readonly discard?: ApprovalDiscarded;
}

export type ApprovalSubject = Pick<ApprovalOpened, 'kind' | 'targetId' | 'digest'> &
  Partial<Pick<ApprovalOpened, 'repositoryId' | 'caseId' | 'branch' | 'summary' | 'resultBlob' | 'requesterId'>>;

interface Address {
  readonly repositoryId?: string | null;
  /** Where its case is now, if it has one. An action's approval moves with that. */
  readonly caseRepositoryId?: string;
}

type Decision = Address &
  (
    | { readonly type: 'Grant'; readonly digest: string; readonly selfApproval: boolean; readonly seal?: Seal }
    | { readonly type: 'Discard'; readonly reason?: string | null }
  );

export type ApprovalCommand =
  | { readonly type: 'Open'; readonly subject: ApprovalSubject }
  | Decision
  | { readonly type: 'Tick' }
  | { readonly type: 'Void' }
  /** Takes back one that was granted, and has not been used. */
  | { readonly type: 'Revoke' };

export type ApprovalEvent = ApprovalOpened | ApprovalExpiring | ApprovalOutcome | ApprovalVoided;

const ENDINGS = {
  'suture.approval.v1.ApprovalExpired': 'expired',
  'suture.approval.v1.ApprovalVoided': 'cancelled',
} as const;

export const approval: Decider<Approval | undefined, ApprovalCommand, ApprovalEvent> = {
  aggregate: 'approval',
  initial: undefined,

  decide(command, state, context) {
    const { nowMs } = context;
    if (command.type === 'Open') {
      const expiresAtMs = nowMs + termsOf(command.subject).lifetimeDays * DAY_MS;
      // A redelivered request must not restart the clock.
      return state ? [] : [create(ApprovalOpenedSchema, { ...command.subject, expiresAtMs })];
    }
    if (command.type === 'Grant' || command.type === 'Discard') return settle(command, state, context);
    if (command.type === 'Revoke') return state?.status === 'approved' ? [create(ApprovalVoidedSchema)] : [];
    if (state?.status !== 'waiting') return [];
    if (command.type === 'Void') return [create(ApprovalVoidedSchema)];

    const { kind, targetId, repositoryId, expiresAtMs } = state.subject;
    if (nowMs >= expiresAtMs) return [create(ApprovalExpiredSchema, { kind, targetId, repositoryId })];
    return nowMs >= nextTickOf(state) ? [create(ApprovalExpiringSchema, { repositoryId, expiresAtMs })] : [];
  },

  evolve(state, event) {
    if (event.$typeName === 'suture.approval.v1.ApprovalOpened') {
      return { subject: event, status: 'waiting', warned: false };
    }
    if (!state) return state;
    if (event.$typeName === 'suture.approval.v1.ApprovalGranted') return { ...state, status: 'approved', grant: event };
    if (event.$typeName === 'suture.approval.v1.ApprovalDiscarded')
      return { ...state, status: 'discarded', discard: event };
    return event.$typeName === 'suture.approval.v1.ApprovalExpiring'
      ? { ...state, warned: true }
      : { ...state, status: ENDINGS[event.$typeName] };
  },
};

/** When a waiting approval is next due: for its warning, if its kind has one, and then for its expiry. */
export function nextTickOf({ subject, warned }: Approval): number {
  return subject.expiresAtMs - (warned ? 0 : (termsOf(subject).warningDays ?? 0) * DAY_MS);
}

/** An approval of one kind never stands for another. */
export function approves(state: Approval | undefined, kind: ApprovalKind, digest: string): boolean {
  return state?.status === 'approved' && state.subject.kind === kind && state.subject.digest === digest;
}

export function unknownApproval(): Refusal {
  return refuse('NOT_FOUND', 'There is no such approval. `suture approvals list` shows those that wait.');
}

function termsOf({ kind }: Pick<ApprovalOpened, 'kind'>): Terms {
  return present(TERMS[kind]);
}

function isAt({ repositoryId, caseRepositoryId }: Address, subject: ApprovalOpened): boolean {
  const movedTo = subject.kind === ApprovalKind.ACTION ? caseRepositoryId : undefined;
  return (repositoryId ?? '') === (movedTo ?? subject.repositoryId);
}

function settle(
  decision: Decision,
  state: Approval | undefined,
  { actor, nowMs }: DecisionContext,
): ApprovalEvent[] | Refusal {
  if (!state || !isAt(decision, state.subject)) return unknownApproval();
  const { kind, targetId, digest, expiresAtMs, requesterId } = state.subject;
  const { noun, remedy, needsReason } = termsOf(state.subject);
  // Its timer may be late, and its time is up all the same.
  const status = state.status === 'waiting' && nowMs >= expiresAtMs ? 'expired' : state.status;
  if (status !== 'waiting') {
    const next = status === 'approved' ? '' : ` ${remedy}`;
    return refuse('NOT_WAITING', `This ${noun} is no longer waiting: it is ${status}.${next}`);
  }
  if (decision.type === 'Discard') {
    const reason = decision.reason?.trim() ?? '';
    if (needsReason && !reason) return refuse('REASON_REQUIRED', `Say why this ${noun} is turned down.`);
    return [create(ApprovalDiscardedSchema, { kind, targetId, discardedBy: actor.name, reason })];
  }
  const member = actor.kind === 'member' ? actor : undefined;
  if (kind === ApprovalKind.ACTION && !mayApprove(member?.role ?? '')) {
    return refuse('FORBIDDEN', 'Only an administrator or an owner may approve an action.');
  }
  if (!decision.selfApproval && member?.id === requesterId) {
    return refuse('OWN_REQUEST', `You asked for this ${noun}, so another administrator has to approve it.`);
  }
  if (decision.digest !== digest) {
    return refuse(
      'DIGEST_MISMATCH',
      `That is not the digest of the ${noun} that waits. Look at it again, and approve what you see.`,
    );
  }
  const approver = { approver: actor.name, approverId: member?.id };
  const { seal } = decision;
  return [create(ApprovalGrantedSchema, { kind, targetId, digest, ...approver, grantedAtMs: nowMs, seal })];
}
