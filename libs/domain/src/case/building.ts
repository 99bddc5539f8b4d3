import {
  type BuildAsked,
  BuildAskedSchema,
  type BuildRequested,
  BuildRequestedSchema,
  type BuildRetried,
  BuildRetriedSchema,
  type CaseHeld,
  CaseHeldSchema,
  type CaseSetBack,
  CaseSetBackSchema,
  CheckStatus,
  create,
  FixStage,
  present,
  type Requester,
  RequesterSchema,
  type ScopeRequested,
} from '#events';
import { isUnattended } from '../ask.js';
import { CASE_ATTEMPTS } from '../case-checks.js';
import type { Refusal } from '../decider.js';
import { deriveId } from '../ids.js';
import { type Gate, holdOf, objectionToBuilding } from './gate.js';
import { levelOf } from './policy.js';
import { objectionToStarting, scopeRequested } from './scoping.js';
import { type Case, classOf, phaseOf, type Setback } from './state.js';

type Started = ScopeRequested | BuildRequested | BuildRetried;

const SUTURE = create(RequesterSchema, { kind: 'service', name: 'cases' });

/** By hand. A case with no brief is scoped first, and meets the gate again with what that tells. One that is built is made anew. */
export function askForBuild(
  state: Case,
  gate: Gate,
  asked: { readonly requester: Requester; readonly hold?: boolean },
  nowMs: number,
): (BuildAsked | Started)[] | Refusal {
  const isRemake = phaseOf(state) === 'proposed' && state.pullRequest?.stage === FixStage.OPEN;
  const objection = (isRemake ? undefined : objectionToStarting(state)) ?? objectionToBuilding(state, gate);
  if (objection) return objection;
  if (isRemake) return [create(BuildRetriedSchema, { requester: asked.requester })];
  if (state.brief && !state.scoping) return [buildRequested(state, asked.requester, asked.hold)];
  return [create(BuildAskedSchema, asked), ...(state.scoping ? [] : [scopeRequested(state, asked.requester, nowMs)])];
}

/** Brings the hold level with policy, and goes on with what a person asked for once nothing is in its way. */
export function review(state: Case, gate: Gate, nowMs: number): (CaseHeld | CaseSetBack | Started)[] {
  const retry = dueRetryOf(state);
  const isBeforeGate = retry ?? !(state.build ?? state.scoping ?? state.merge);
  const hold = isBeforeGate ? holdOf(state, gate) : undefined;
  const changed = hold === state.held ? [] : [create(CaseHeldSchema, { reason: hold })];
  if (hold || !isBeforeGate) return changed;
  if (retry) return state.build?.requested.unattended ? changed : [...changed, retry];
  if (!state.buildAsked) return changed;

  const requester = present(state.buildAsked.requester);
  if (!state.brief) return [...changed, scopeRequested(state, requester, nowMs)];
  const objection = objectionToBuilding(state, gate);
  return [
    ...changed,
    objection
      ? setBack({ kind: 'refusal', step: 'build', code: objection.code, message: objection.message })
      : buildRequested(state, requester, state.buildAsked.hold),
  ];
}

/** The step that a switch could take, if it is armed. What a person rejected, or must look at, waits for a person. */
export function unattendedStepOf(state: Case): 'scope' | 'build' | undefined {
  const { ended, scoping, held, setback, buildAsked, rejections, brief } = state;
  if (ended ?? scoping ?? held ?? setback ?? buildAsked) return undefined;
  if (state.build?.requested.unattended && dueRetryOf(state)) return 'build';
  if (objectionToStarting(state)) return undefined;
  if (brief) return 'build';
  return rejections.length > 0 ? undefined : 'scope';
}

export function proceed(state: Case, step: 'scope' | 'build', gate: Gate, nowMs: number): (CaseHeld | Started)[] {
  if (unattendedStepOf(state) !== step) return [];
  const hold = holdOf(state, gate);
  if (hold) return [create(CaseHeldSchema, { reason: hold })];
  const { policy } = gate;
  if (step === 'scope') return policy.autoScope ? [scopeRequested(state, SUTURE, nowMs)] : [];
  const mayBuild = policy.autoBuild && ['build', 'auto'].includes(levelOf(policy, classOf(state)));
  return mayBuild ? [dueRetryOf(state) ?? buildRequested(state, SUTURE, undefined)] : [];
}

/** A run retries its own four checks. CI speaks only later, and of a person's push Suture makes nothing anew. */
function dueRetryOf({ build, pullRequest, checked, merge }: Case): BuildRetried | undefined {
  if (
    !build ||
    build.running ||
    build.retries.some(({ failure }) => failure) ||
    build.attempts >= CASE_ATTEMPTS ||
    merge
  )
    return undefined;
  if (pullRequest?.stage !== FixStage.OPEN || pullRequest.ci?.status !== CheckStatus.FAIL) return undefined;
  return checked?.head === pullRequest.head && !pullRequest.touched
    ? create(BuildRetriedSchema, { failure: pullRequest.ci.summary, requester: build.requested.requester })
    : undefined;
}

export function setBack({ kind, step, code, message }: Setback): CaseSetBack {
  return create(CaseSetBackSchema, { kind, step, code, message });
}

function buildRequested({ id, revision }: Case, requester: Requester, hold: boolean | undefined): BuildRequested {
  const requestId = deriveId('fix-request', id, revision);
  return create(BuildRequestedSchema, { requestId, requester, hold, unattended: isUnattended({ requester }) });
}

/** Why the case no longer wants what one of its builds made, if it does not. */
export function whyDropped({ build, merge, ended, rejections }: Case, requestId: string): string | undefined {
  if (build?.requested.requestId !== requestId) {
    return rejections.length > 0 ? 'Its fix was rejected.' : 'Its case has given up this build.';
  }
  return ended && !merge ? 'Its case was closed.' : undefined;
}
