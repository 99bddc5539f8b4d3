import {
  create,
  type RollbackRecorded,
  RollbackRecordedSchema,
  type RollbackSigned,
  RollbackSignedSchema,
  type WindowCheckRecorded,
  WindowCheckRecordedSchema,
  type WindowDeployed,
  WindowDeployedSchema,
  type WindowElapsed,
  WindowElapsedSchema,
  type WindowFailing,
  WindowFailingSchema,
  type WindowOpened,
  WindowOpenedSchema,
} from '#events';
import type { ActionStatus } from './actions/action.js';
import { type Decider, type Refusal, refuse } from './decider.js';
import { HOUR_MS } from './limits.js';
import { EMPTY_RECORD, outcomeOfWindow, recordWith, type WindowCheck, type WindowRecord } from './window-outcome.js';

export const WINDOW_HOURS = { min: 1, max: 336 } as const;
/** Of people's checks, and apart from those, of guard runs that found nothing. */
export const MAX_WINDOW_CHECKS = 500;
/** Of a case or a deployment that names none. */
export const USUAL_ENVIRONMENT = 'production';

export const WINDOW_STATES = ['watching', 'elapsed', 'rolled-back'] as const;
export const WINDOW_SOURCES = ['merge', 'hand', 'action'] as const;

export interface RecoveryWindow {
  readonly subject: WindowOpened;
  readonly state: (typeof WINDOW_STATES)[number];
  /** The latest news of its environment. */
  readonly deployment?: WindowDeployed;
  readonly record: WindowRecord;
  readonly rollback?: RollbackRecorded;
  readonly receiptBlob?: string;
}

export interface WindowSubject extends Pick<
  WindowOpened,
  'caseId' | 'repositoryId' | 'environment' | 'service' | 'digest' | 'commit'
> {
  readonly source: (typeof WINDOW_SOURCES)[number];
  readonly actionId?: string;
}

type Deployed = Pick<WindowDeployed, 'holdsFix' | 'commit' | 'pointer' | 'deployedAtMs'>;

export type WindowCommand =
  | { readonly type: 'Open'; readonly subject: WindowSubject; readonly hours: number; readonly pointer?: string }
  | ({ readonly type: 'Deploy' } & Deployed)
  | { readonly type: 'Record'; readonly check: WindowCheck }
  /** With what each probe's readings come to. `deployedSinceMs` is what those were judged by. */
  | { readonly type: 'Close'; readonly probes: readonly WindowCheck[]; readonly deployedSinceMs: number | undefined }
  /** How the action that opened it stands now. */
  | { readonly type: 'FollowAction'; readonly status: ActionStatus }
  | { readonly type: 'RollBack'; readonly digest: string; readonly reason: string; readonly pointer: string }
  | { readonly type: 'Sign'; readonly receiptBlob: string };

type Event =
  | WindowOpened
  | WindowDeployed
  | WindowCheckRecorded
  | WindowFailing
  | WindowElapsed
  | RollbackRecorded
  | RollbackSigned;

export const NOT_WATCHING = 'NOT_WATCHING';

export const recoveryWindow: Decider<RecoveryWindow | undefined, WindowCommand, Event> = {
  aggregate: 'window',
  initial: undefined,

  decide(command, window, { actor, nowMs }) {
    // A redelivered merge must not restart the clock.
    if (command.type === 'Open') return window ? [] : open(command, nowMs);
    if (!window) return unknownWindow();
    switch (command.type) {
      case 'Deploy':
        return objectionToRecording(window, nowMs) ?? deploy(window, command, nowMs);
      case 'Record':
        // A probe that was read in time may answer after it.
        return (
          objectionToRecording(window, command.check.kind === 'probe' ? 0 : nowMs) ?? record(window, command.check)
        );
      case 'Close':
        return window.state === 'watching' && nowMs >= window.subject.closesAtMs ? close(window, command) : [];
      case 'FollowAction':
        return followAction(window, command.status);
      case 'RollBack': {
        if (window.state === 'rolled-back') return refuse('ALREADY_ROLLED_BACK', 'Its rollback is recorded already.');
        const { digest, reason, pointer } = command;
        const recorded = { recordedBy: actor.name, recordedAtMs: nowMs };
        return [create(RollbackRecordedSchema, { ...placeOf(window.subject), digest, reason, pointer, ...recorded })];
      }
      case 'Sign':
        return window.rollback && !window.receiptBlob ? [create(RollbackSignedSchema, command)] : [];
    }
  },

  evolve(window, event) {
    if (event.$typeName === 'suture.window.v1.WindowOpened') {
      return { subject: event, state: 'watching', record: EMPTY_RECORD };
    }
    if (!window) return window;
    switch (event.$typeName) {
      case 'suture.window.v1.WindowDeployed':
        return { ...window, deployment: event };
      case 'suture.window.v1.WindowCheckRecorded':
        return { ...window, record: recordWith(window.record, event as WindowCheck) };
      case 'suture.window.v1.WindowFailing':
        return { ...window, record: { ...window.record, failure: event.reason } };
      case 'suture.window.v1.WindowElapsed':
        return { ...window, state: 'elapsed' };
      case 'suture.window.v1.RollbackRecorded':
        return { ...window, state: 'rolled-back', rollback: event };
      case 'suture.window.v1.RollbackSigned':
        return { ...window, receiptBlob: event.receiptBlob };
    }
  },
};

/** One that watches a commit stays in the repository that has the commit. */
export function movesWithCase({ commit }: { readonly commit?: string | null }): boolean {
  return !commit;
}

/** Since when the fix is known to have been in the environment without a break. */
export function deployedSinceOf({ deployment }: RecoveryWindow): number | undefined {
  return deployment?.holdsFix ? deployment.recordedAtMs : undefined;
}

/**
 * A window that can still pass has to be seen out, so that a shorter one cannot take its place. Only an action's gives
 * way, to that of the next action.
 */
export function objectionToAnotherWindow(
  last: RecoveryWindow | undefined,
  source: WindowSubject['source'] = 'hand',
): Refusal | undefined {
  if (last?.state !== 'watching' || last.record.failure) return undefined;
  if (source === 'action' && last.subject.source === 'action') return undefined;
  const remedy = source === 'action' ? 'That one decides it.' : 'Record the deployment in that.';
  return refuse('ALREADY_WATCHING', `This case has a window that is watching. ${remedy}`);
}

/** A case follows its latest window, which could otherwise pass with the fix gone. */
export function objectionToRollingBack({ subject }: RecoveryWindow, latest: RecoveryWindow): Refusal | undefined {
  return latest.subject.opensAtMs > subject.opensAtMs && latest.subject.digest === subject.digest
    ? refuse('NOT_LATEST', 'The case has a later window on this digest. Record the rollback in that.')
    : undefined;
}

export function unknownWindow(): Refusal {
  return refuse('NOT_FOUND', 'There is no such window. `suture windows list` shows them.');
}

function open({ subject, hours, pointer = '' }: Extract<WindowCommand, { type: 'Open' }>, nowMs: number): Event[] {
  const environment = subject.environment || USUAL_ENVIRONMENT;
  const times = { opensAtMs: nowMs, closesAtMs: nowMs + hours * HOUR_MS };
  const opened = create(WindowOpenedSchema, { ...subject, environment, ...times });
  if (subject.source === 'merge') return [opened];
  const deployed = { holdsFix: true, pointer, deployedAtMs: nowMs, recordedAtMs: nowMs };
  return [opened, create(WindowDeployedSchema, { ...placeOf(subject), ...deployed })];
}

function objectionToRecording({ state, subject }: RecoveryWindow, nowMs: number): Refusal | undefined {
  if (state === 'watching' && nowMs < subject.closesAtMs) return undefined;
  const fact = state === 'rolled-back' ? 'was rolled back' : 'has elapsed';
  return refuse(NOT_WATCHING, `This window ${fact}, and its record stands. Open another with \`suture windows open\`.`);
}

/** Only a change counts: a later release that still has the fix must not wipe out what the probes have covered. */
function deploy({ subject, deployment }: RecoveryWindow, news: Deployed, nowMs: number): Event[] {
  const { holdsFix, commit, pointer, deployedAtMs } = news;
  if (holdsFix === (deployment?.holdsFix ?? false) || deployedAtMs < (deployment?.deployedAtMs ?? 0)) return [];
  const deployed = { holdsFix, commit, pointer, deployedAtMs, recordedAtMs: nowMs };
  return [create(WindowDeployedSchema, { ...placeOf(subject), ...deployed })];
}

function record({ subject, record: before }: RecoveryWindow, check: WindowCheck): Event[] | Refusal {
  if (before.keys.includes(check.key)) return [];
  if (check.kind === 'person' && check.status === 'pass' && !check.pointer) {
    return refuse('EVIDENCE_REQUIRED', 'A pass needs a pointer to its evidence, such as the address of a dashboard.');
  }
  const after = recordWith(before, check);
  const isFirstFailure = !before.failure && after.failure;
  const isRoutine = check.kind === 'person' || (check.kind === 'guard' && !check.recurrenceId);
  if (isRoutine && !isFirstFailure && before.counts[check.kind] >= MAX_WINDOW_CHECKS) {
    return check.kind === 'guard' ? [] : refuse('TOO_MANY', `A window holds ${MAX_WINDOW_CHECKS} checks by people.`);
  }
  const recorded = create(WindowCheckRecordedSchema, { ...placeOf(subject), ...check });
  return isFirstFailure
    ? [recorded, create(WindowFailingSchema, { ...placeOf(subject), reason: after.failure })]
    : [recorded];
}

/** A runner's late result replaces what a person settled, so it fails even a window that has elapsed and passed. */
function followAction({ subject, state, record: { failure } }: RecoveryWindow, status: ActionStatus): Event[] {
  if (status === 'succeeded' || failure || state === 'rolled-back') return [];
  const reason = `Its action was settled as succeeded, and the runner has since reported it as ${status}.`;
  return [create(WindowFailingSchema, { ...placeOf(subject), reason })];
}

function close(window: RecoveryWindow, command: Extract<WindowCommand, { type: 'Close' }>): Event[] {
  // A deployment came in between. The next tick judges the probes anew.
  if (command.deployedSinceMs !== deployedSinceOf(window)) return [];
  const place = placeOf(window.subject);
  const checks = command.probes.filter(({ key }) => !window.record.keys.includes(key));
  return [
    ...checks.map((check) => create(WindowCheckRecordedSchema, { ...place, ...check })),
    create(WindowElapsedSchema, { ...place, ...outcomeOfWindow(checks.reduce(recordWith, window.record)) }),
  ];
}

function placeOf({ caseId, repositoryId }: Pick<WindowOpened, 'caseId' | 'repositoryId'>): object {
  return { caseId, repositoryId };
}
