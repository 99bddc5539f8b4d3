import {
  type BatchEnqueued,
  BatchEnqueuedSchema,
  create,
  type FixRequested,
  FixRequestedSchema,
  FixStage,
  present,
  type RemadeForCase,
  RemadeForCaseSchema,
  type Requester,
  RequesterSchema,
  type RunAdmitted,
} from '#events';
import { isUnattended } from './ask.js';
import { type Decider, Refusal, refuse } from './decider.js';
import { admit, nextToAdmit, objectionToRepository } from './fix-admission.js';
import { calledOff, moved, type Progression, progressOf } from './fix-request-progress.js';
import { byUrgency, type FixRequest, type PlannedPullRequest, planPullRequests, type Skipped } from './fix-request.js';
import { deriveId } from './ids.js';
import type { QueueFacts } from './queue-facts.js';

/** The queue has changed since the facts were read. */
export const QUEUE_CHANGED = 'QUEUE_CHANGED';
/** One decision is one atomic batch, so the rest waits for the next. */
const MAX_EVENTS = 500;
const REMEMBERED_BATCHES = 200;
const REMEMBERED_DISCARDS = 5000;
const REMEMBERED_WITHDRAWALS = 100;
const OVER_STAGES = [FixStage.MERGED, FixStage.WITHDRAWN, FixStage.ENDED];
const STANDING = ['stage', 'runId', 'running', 'reopenings'] as const;

export interface FixQueue {
  /** Oldest first. One that a person closed stays for good. */
  readonly requests: readonly FixRequest[];
  /** The latest whose pull requests Suture closed. One that a person reopens is among the requests again. */
  readonly withdrawn: readonly FixRequest[];
  readonly batchIds: readonly string[];
  /** The findings whose fix an administrator discarded, oldest first. Unattended work does not ask for it again. */
  readonly discardedIds: readonly string[];
  readonly revision: number;
}

/** The remediations that are asked for on one branch. */
export interface Selected {
  readonly repositoryId: string;
  readonly branch: string;
  readonly remediationIds: readonly string[];
}

interface Asker {
  readonly requester: Requester;
  readonly hold: boolean | undefined;
}

export interface BatchAsk extends Asker {
  readonly selection: readonly Selected[];
  readonly separately: boolean;
}

export type QueueCommand =
  | ({ readonly type: 'Ask'; readonly requestId: string } & Omit<Selected, 'repositoryId'> &
      Asker &
      Partial<Pick<FixRequested, 'caseId' | 'briefBlob'>>)
  /** Makes an open pull request anew. */
  | { readonly type: 'Remake'; readonly requestId: string; readonly requester: Requester }
  /** The same for a case, which counts its remakes so that it can ask again. */
  | {
      readonly type: 'RemakeForCase';
      readonly requestId: string;
      readonly requester: Requester;
      readonly remake: number;
      readonly briefBlob: string;
      readonly refutationBlobs: readonly string[];
    }
  | ({ readonly type: 'Enqueue'; readonly batchId: string } & BatchAsk)
  | { readonly type: 'CallOff'; readonly batchId: string; readonly reason: string }
  | { readonly type: 'Progress' }
  | { readonly type: 'AdmitNext' };

type Command = QueueCommand & { readonly facts: QueueFacts; readonly revision: number };
export type QueueEvent = FixRequested | RunAdmitted | BatchEnqueued | RemadeForCase | Progression;

/** One for each repository, so that its cap holds, and no remediation gets two pull requests, however many ask at once. */
export const fixQueue: Decider<FixQueue, Command, QueueEvent> = {
  aggregate: 'fix-queue',
  initial: { requests: [], withdrawn: [], batchIds: [], discardedIds: [], revision: 0 },

  decide(command, state, { nowMs }) {
    const { facts, revision } = command;
    const { requests, batchIds } = state;
    if (revision !== state.revision) return refuse(QUEUE_CHANGED, 'Another request came between. Try again.');

    switch (command.type) {
      case 'Ask': {
        const { requestId, branch, remediationIds, requester, hold, caseId, briefBlob } = command;
        if (requests.some(({ id }) => id === requestId)) return [];
        const file = remediationIds.flatMap((id) => facts.branches.get(branch)?.open.get(id) ?? [])[0]?.file;
        const fields = {
          requestId,
          repositoryId: facts.repositoryId,
          branch,
          file,
          requester,
          hold,
          caseId,
          briefBlob,
        };
        const asked = create(FixRequestedSchema, { ...fields, remediationIds: [...remediationIds] });
        const admitted =
          objectionToRepository(facts.settings, Boolean(caseId)) ?? admit(requestIn(asked), requests, facts, nowMs);
        return admitted instanceof Refusal ? admitted : [asked, admitted];
      }
      case 'Remake': {
        const request = present(requests.find(({ id }) => id === command.requestId));
        const admitted =
          objectionToRemaking(request, facts) ??
          admit({ ...request, requester: command.requester }, requests, facts, nowMs);
        return admitted instanceof Refusal ? admitted : [admitted];
      }
      case 'RemakeForCase':
        return remakeForCase(command, requests, nowMs);
      case 'Enqueue':
        return batchIds.includes(command.batchId) ? [] : enqueue(command, state);
      case 'CallOff': {
        const { batchId, reason } = command;
        const unopened = requests.filter((it) => it.batchId === batchId && it.url === '' && !it.ending);
        return [
          ...(batchIds.includes(batchId) ? [] : [create(BatchEnqueuedSchema, { batchId })]),
          ...unopened.map((it) =>
            it.stage === FixStage.WAITING ? moved(it, { stage: FixStage.ENDED, reason }) : calledOff(it, reason),
          ),
        ].slice(0, MAX_EVENTS);
      }
      case 'Progress': {
        const reopened = state.withdrawn.filter(
          ({ id, stage }) => (facts.requests.get(id)?.own?.stage ?? stage) !== stage,
        );
        return [...requests, ...reopened].flatMap((it) => progressOf(it, requests, facts, nowMs)).slice(0, MAX_EVENTS);
      }
      case 'AdmitNext': {
        const next = nextToAdmit(requests, facts);
        if (!next) return [];
        const isNew = next.stage === FixStage.WAITING;
        const requester = isNew ? next.requester : create(RequesterSchema, { kind: 'service', name: 'triggers' });
        const admitted = admit({ ...next, requester }, requests, facts, nowMs, isNew ? 'waited' : 'conflicts');
        return [
          admitted instanceof Refusal ? moved(next, { stage: FixStage.ENDED, reason: admitted.message }) : admitted,
        ];
      }
    }
  },

  evolve(state, event) {
    const { requests, batchIds } = state;
    const next = { ...state, revision: state.revision + 1 };
    const changing = (id: string, change: (request: FixRequest) => Partial<FixRequest>): FixQueue => {
      const all = [...state.withdrawn, ...requests].map((it) => (it.id === id ? { ...it, ...change(it) } : it));
      const withdrawn = all.filter(({ stage, pullRequest }) => stage === FixStage.WITHDRAWN && pullRequest > 0);
      return {
        ...next,
        requests: all.filter(({ stage }) => !OVER_STAGES.includes(stage)),
        // What one cleared can be long, and is read from its pull request again.
        withdrawn: withdrawn.slice(-REMEMBERED_WITHDRAWALS).map((it) => ({ ...it, cleared: [] })),
      };
    };

    switch (event.$typeName) {
      case 'suture.fix_queue.v1.FixRequested':
        return { ...next, requests: [...requests, requestIn(event)] };
      case 'suture.fix_queue.v1.BatchEnqueued':
        return { ...next, batchIds: [...batchIds, event.batchId].slice(-REMEMBERED_BATCHES) };
      case 'suture.lane.v1.RunAdmitted': {
        const { fixRequestId, runId, remediationIds, commit, requestedAtMs } = present(event.request);
        return changing(fixRequestId, ({ stage, runCount, updatesTried }) => ({
          ...(stage === FixStage.OPEN
            ? { updatesTried: [...updatesTried, commit] }
            : { stage: FixStage.RUNNING, remediationIds }),
          runId,
          runCount: runCount + 1,
          running: true,
          reason: '',
          admittedAtMs: requestedAtMs,
        }));
      }
      case 'suture.fix_queue.v1.FixRequestMoved': {
        const { requestId, stage, reason, runId, running, pullRequest, url, cleared, reopenings } = event;
        const after = changing(requestId, (before) => ({
          stage,
          reason,
          runId,
          running,
          pullRequest,
          url,
          cleared,
          reopenings,
          updatesTried: running || reason ? before.updatesTried : [],
          // A run that was called off may leave a pull request, which has yet to be withdrawn.
          ending: before.ending && STANDING.every((field) => event[field] === before[field]),
        }));
        if (event.discardedFindingIds.length === 0) return after;
        const discardedIds = [...new Set([...state.discardedIds, ...event.discardedFindingIds])];
        return { ...after, discardedIds: discardedIds.slice(-REMEMBERED_DISCARDS) };
      }
      case 'suture.fix_queue.v1.RemadeForCase':
        return changing(event.requestId, ({ forCase }) => ({
          forCase: forCase && { ...forCase, briefBlob: event.briefBlob, remakes: forCase.remakes + 1 },
        }));
      case 'suture.fix_queue.v1.RunCalledOff':
        return changing(event.requestId, () => ({ ending: true, calledOff: event.reason }));
      case 'suture.fix_queue.v1.WithdrawalRequested':
        return changing(event.requestId, () => ({ ending: true }));
    }
  },
};

export interface RepositoryPlan {
  readonly planned: readonly (PlannedPullRequest & Selected)[];
  readonly skipped: readonly Skipped[];
}

/** What a bulk fix would ask of one repository. Its preview and its start both come from here. */
export function planFor(
  { selection, separately, requester }: BatchAsk,
  queue: FixQueue,
  facts: QueueFacts,
): RepositoryPlan {
  const { requests } = queue;
  const discardedIds = new Set(isUnattended({ requester }) ? queue.discardedIds : []);
  const objection = objectionToRepository(facts.settings, true);
  const plans = selection
    .filter(({ repositoryId }) => repositoryId === facts.repositoryId)
    .map(({ repositoryId, branch, remediationIds }) => {
      if (objection) {
        const { code, message: reason } = objection;
        return { planned: [], skipped: remediationIds.map((remediationId) => ({ remediationId, code, reason })) };
      }
      const open = facts.branches.get(branch)?.open ?? new Map();
      const { planned, skipped } = planPullRequests(
        { remediationIds, separately, discardedIds },
        open,
        requests,
        facts,
      );
      return { planned: planned.map((it) => ({ ...it, repositoryId, branch })), skipped };
    });
  return { planned: plans.flatMap((it) => it.planned).toSorted(byUrgency), skipped: plans.flatMap((it) => it.skipped) };
}

function enqueue(command: Command & { type: 'Enqueue' }, state: FixQueue): QueueEvent[] {
  const { batchId, requester, hold, facts } = command;
  const requests = planFor(command, state, facts).planned.map(({ repositoryId, branch, file, remediationIds }) =>
    create(FixRequestedSchema, {
      requestId: deriveId('fix-request', batchId, ...remediationIds),
      repositoryId,
      branch,
      file,
      remediationIds: [...remediationIds],
      requester,
      hold,
      batchId,
    }),
  );
  return [...requests, create(BatchEnqueuedSchema, { batchId })].slice(0, MAX_EVENTS);
}

function remakeForCase(
  { requestId, requester, remake, briefBlob, refutationBlobs, facts }: Command & { type: 'RemakeForCase' },
  requests: readonly FixRequest[],
  nowMs: number,
): QueueEvent[] | Refusal {
  const request = requests.find(({ id, stage }) => id === requestId && stage === FixStage.OPEN);
  if (!request?.forCase) return refuse('NOT_OPEN', 'Its pull request is no longer open.');
  if (request.forCase.remakes >= remake) return [];
  const anew = { ...request, requester, forCase: { ...request.forCase, briefBlob } };
  const admitted = objectionToRemaking(request, facts) ?? admit(anew, requests, facts, nowMs);
  if (admitted instanceof Refusal) return admitted;
  return [
    create(RemadeForCaseSchema, { requestId, briefBlob }),
    { ...admitted, request: { ...present(admitted.request), refutationBlobs: [...refutationBlobs] } },
  ];
}

function objectionToRemaking({ id, running, ending, runId, url }: FixRequest, facts: QueueFacts): Refusal | undefined {
  if (running) return refuse('RUN_IN_PROGRESS', `Run ${runId} is already updating ${url}.`);
  if (ending) return refuse('NOT_OPEN', `${url} is being closed, as it is not needed.`);
  if (facts.requests.get(id)?.own?.touched) return pushedByPerson(url);
  return objectionToRepository(facts.settings, true);
}

export function pushedByPerson(place: string): Refusal {
  return refuse('PUSHED_BY_PERSON', `A person has pushed to ${place}, and Suture does not overwrite their work.`);
}

function requestIn(asked: FixRequested): FixRequest {
  const { requestId, branch, remediationIds, requester, hold, batchId, caseId, briefBlob } = asked;
  return {
    id: requestId,
    branch,
    remediationIds,
    requester: present(requester),
    hold,
    batchId,
    stage: FixStage.WAITING,
    reason: '',
    runId: '',
    runCount: 0,
    admittedAtMs: 0,
    running: false,
    pullRequest: 0,
    url: '',
    cleared: [],
    reopenings: 0,
    updatesTried: [],
    ending: false,
    ...(caseId && { forCase: { caseId, briefBlob, remakes: 0 } }),
  };
}
