import {
  create,
  type NotificationAttempted,
  NotificationAttemptedSchema,
  type NotificationCancelled,
  NotificationCancelledSchema,
  type NotificationQueued,
  NotificationQueuedSchema,
} from '#events';
import { type Decider, type Refusal, refuse } from './decider.js';
import { HOUR_MS, MINUTE_MS } from './limits.js';

/** The waits between attempts: eight attempts in about a day. */
const BACK_OFF_MS = [5000, MINUTE_MS, 5 * MINUTE_MS, 30 * MINUTE_MS, 2 * HOUR_MS, 6 * HOUR_MS, 15 * HOUR_MS];

export const NOTIFICATION_STATUSES = ['pending', 'delivered', 'failed', 'cancelled'] as const;

/** What came of one request to a channel's endpoint. */
export interface EndpointAnswer {
  readonly httpStatus?: number;
  /** Undefined when it was delivered. */
  readonly failure?: string;
  /** Whether the same request would fail again. */
  readonly isFinal?: boolean;
  readonly retryAfterMs?: number;
}

interface Notification {
  readonly message: NotificationQueued;
  readonly isDelivered: boolean;
  /** Those that a member asked for do not count. */
  readonly attempts: number;
  /** Undefined once no attempt is to come. */
  readonly dueAtMs?: number;
}

export type NotificationMessage = Pick<
  NotificationQueued,
  'channelId' | 'channelName' | 'summary' | 'bodyBlob' | 'atMs'
>;

type Command =
  | { readonly type: 'Queue'; readonly message: NotificationMessage; readonly isTest: boolean }
  | { readonly type: 'Record'; readonly answer: EndpointAnswer; readonly manual: boolean }
  | { readonly type: 'Cancel' };

type Event = NotificationQueued | NotificationAttempted | NotificationCancelled;

export const notification: Decider<Notification | undefined, Command, Event> = {
  aggregate: 'notification',
  initial: undefined,

  decide(command, state, { nowMs }) {
    if (command.type === 'Queue') {
      const dueAtMs = command.isTest ? undefined : nowMs;
      return state ? [] : [create(NotificationQueuedSchema, { ...command.message, dueAtMs })];
    }
    if (!state) return unknownNotification();
    if (command.type === 'Cancel') return state.dueAtMs === undefined ? [] : [create(NotificationCancelledSchema)];

    const { answer, manual } = command;
    const { httpStatus, failure } = answer;
    const dueAtMs = nextAttemptOf(state, answer, manual, nowMs);
    const undelivered = dueAtMs === undefined ? 'failed' : 'pending';
    const status = failure === undefined || state.isDelivered ? 'delivered' : undelivered;
    return [create(NotificationAttemptedSchema, { status, httpStatus, failure, manual, dueAtMs })];
  },

  evolve(state, event) {
    if (event.$typeName === 'suture.notification.v1.NotificationQueued') {
      return { message: event, isDelivered: false, attempts: 0, dueAtMs: event.dueAtMs };
    }
    if (!state) return state;
    if (event.$typeName === 'suture.notification.v1.NotificationCancelled') return { ...state, dueAtMs: undefined };
    const attempts = state.attempts + (event.manual ? 0 : 1);
    return { ...state, isDelivered: event.status === 'delivered', attempts, dueAtMs: event.dueAtMs };
  },
};

export function unknownNotification(): Refusal {
  return refuse('NOT_FOUND', 'There is no such notification. `suture notifications log` shows them.');
}

function nextAttemptOf(
  { attempts, dueAtMs }: Notification,
  { failure, isFinal, retryAfterMs = 0 }: EndpointAnswer,
  manual: boolean,
  nowMs: number,
): number | undefined {
  if (failure === undefined || isFinal) return undefined;
  if (manual) return dueAtMs;
  const waitMs = BACK_OFF_MS[attempts];
  return waitMs === undefined ? undefined : nowMs + Math.max(waitMs, retryAfterMs);
}
