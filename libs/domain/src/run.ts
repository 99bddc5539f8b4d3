import {
  create,
  present,
  type RunEnded,
  RunEndedSchema,
  type RunRequest,
  type RunStarted,
  RunStartedSchema,
  RunStatus,
  type StepAnswered,
  StepAnsweredSchema,
} from '#events';
import { HOLD_DAYS } from './approval.js';
import { minutesFor } from './ask.js';
import { publicNameOf } from './authority.js';
import { type Decider, refuse } from './decider.js';
import { MINUTE_MS } from './limits.js';
import { type Answer, nextStep, type Progress, type Step } from './next-step.js';
import { isRepeat } from './own-pull-request.js';

export const RUN_STATUSES = ['running', 'awaiting-approval', 'completed', 'failed', 'cancelled'] as const;

export interface StartedRun extends Progress {
  readonly requestedStepIds: readonly string[];
  readonly ended?: RunEnded;
}

type Command =
  | { readonly type: 'Start'; readonly request: RunRequest }
  | { readonly type: 'Answer'; readonly stepId: string; readonly answer: Answer }
  | {
      readonly type: 'Conclude';
      readonly resultBlob: string;
      readonly failure: string | null;
      readonly continuedAs?: string;
    }
  | { readonly type: 'Cancel'; readonly resultBlob: string; readonly repositoryId: string; readonly isHeldUp?: boolean }
  | { readonly type: 'Fail'; readonly resultBlob: string; readonly reason: string }
  | { readonly type: 'Supersede'; readonly by: RunRequest }
  | { readonly type: 'CallOff'; readonly resultBlob: string; readonly reason: string; readonly isHeldUp?: boolean }
  | { readonly type: 'Expire'; readonly resultBlob: string; readonly pause: Pause };

interface Pause {
  readonly paused: boolean;
  readonly resumedAtMs: number;
}

type Event = RunStarted | Step | StepAnswered | RunEnded;

export const run: Decider<StartedRun | undefined, Command, Event> = {
  aggregate: 'run',
  initial: undefined,

  decide(command, state, { actor, nowMs }) {
    if (command.type === 'Start') {
      return state ? [] : withNextSteps(state, create(RunStartedSchema, { request: command.request }));
    }
    if (command.type === 'Cancel') {
      if (state?.request.repositoryId !== command.repositoryId) return refuse('NOT_FOUND', 'There is no such run.');
      if (state.ended) return refuse('ALREADY_ENDED', 'This run has already ended.');
      // One that a pause holds up has written nothing, and the gate will see that it has ended.
      if (isPublishing(state) && !command.isHeldUp) {
        return refuse('ALREADY_PUBLISHING', 'This run is already publishing its fix, so it is too late to cancel.');
      }
      return [ended(RunStatus.CANCELLED, `Cancelled by ${publicNameOf(actor)}.`, command.resultBlob)];
    }
    if (!state || state.ended) return [];

    switch (command.type) {
      case 'Answer': {
        const { stepId, answer } = command;
        const awaited = state.requestedStepIds.includes(stepId) && !(stepId in state.answers);
        return awaited ? withNextSteps(state, create(StepAnsweredSchema, { stepId, answer: tagged(answer) })) : [];
      }
      case 'Conclude':
        return nextStep(state).due.length > 0 ? [] : [concluded(state, command)];
      case 'CallOff':
        return isPublishing(state) && !command.isHeldUp
          ? []
          : [ended(RunStatus.CANCELLED, command.reason, command.resultBlob)];
      case 'Fail':
        return [failed(state, command.reason, command.resultBlob)];
      case 'Supersede': {
        const by = command.by.automatic ? 'A newer push' : 'A request for a run';
        return [ended(RunStatus.CANCELLED, `${by} took the place of this automatic scan.`, '')];
      }
      case 'Expire': {
        const reason = `The run did not finish within ${minutesFor(state.request)} minutes.`;
        return nowMs < deadlineOf(state, command.pause, nowMs) ? [] : [failed(state, reason, command.resultBlob)];
      }
    }
  },

  evolve(state, event) {
    if (event.$typeName === 'suture.run.v1.RunStarted') {
      return { request: present(event.request), requestedStepIds: [], answers: {} };
    }
    if (!state) return state;
    switch (event.$typeName) {
      case 'suture.run.v1.StepAnswered':
        return { ...state, answers: { ...state.answers, [event.stepId]: present(event.answer.value) } };
      case 'suture.run.v1.RunEnded':
        return { ...state, ended: event };
      default:
        return { ...state, requestedStepIds: [...state.requestedStepIds, event.stepId] };
    }
  },
};

/** The event, and the steps that it makes due, as one decision: a crash cannot fall between them. */
function withNextSteps(state: StartedRun | undefined, event: RunStarted | StepAnswered): Event[] {
  const next = present(run.evolve(state, event));
  return [event, ...nextStep(next).due.filter(({ stepId }) => !next.requestedStepIds.includes(stepId))];
}

export function awaitsApproval(state: StartedRun): boolean {
  return !state.ended && nextStep(state).due[0]?.$typeName === 'suture.run.v1.ApprovalRequested';
}

/** Time spent waiting for a person, or for writes to be resumed, does not count. Ask again when it comes. */
export function deadlineOf(state: StartedRun, { paused, resumedAtMs }: Pause, nowMs: number): number {
  const limitMs = minutesFor(state.request) * MINUTE_MS;
  if (awaitsApproval(state) || (paused && isPublishing(state))) return nowMs + limitMs;
  const { approval } = nextStep(state);
  const grantedAtMs = approval?.$typeName === 'suture.approval.v1.ApprovalGranted' ? approval.grantedAtMs : -Infinity;
  return Math.max(
    state.request.deadlineMs,
    grantedAtMs + limitMs,
    isPublishing(state) && resumedAtMs ? resumedAtMs + limitMs : 0,
  );
}

function concluded(state: StartedRun, { resultBlob, failure, continuedAs }: Command & { type: 'Conclude' }): RunEnded {
  const { approval, publication } = nextStep(state);
  if (publication?.$typeName === 'suture.publication.v1.PublicationRefused' && isRepeat(publication)) {
    return ended(RunStatus.CANCELLED, publication.message, resultBlob);
  }
  if (approval?.$typeName === 'suture.approval.v1.ApprovalDiscarded') {
    return ended(RunStatus.CANCELLED, `Discarded by ${approval.discardedBy}. ${approval.reason}`.trim(), resultBlob);
  }
  if (approval?.$typeName === 'suture.approval.v1.ApprovalExpired') {
    return ended(
      RunStatus.CANCELLED,
      `Nobody approved it within ${HOLD_DAYS} days. Re-run it to start afresh.`,
      resultBlob,
    );
  }
  if (continuedAs) {
    const reason = `Approved. ${state.request.branch} has moved, so run ${continuedAs} checks the fix as merged onto it.`;
    return { ...ended(RunStatus.COMPLETED, reason, resultBlob), continuedAs };
  }
  return ended(failure === null ? RunStatus.COMPLETED : RunStatus.FAILED, failure ?? '', resultBlob);
}

function isPublishing(state: StartedRun): boolean {
  const { due, publication } = nextStep(state);
  return publication !== undefined || due.some((step) => step.$typeName === 'suture.run.v1.PublicationRequested');
}

function failed(state: StartedRun, reason: string, resultBlob: string): RunEnded {
  const doubt = isPublishing(state) ? ' It was publishing its fix, which may have reached the repository.' : '';
  return ended(RunStatus.FAILED, reason + doubt, resultBlob);
}

function ended(status: RunStatus, reason: string, resultBlob: string): RunEnded {
  return create(RunEndedSchema, { status, reason, resultBlob });
}

function tagged(value: Answer): StepAnswered['answer'] {
  switch (value.$typeName) {
    case 'suture.scan.v1.ScanCompleted':
      return { case: 'scanCompleted', value };
    case 'suture.fix.v1.FixProposed':
      return { case: 'fixProposed', value };
    case 'suture.fix.v1.FixDeclined':
      return { case: 'fixDeclined', value };
    case 'suture.verdict.v1.VerdictReached':
      return { case: 'verdictReached', value };
    case 'suture.approval.v1.ApprovalGranted':
      return { case: 'approvalGranted', value };
    case 'suture.approval.v1.ApprovalDiscarded':
      return { case: 'approvalDiscarded', value };
    case 'suture.approval.v1.ApprovalExpired':
      return { case: 'approvalExpired', value };
    case 'suture.publication.v1.FixPublished':
      return { case: 'fixPublished', value };
    case 'suture.publication.v1.FixReverted':
      return { case: 'fixReverted', value };
    case 'suture.publication.v1.PublicationSkipped':
      return { case: 'publicationSkipped', value };
    case 'suture.publication.v1.PublicationRefused':
      return { case: 'publicationRefused', value };
  }
}
