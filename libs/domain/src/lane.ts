import {
  type CommentQueued,
  type CommentsDropped,
  create,
  Goal,
  type HelpRequested,
  HelpRequestedSchema,
  present,
  type PullRequestState,
  type RequestRefused,
  RequestRefusedSchema,
  type RunAdmitted,
  RunAdmittedSchema,
  type RunRequest,
  type ScanDeferred,
  ScanDeferredSchema,
  Wish,
} from '#events';
import { NO_WRITE_ACCESS, objectionToRequester, objectionToRun } from './admission.js';
import { type Ask, type Install, pullRequestOf, requestFor } from './ask.js';
import { describeActor } from './authority.js';
import type { CommentTrigger } from './comment-trigger.js';
import { type Decider, Refusal } from './decider.js';
import { deriveId } from './ids.js';
import { MINUTE_MS, RUN_LIMIT_MINUTES } from './limits.js';
import { nextStep } from './next-step.js';
import { awaitsApproval, type StartedRun } from './run.js';
import { scans } from './scan-schedule.js';
import { verifyingRequest } from './verification.js';
import {
  askOf,
  dropComments,
  dropUnmatched,
  objectionToRevision,
  queueComment,
  refusalOfComment,
  revisingRequest,
  type StandingFix,
  type WaitingComments,
} from './waiting-comments.js';

/** Far more than can be in flight, which is all that can be redelivered. */
const REMEMBERED_REQUESTS = 500;
const REMEMBERED_UNDOS = 200;

const GOALS = new Map([
  [Wish.FIX, Goal.FIX],
  [Wish.SCAN, Goal.SCAN],
  [Wish.UNDO, Goal.UNDO],
]);

type Push = Pick<ScanDeferred, 'push'> & { readonly pullRequest: PullRequestState };

/** A tracked branch is due for a scan, as judged when `afterRunId` was the lane's latest run. */
interface ScanHead {
  readonly type: 'ScanHead';
  readonly branch: string;
  readonly commit: string;
  readonly afterRunId: string | undefined;
}

export type LaneRequest =
  | ScanHead
  | { readonly type: 'Sift'; readonly triggers: readonly CommentTrigger[] }
  | { readonly type: 'Ask'; readonly ask: Ask }
  | ({ readonly type: 'Push' } & Push)
  /** Starts a run for the comments that wait. `fix` was read while `afterRunId` was the latest, and had ended. */
  | { readonly type: 'Revise'; readonly fix: StandingFix; readonly afterRunId: string | undefined }
  /** Starts the scan that waited for a run to end. */
  | { readonly type: 'Resume' };

type Command = LaneRequest &
  Install & {
    readonly repositoryId: string;
    /** Those of `runIdsToRead` that have started, as the log has them. */
    readonly runs: readonly StartedRun[];
    /** The push that was waiting when they were read. */
    readonly deferredPush?: number;
  };

export interface LaneState extends WaitingComments {
  readonly latest?: RunRequest;
  /** What re-running all checks repeats. */
  readonly repeatable?: Wish;
  readonly fixRuns: readonly { readonly runId: string; readonly atMs: number }[];
  readonly undoRunIds: readonly string[];
  readonly push: number;
  readonly deferred?: Push;
  readonly requestIds: readonly string[];
  /** Those who have been told that they lack write access. */
  readonly toldRequesters: readonly string[];
}

type Event = RunAdmitted | RequestRefused | HelpRequested | ScanDeferred | CommentQueued | CommentsDropped;

export const lane: Decider<LaneState, Command, Event> = {
  aggregate: 'lane',
  initial: { fixRuns: [], undoRunIds: [], push: 0, requestIds: [], toldRequesters: [], waiting: [], toldCodes: [] },

  decide(command, state, { nowMs }) {
    switch (command.type) {
      case 'Ask':
        return answer(command.ask, command, state, nowMs);
      case 'Revise':
        return command.afterRunId === state.latest?.runId ? revise(command, state, nowMs) : [];
      case 'Push':
        // Pushes arrive in no set order, and only the newest matters.
        return command.push > state.push ? scanPush(command, command, state, nowMs) : [];
      case 'Sift':
        return dropUnmatched(state, command.triggers);
      case 'ScanHead':
        return scanHead(command, command, state, nowMs);
      case 'Resume':
        if (!state.deferred || state.deferred.push !== command.deferredPush || unended(command, state, nowMs))
          return [];
        return scanPush(state.deferred, command, state, nowMs);
    }
  },

  evolve(state, event) {
    const including = (requestId: string): string[] => [...state.requestIds, requestId].slice(-REMEMBERED_REQUESTS);
    switch (event.$typeName) {
      case 'suture.lane.v1.RunAdmitted': {
        const request = present(event.request);
        const push = Math.max(state.push, event.push);
        return { ...withRun(state, request), push, deferred: undefined, requestIds: including(request.runId) };
      }
      case 'suture.lane.v1.ScanDeferred':
        return { ...state, push: event.push, deferred: { push: event.push, pullRequest: present(event.pullRequest) } };
      case 'suture.lane.v1.HelpRequested':
        return { ...state, requestIds: including(event.requestId) };
      case 'suture.lane.v1.RequestRefused': {
        const told = event.code === NO_WRITE_ACCESS ? [describeActor(present(event.requester))] : [];
        const toldCodes = event.ofComment ? [...state.toldCodes, event.code] : state.toldCodes;
        return {
          ...state,
          requestIds: including(event.requestId),
          toldRequesters: [...state.toldRequesters, ...told],
          toldCodes,
        };
      }
      case 'suture.lane.v1.CommentQueued':
        return { ...state, requestIds: including(event.requestId), waiting: [...state.waiting, event] };
      case 'suture.lane.v1.CommentsDropped':
        return { ...state, waiting: state.waiting.filter(({ requestId }) => !event.requestIds.includes(requestId)) };
    }
  },
};

/** A pull request has a lane of its own; other runs share their branch's. */
export function laneIdOf(repositoryId: string, pullRequest: number | undefined, branch: string): string {
  return deriveId('lane', repositoryId, pullRequest || branch);
}

/** The id of the run that the request may start. Undefined when it can start none. */
export function runIdFor(
  repositoryId: string,
  request: LaneRequest,
  { deferred, waiting }: LaneState,
): string | undefined {
  if (request.type === 'Revise' || request.type === 'Sift') return waiting[0]?.requestId;
  if (request.type === 'Ask') return request.ask.runId;
  if (request.type === 'ScanHead') return runIdOfScan(repositoryId, request);
  const push = request.type === 'Push' ? request : deferred;
  return push && runIdOfPush(repositoryId, push);
}

function runIdOfPush(repositoryId: string, { pullRequest, push }: Push): string {
  return deriveId('run', repositoryId, 'push', pullRequest.number, push);
}

function runIdOfScan(repositoryId: string, { branch, afterRunId = '' }: ScanHead): string {
  return deriveId('run', repositoryId, 'scan', branch, afterRunId);
}

/** The runs that a decision depends on, oldest fix first. */
export function runIdsToRead(request: LaneRequest, { latest, fixRuns, undoRunIds }: LaneState): string[] {
  const isUndo = request.type === 'Ask' && request.ask.wish === Wish.UNDO;
  const earlier = isUndo ? [...fixRuns.map(({ runId }) => runId), ...undoRunIds] : [];
  return [...new Set([...earlier, ...(latest ? [latest.runId] : [])])];
}

function answer(asked: Ask, command: Command, state: LaneState, nowMs: number): Event[] {
  const { settings, runs } = command;
  const wish = asked.wish === Wish.REPEAT ? state.repeatable : asked.wish;
  if (wish === undefined || state.requestIds.includes(asked.runId)) return [];
  const ask = { ...asked, wish };
  const reply = { requestId: ask.runId, repositoryId: ask.repositoryId, pullRequest: pullRequestOf(ask)?.number };
  const refused = ({ code, message }: Refusal): Event[] =>
    // Otherwise anyone at all could spend the budget for comments.
    code === NO_WRITE_ACCESS && state.toldRequesters.includes(describeActor(ask.requester))
      ? []
      : [create(RequestRefusedSchema, { ...reply, code, message, requester: ask.requester })];

  const unwelcome = objectionToRequester(ask, settings);
  if (unwelcome) return wish === Wish.REVISE && unwelcome.code !== NO_WRITE_ACCESS ? [] : refused(unwelcome);
  if (wish === Wish.REVISE) {
    const queued = queueComment(ask, state);
    return queued instanceof Refusal ? refusalOfComment(ask, queued, state) : [queued];
  }
  if (wish === Wish.HELP) return [create(HelpRequestedSchema, reply)];

  const running = unended(command, state, nowMs);
  const isScanningBranch = !pullRequestOf(ask) && running?.automatic;
  // The scan that is under way answers the request.
  if (wish === Wish.SCAN && isScanningBranch && scans(running, ask.place.headCommit, settings)) return [];
  const history = {
    blockingRunId: running && !running.automatic ? running.runId : undefined,
    fixRunsAtMs: state.fixRuns.map(({ atMs }) => atMs),
    undoableCommit: wish === Wish.UNDO ? latestStandingFix(runs) : undefined,
  };
  const objection = objectionToRun(ask, history, settings, nowMs);
  if (objection) return refused(objection);
  // It writes no check, so a scan that is under way goes on to write its own.
  if (wish === Wish.VERIFY) return [create(RunAdmittedSchema, { request: verifyingRequest(ask, command, nowMs) })];
  const request = requestFor(ask, present(GOALS.get(wish)), command, nowMs);
  const revertedCommit = history.undoableCommit ?? '';
  // An undo examines nothing and may change nothing, so the head still needs its scan.
  const superseded = wish === Wish.UNDO ? undefined : running;
  return [create(RunAdmittedSchema, { request: { ...request, revertedCommit }, superseded })];
}

function revise(command: Command & { type: 'Revise' }, state: LaneState, nowMs: number): Event[] {
  const { repositoryId, settings, fix } = command;
  const [first] = state.waiting;
  const running = unended(command, state, nowMs);
  if (!first || (running && !running.automatic)) return [];
  if (!settings.enabled || !(fix.pullRequest.open || fix.unreadable)) return [dropComments(state)];
  const ask = askOf(first, repositoryId, fix);
  const history = {
    blockingRunId: undefined,
    fixRunsAtMs: state.fixRuns.map(({ atMs }) => atMs),
    undoableCommit: undefined,
  };
  const objection = objectionToRevision(command) ?? objectionToRun(ask, history, settings, nowMs);
  if (objection) return [dropComments(state), ...refusalOfComment(ask, objection, state)];
  return [create(RunAdmittedSchema, { request: revisingRequest(ask, state, command, nowMs), superseded: running })];
}

function scanPush({ push, pullRequest }: Push, command: Command, state: LaneState, nowMs: number): Event[] {
  const { repositoryId, settings, runs } = command;
  if (!settings.enabled || !settings.scanOnPush || !pullRequest.open) return [];
  const { latest } = state;
  const hasCheck = [latest?.goal !== Goal.UNDO && latest?.commit, ...runs.map(commitPushedBy)];
  if (hasCheck.includes(pullRequest.headCommit) && latest?.baseCommit === pullRequest.mergeBaseCommit) return [];

  const running = unended(command, state, nowMs);
  if (running && !running.automatic) return [create(ScanDeferredSchema, { pullRequest, push })];
  const request = automaticScan(runIdOfPush(repositoryId, { push, pullRequest }), pullRequest, command, nowMs);
  return [create(RunAdmittedSchema, { request, superseded: running, push })];
}

function scanHead(due: ScanHead, command: Command, state: LaneState, nowMs: number): Event[] {
  const running = unended(command, state, nowMs);
  if (!command.settings.enabled || state.latest?.runId !== due.afterRunId || running?.automatic === false) return [];
  const place = { headBranch: due.branch, headCommit: due.commit };
  const request = automaticScan(runIdOfScan(command.repositoryId, due), place, command, nowMs);
  return [create(RunAdmittedSchema, { request, superseded: running })];
}

function automaticScan(runId: string, place: Ask['place'], command: Command, nowMs: number): RunRequest {
  const { repositoryId } = command;
  const requester = { kind: 'service', name: 'triggers' } as const;
  const ask = { runId, repositoryId, requester, requesterCanWrite: true, wish: Wish.SCAN, place };
  return { ...requestFor(ask, Goal.SCAN, command, nowMs), automatic: true };
}

function unended({ runs }: Command, { latest }: LaneState, nowMs: number): RunRequest | undefined {
  const started = runs.find((run) => run.request.runId === latest?.runId);
  return latest && isUnderWay(latest, started, nowMs) ? latest : undefined;
}

/** A run past its deadline holds nothing up, even one that never managed to start. Nor does a held fix. */
export function isUnderWay({ deadlineMs }: RunRequest, started: StartedRun | undefined, nowMs: number): boolean {
  return !(started && (started.ended || awaitsApproval(started))) && nowMs < deadlineMs;
}

function commitPushedBy(run: StartedRun): string | undefined {
  const { publication } = nextStep(run);
  return (publication?.$typeName === 'suture.publication.v1.FixPublished' && publication.commit) || undefined;
}

function latestStandingFix(runs: readonly StartedRun[]): string | undefined {
  const reverted = runs
    .filter((run) => nextStep(run).publication?.$typeName === 'suture.publication.v1.FixReverted')
    .map(({ request }) => request.revertedCommit);
  return runs.map(commitPushedBy).findLast((commit) => commit && !reverted.includes(commit));
}

function withRun(state: LaneState, latest: RunRequest): LaneState {
  const { runId, goal, pullRequest, deadlineMs } = latest;
  if (goal === Goal.UNDO)
    return { ...state, latest, undoRunIds: [...state.undoRunIds, runId].slice(-REMEMBERED_UNDOS) };
  if (goal === Goal.VERIFY) return { ...state, latest };
  if (goal === Goal.SCAN) return { ...state, latest, repeatable: Wish.SCAN };
  const round = pullRequest ? [{ runId, atMs: deadlineMs - RUN_LIMIT_MINUTES * MINUTE_MS }] : [];
  const fixRuns = [...state.fixRuns, ...round];
  if (!latest.revision) return { ...state, latest, repeatable: Wish.FIX, fixRuns };
  return {
    ...state,
    latest,
    fixRuns,
    waiting: state.waiting.slice(latest.revision.commentBlobs.length),
    toldCodes: [],
  };
}
