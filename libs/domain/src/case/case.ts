import {
  type BuildAsked,
  BuildAskedSchema,
  type BuildMoved,
  type BuildRequested,
  type BuildRetried,
  type CaseChecked,
  type CaseCheckRecorded,
  type CaseEdited,
  type CaseEnded,
  CaseEndedSchema,
  type CaseHeld,
  CaseHeldSchema,
  type CaseMerged,
  type CaseOpened,
  type CasePullRequestSeen,
  type CaseRejected,
  type CaseRepeated,
  type CaseScoped,
  type CaseSetBack,
  type CaseWindowSeen,
  create,
  FixStage,
  type MergeAsked,
  type MergeMissed,
  type MergeOffered,
  type OfferEnded,
  present,
  type RunAdmitted,
  type RunRequest,
  type ScopeRequested,
  type VerificationEnded,
} from '#events';
import { requesterOf } from '../authority.js';
import { FIX_METHODS } from '../brief.js';
import { type Decider, type DecisionContext, type Refusal, refuse } from '../decider.js';
import { mergeUnderWay } from '../merge/refusals.js';
import { askForBuild, proceed, review, setBack } from './building.js';
import { type CheckRecord, recordCheck } from './checking.js';
import { type DecisionFacts, endOffer, followDecision, reject, verify } from './deciding.js';
import { afterSighting, afterStop, afterVerdict, type BuildFacts, follow } from './following.js';
import { type Gate, refusalFor } from './gate.js';
import { afterEdit, afterRepeat, caseOpenedBy, type CaseReport, edit, join, opened } from './opening.js';
import { objectionToStarting, type Scoped, scopeRequested, takeBrief } from './scoping.js';
import { type Case, HOLD_REASONS, objectionToChanging, type Setback, UNBUILT, unknownCase } from './state.js';
import { afterWindow, type SeenWindow, watch } from './watching.js';

/** The case has changed since the facts were read. */
export const CASE_CHANGED = 'CASE_CHANGED';

const UNDECIDED = { verifying: undefined, merging: undefined, missed: undefined } as const;

type Change =
  | { readonly type: 'Edit'; readonly change: Parameters<typeof edit>[1] }
  | { readonly type: 'Join'; readonly report: CaseReport }
  | { readonly type: 'Scope' }
  | ({ readonly type: 'TakeBrief' } & Scoped)
  | { readonly type: 'Build'; readonly gate: Gate; readonly hold?: boolean }
  | { readonly type: 'Review'; readonly gate: Gate }
  /** Takes a step that nobody asked for, if its switch is armed. */
  | { readonly type: 'Proceed'; readonly step: 'scope' | 'build'; readonly gate: Gate }
  | { readonly type: 'Follow'; readonly facts: BuildFacts }
  | { readonly type: 'SetBack'; readonly setback: Setback }
  /** The cap stopped the scoping or the build that was under way. */
  | { readonly type: 'FallShort'; readonly gate: Gate }
  | { readonly type: 'FollowDecision'; readonly facts: DecisionFacts }
  | { readonly type: 'Verify'; readonly request: RunRequest }
  | { readonly type: 'Reject'; readonly reason: string }
  | { readonly type: 'RecordCheck'; readonly record: CheckRecord }
  | { readonly type: 'Close'; readonly reason: string };

/** With a `revision`, it is refused unless the case still has that one. */
export type CaseChange = Change & { readonly revision?: number };

type Command =
  | CaseChange
  | ({ readonly type: 'Watch' } & SeenWindow)
  | { readonly type: 'Open'; readonly caseId: string; readonly report: CaseReport };

export type CaseEvent =
  | CaseOpened
  | CaseRepeated
  | CaseEdited
  | CaseHeld
  | ScopeRequested
  | CaseScoped
  | BuildAsked
  | BuildRequested
  | BuildMoved
  | BuildRetried
  | CasePullRequestSeen
  | CaseChecked
  | CaseCheckRecorded
  | CaseSetBack
  | MergeOffered
  | OfferEnded
  | RunAdmitted
  | VerificationEnded
  | MergeAsked
  | MergeMissed
  | CaseRejected
  | CaseMerged
  | CaseWindowSeen
  | CaseEnded;

export const caseFile: Decider<Case | undefined, Command, CaseEvent> = {
  aggregate: 'case',
  initial: undefined,

  decide(command, state, context) {
    if (command.type === 'Open') {
      const { caseId, report } = command;
      return state ? join(state, report, context.nowMs) : [opened(caseId, report, context.nowMs)];
    }
    if (!state) return unknownCase();
    if (command.type === 'Watch') return watch(state, command, context.nowMs);
    if ((command.revision ?? state.revision) !== state.revision) {
      return refuse(CASE_CHANGED, 'The case changed meanwhile. Try again.');
    }
    return objectionToChanging(state) ?? decideOn(state, command, context);
  },

  evolve(state, event) {
    if (event.$typeName === 'suture.case.v1.CaseOpened') return caseOpenedBy(event);
    return state && { ...state, ...changeBy(event, state), revision: state.revision + 1 };
  },
};

function decideOn(state: Case, command: Change, context: DecisionContext): CaseEvent[] | Refusal {
  const { actor, nowMs } = context;
  switch (command.type) {
    case 'Edit':
      return edit(state, command.change);
    case 'Join':
      return join(state, command.report, nowMs);
    case 'Scope':
      return objectionToStarting(state) ?? (state.scoping ? [] : [scopeRequested(state, requesterOf(actor), nowMs)]);
    case 'TakeBrief':
      return takeBrief(state, command);
    case 'Build':
      if (state.merging) return mergeUnderWay();
      return askForBuild(state, command.gate, { requester: requesterOf(actor), hold: command.hold }, nowMs);
    case 'Review':
      return review(state, command.gate, nowMs);
    case 'Proceed':
      return proceed(state, command.step, command.gate, nowMs);
    case 'Follow':
      return follow(state, command.facts);
    case 'SetBack':
      return [setBack(command.setback)];
    case 'FallShort': {
      // A case with a pull request is past the gate, where no hold would last to say why it was not made anew.
      if (state.pullRequest?.stage === FixStage.OPEN) {
        const { code, message } = refusalFor('cap-reached');
        return [setBack({ kind: 'refusal', step: 'build', code, message })];
      }
      const { day, limitUsd } = command.gate.cap;
      return [create(CaseHeldSchema, { reason: 'cap-reached', shortfall: { day, limitUsd } })];
    }
    case 'FollowDecision':
      return followDecision(state, command.facts, nowMs);
    case 'Verify':
      return verify(state, command.request);
    case 'Reject':
      return reject(state, command.reason, context);
    case 'RecordCheck':
      return recordCheck(command.record, context);
    case 'Close':
      if (state.merging) return actor.kind === 'member' ? mergeUnderWay() : [];
      return [...endOffer(state), create(CaseEndedSchema, { reason: command.reason, atMs: nowMs })];
  }
}

function changeBy(event: Exclude<CaseEvent, CaseOpened>, state: Case): Partial<Case> {
  const { build } = state;
  const goesOn = { held: undefined, setback: undefined };
  switch (event.$typeName) {
    case 'suture.case.v1.CaseRepeated':
      return afterRepeat(state, event);
    case 'suture.case.v1.CaseEdited':
      return afterEdit(state, event);
    case 'suture.case.v1.CaseHeld': {
      const { reason, shortfall } = event;
      const held = HOLD_REASONS.find((each) => each === reason);
      return shortfall ? { ...afterStop(state), held, shortfall, buildAsked: standingWishOf(state) } : { held };
    }
    case 'suture.case.v1.ScopeRequested':
      return { ...goesOn, scoping: { scopeId: present(event.request).scopeId, deadlineMs: event.deadlineMs } };
    case 'suture.case.v1.CaseScoped': {
      const method = FIX_METHODS.find((each) => each === event.method);
      return { scoping: undefined, brief: { scopeId: event.scopeId, blob: event.briefBlob }, method };
    }
    case 'suture.case.v1.BuildAsked':
      return { ...goesOn, buildAsked: event };
    case 'suture.case.v1.BuildRequested': {
      const begun = { requested: event, running: true, awaitsApproval: false, attempts: 0, retries: [] };
      return { ...goesOn, ...UNBUILT, build: begun, fixRequestId: event.requestId };
    }
    case 'suture.case.v1.BuildMoved':
      return { build: build && { ...build, running: event.running, awaitsApproval: event.awaitsApproval } };
    case 'suture.case.v1.BuildRetried':
      return { ...goesOn, build: build && { ...build, running: true, retries: [...build.retries, event] } };
    case 'suture.case.v1.CasePullRequestSeen':
      return afterSighting(state, event);
    case 'suture.case.v1.CaseChecked':
      return afterVerdict(state, event);
    case 'suture.case.v1.CaseCheckRecorded':
      return { recorded: [...state.recorded.filter(({ name }) => name !== event.name), event] };
    case 'suture.case.v1.CaseSetBack': {
      const { kind, step, code, message } = event;
      const stops = step === 'scope' || step === 'build';
      return { ...(stops && afterStop(state)), setback: { kind, step, code, message } as Setback };
    }
    case 'suture.case.v1.MergeOffered':
      return { offer: event };
    case 'suture.case.v1.OfferEnded':
      return { offer: undefined };
    case 'suture.lane.v1.RunAdmitted':
      return { setback: undefined, verifying: present(event.request).runId };
    case 'suture.case.v1.VerificationEnded':
      return { verifying: undefined };
    case 'suture.case.v1.MergeAsked':
      return { setback: undefined, offer: undefined, missed: undefined, merging: event, lastMergeId: event.mergeId };
    case 'suture.case.v1.MergeMissed':
      return { merging: undefined, missed: event };
    case 'suture.case.v1.CaseRejected':
      return { ...goesOn, ...UNBUILT, ...UNDECIDED, brief: undefined, rejections: [...state.rejections, event] };
    case 'suture.case.v1.CaseMerged':
      return { ...goesOn, ...UNDECIDED, merge: event, build: build && { ...build, running: false } };
    case 'suture.case.v1.CaseWindowSeen':
      return afterWindow(state, event);
    case 'suture.case.v1.CaseEnded':
      return { ...goesOn, scoping: undefined, ended: event };
  }
}

/** A person's build that the cap cut short is still asked for. */
function standingWishOf({ buildAsked, build, pullRequest }: Case): BuildAsked | undefined {
  if (!build || build.requested.unattended || pullRequest) return buildAsked;
  const { requester, hold } = build.requested;
  return create(BuildAskedSchema, { requester, hold });
}
