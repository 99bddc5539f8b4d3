import * as events from '#events';
import { ApprovalKind, create, present } from '#events';
import { type Approval, approves } from '../approval.js';
import { type Decider, type DecisionContext, type Refusal, refuse } from '../decider.js';
import { MINUTE_MS } from '../limits.js';
import { actionDigestOf, type Job, type JobReport } from './job.js';
import { catalogued, type Runner } from './runner.js';

const DROPPED = ['rejected', 'expired', 'cancelled', 'refused'] as const;
const OPEN = ['proposed', 'approved', 'running'] as const;
export const ACTION_STATUSES = [...OPEN, 'succeeded', 'failed', 'unknown', ...DROPPED] as const;
export type ActionStatus = (typeof ACTION_STATUSES)[number];

/** A runner calls several times within this, also while it works. */
export const RUNNER_SILENCE_MS = 90_000;
/** For a command that has timed out to end, and for its result to arrive. */
const REPORT_WITHIN_MS = MINUTE_MS;

export interface Action {
  readonly proposed: events.ActionProposed;
  readonly status: ActionStatus;
  /** Why it stands so, where the status does not say. */
  readonly reason: string;
  readonly approved?: events.ActionApproved;
  readonly started?: events.ActionStarted;
  readonly finished?: events.ActionFinished;
  readonly settled?: events.ActionSettled;
  readonly watched?: events.ActionWatched;
}

/** What an action depends on, as it is now. */
export interface ActionFacts {
  readonly runner: Runner | undefined;
  readonly approval: Approval | undefined;
  readonly caseHasEnded: boolean;
  readonly lastContactMs: number;
}

type Report =
  | Exclude<JobReport, { outcome: 'finished' }>
  | ({ readonly outcome: 'finished' } & Pick<events.ActionFinished, 'exitCode' | 'timedOut' | 'outputBlob'>);

export type ActionCommand =
  | { readonly type: 'Propose'; readonly proposal: events.ActionProposed }
  | { readonly type: 'Follow'; readonly facts: ActionFacts }
  | { readonly type: 'Start'; readonly claimId: string; readonly facts: ActionFacts }
  | { readonly type: 'Cancel' }
  | ({ readonly type: 'Report'; readonly claimId: string } & Report)
  | { readonly type: 'Settle'; readonly succeeded: boolean; readonly note: string }
  | { readonly type: 'Watch'; readonly windowId?: string; readonly refusal?: string };

export type ActionEvent =
  | events.ActionProposed
  | events.ActionApproved
  | events.ActionDropped
  | events.ActionStarted
  | events.ActionFinished
  | events.ActionLost
  | events.ActionSettled
  | events.ActionWatched;

export const action: Decider<Action | undefined, ActionCommand, ActionEvent> = {
  aggregate: 'action',
  initial: undefined,

  decide(command, state, context) {
    if (command.type === 'Propose') return state ? [] : [command.proposal];
    return state ? decideOn(state, command, context) : unknownAction();
  },

  evolve(state, event) {
    if (event.$typeName === 'suture.action.v1.ActionProposed') {
      return { proposed: event, status: 'proposed', reason: '' };
    }
    return state && { ...state, ...changeBy(event, state) };
  },
};

export function isOpenAction({ status }: Action): boolean {
  return OPEN.some((each) => each === status);
}

export function awaitsStart({ status }: Action): boolean {
  return status === 'proposed' || status === 'approved';
}

/** Why what was proposed is no longer what its runner's catalog says, if so. */
export function objectionToProposal(proposed: events.ActionProposed, runner: Runner | undefined): string | undefined {
  const now = catalogued(runner, proposed.name);
  if (runner?.status === 'revoked') return 'Its runner was revoked.';
  if (!now) return 'Its entry was deleted from the catalog.';
  return now.revision === proposed.revision ? undefined : "Its catalog entry or its runner's token was changed.";
}

export function jobOf(id: string, { proposed: { argv, timeoutSeconds }, approved }: Action): Job {
  const { untilMs, signature } = present(approved?.seal);
  return { id, argv, timeoutSeconds, untilMs, signature };
}

/** When the clock alone could next change it. A proposal's time is kept by its approval. */
export function actionDueAtMs(state: Action, lastContactMs: number): number | undefined {
  const { status, proposed, approved, started } = state;
  if (status === 'approved') return approved?.seal?.untilMs;
  if (status !== 'running' || !started) return undefined;
  const silentAtMs = Math.max(lastContactMs, started.startedAtMs) + RUNNER_SILENCE_MS;
  return Math.min(silentAtMs, started.startedAtMs + proposed.timeoutSeconds * 1000 + REPORT_WITHIN_MS);
}

export function unknownAction(): Refusal {
  return refuse('NOT_FOUND', 'There is no such action. `suture actions list` shows them.');
}

function decideOn(
  state: Action,
  command: Exclude<ActionCommand, { type: 'Propose' }>,
  { actor, nowMs }: DecisionContext,
): ActionEvent[] | Refusal {
  const { status } = state;
  switch (command.type) {
    case 'Follow':
      return follow(state, command.facts, nowMs);
    case 'Start': {
      const { claimId, facts } = command;
      if (status === 'running' && state.started?.claimId === claimId) return [];
      return status === 'approved' && follow(state, facts, nowMs).length === 0
        ? [create(events.ActionStartedSchema, { claimId, startedAtMs: nowMs })]
        : refuse('NOT_APPROVED', 'It has no approval that still holds.');
    }
    case 'Cancel':
      return awaitsStart(state)
        ? dropped('cancelled', `Cancelled by ${actor.name}.`)
        : refuse('NOT_WAITING', `Only an action that has yet to start can be cancelled, and this is ${status}.`);
    case 'Report':
      return heed(state, command);
    case 'Settle':
      return status === 'unknown'
        ? [
            create(events.ActionSettledSchema, {
              succeeded: command.succeeded,
              note: command.note,
              settledBy: actor.name,
            }),
          ]
        : refuse('NOT_UNKNOWN', `Only an unknown result can be settled, and this is ${status}.`);
    case 'Watch':
      return state.watched
        ? []
        : [create(events.ActionWatchedSchema, { windowId: command.windowId, refusal: command.refusal })];
  }
}

/** What the runner saw counts however late it comes, and also over what a person concluded. */
function heed({ status, started, finished }: Action, report: Report & { readonly claimId: string }): ActionEvent[] {
  // A second process with the same credential cannot speak for the one that started it.
  const isItsOwn = started ? started.claimId === report.claimId : status === 'approved';
  if (!isItsOwn || finished || status === 'refused') return [];
  switch (report.outcome) {
    case 'refused':
      return dropped('refused', report.reason);
    case 'interrupted':
      return status === 'approved' || status === 'running' ? lost('Its runner stopped in the middle of it.') : [];
    case 'finished': {
      const { exitCode, timedOut, outputBlob } = report;
      return [create(events.ActionFinishedSchema, { exitCode, timedOut, outputBlob })];
    }
  }
}

function follow(state: Action, facts: ActionFacts, nowMs: number): ActionEvent[] {
  const isDue = nowMs >= (actionDueAtMs(state, facts.lastContactMs) ?? Infinity);
  if (state.status === 'running') {
    if (facts.runner?.status !== 'enrolled') return lost("Its runner's credential was revoked while it ran.");
    return isDue ? lost('Its runner has not said how it ended.') : [];
  }
  if (!awaitsStart(state)) return [];
  const { approval } = facts;
  if (approval?.discard) {
    return dropped('rejected', `Rejected by ${approval.discard.discardedBy}. ${approval.discard.reason}`.trim());
  }
  if (approval?.status === 'expired') return dropped('expired', 'Nobody decided on it within a day.');
  if (approval?.status === 'cancelled') return dropped('cancelled', 'Its approval was voided.');
  const objection = facts.caseHasEnded ? 'Its case has ended.' : objectionToProposal(state.proposed, facts.runner);
  if (objection) return dropped('cancelled', objection);
  if (isDue) return dropped('expired', 'Its runner did not pick it up in time.');
  if (state.approved || !approves(approval, ApprovalKind.ACTION, actionDigestOf(state.proposed))) return [];
  const { approver, seal } = present(approval?.grant);
  return [create(events.ActionApprovedSchema, { approver, seal })];
}

function dropped(status: (typeof DROPPED)[number], reason: string): ActionEvent[] {
  return [create(events.ActionDroppedSchema, { status, reason })];
}

function lost(reason: string): ActionEvent[] {
  return [create(events.ActionLostSchema, { reason })];
}

function changeBy(event: Exclude<ActionEvent, events.ActionProposed>, { proposed }: Action): Partial<Action> {
  switch (event.$typeName) {
    case 'suture.action.v1.ActionApproved':
      return { status: 'approved', approved: event };
    case 'suture.action.v1.ActionDropped':
      return { status: event.status as ActionStatus, reason: event.reason };
    case 'suture.action.v1.ActionStarted':
      return { status: 'running', started: event };
    case 'suture.action.v1.ActionFinished': {
      const reason = event.timedOut ? `It was ended at its timeout of ${proposed.timeoutSeconds} s.` : '';
      return { status: event.exitCode === 0 && !event.timedOut ? 'succeeded' : 'failed', reason, finished: event };
    }
    case 'suture.action.v1.ActionLost':
      return { status: 'unknown', reason: event.reason };
    case 'suture.action.v1.ActionSettled': {
      const reason = `Settled by ${event.settledBy}. ${event.note}`;
      return { status: event.succeeded ? 'succeeded' : 'failed', reason, settled: event };
    }
    case 'suture.action.v1.ActionWatched':
      return { watched: event };
  }
}
