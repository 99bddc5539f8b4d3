import {
  ApprovalKind,
  create,
  Destination,
  type FixPublished,
  FixPublishedSchema,
  type FixReverted,
  FixRevertedSchema,
  Goal,
  Mode,
  type PublicationIntended,
  PublicationIntendedSchema,
  type PublicationRefused,
  PublicationRefusedSchema,
  type PublicationSkipped,
  PublicationSkippedSchema,
  type PullRequestState,
  type RunRequest,
  type VerdictReached,
} from '#events';
import { type Approval, approves } from './approval.js';
import type { BacklogEntry } from './backlog-entry.js';
import { type Decider, type Refusal, refuse } from './decider.js';
import { type LessonReview, unknownLesson } from './lesson.js';
import type { StartedRun } from './run.js';
import type { RepositorySettings } from './settings.js';
import { objectionWithoutTickets } from './ticket-requirement.js';
import { verifies } from './verdict.js';

export const APPROVAL_REQUIRED = 'APPROVAL_REQUIRED';
export const TARGET_MOVED = 'TARGET_MOVED';
export const FIX_BRANCHES = 'suture/fix-';

const NEW_BRANCHES = [Destination.NEW_BRANCH, Destination.PULL_REQUEST];

/** What entitles a patch to be written. */
export type Warrant =
  /** As the verifier signed it, not as the run recorded it. */
  | {
      readonly verdict: VerdictReached | undefined;
      /** As the approvals service signed it. */
      readonly approval?: Approval;
      /** The digest of the fix that `forges` found this patch to be a plain merge of. */
      readonly mergeOf?: string;
    }
  /** The commit of Suture's that `forges` made the patch from, by reversing it. */
  | { readonly reverses: string };

interface Candidate {
  readonly run: StartedRun;
  /** As they are now, not as they were when the run began. */
  readonly settings: RepositorySettings;
  /** Worked out from the patch that would be written. */
  readonly digest: string;
  readonly warrant: Warrant;
  /** Whether every new pull request needs an approval now. */
  readonly holdsAreBinding: boolean;
  /** The findings that the fix is for, if a ticket is required now. */
  readonly needTickets?: readonly BacklogEntry[];
  /** The branch of the pull request of Suture's that this fix updates. */
  readonly updates?: string;
}

/** The one gate on writing a fix to a forge. Undefined means go ahead. */
export function mayPublish(candidate: Candidate): Refusal | undefined {
  const { run, settings, digest, warrant } = candidate;
  const { goal, destination, requiredChecks, revertedCommit } = run.request;
  if (run.ended) return refuse('RUN_ENDED', 'The run ended before its fix was published.');
  if (!settings.enabled) return repositoryOff();
  if (![Destination.SAME_BRANCH, Destination.REVIEW, ...NEW_BRANCHES].includes(destination)) {
    return refuse('NO_DESTINATION', 'This run was not asked to publish.');
  }
  if (settings.mode !== Mode.FIX && destination !== Destination.REVIEW) return advisoryMode();
  if ('reverses' in warrant) {
    const isAsked = goal === Goal.UNDO && warrant.reverses === revertedCommit;
    return isAsked ? undefined : refuse('NOT_A_REVERT', 'This run was not asked to undo that commit.');
  }
  if (goal !== Goal.FIX || !warrant.verdict || !verifies(warrant.verdict, digest, requiredChecks)) {
    return refuse('NOT_VERIFIED', 'The verifier has not signed a passing verdict on this fix.');
  }
  const unlinked = isNew(candidate) && objectionWithoutTickets(candidate.needTickets ?? []);
  if (unlinked) return unlinked;
  const { approval, mergeOf = digest } = warrant;
  if (!needsApproval(candidate) || approves(approval, ApprovalKind.HOLD, mergeOf)) return undefined;
  return refuse(APPROVAL_REQUIRED, 'No administrator has approved this fix.');
}

export interface LessonCandidate extends Pick<Candidate, 'settings'> {
  readonly repositoryId: string;
  /** As the memories service signed them. */
  readonly reviews: readonly (LessonReview | undefined)[];
}

/** The same gate for lessons, which a person's review entitles to be written. */
export function mayPublishLessons({ repositoryId, settings, reviews }: LessonCandidate): Refusal | undefined {
  if (!settings.enabled) return repositoryOff();
  if (settings.mode !== Mode.FIX) return advisoryMode();
  if (reviews.some((review) => review?.written.repositoryId !== repositoryId)) return unknownLesson();
  return reviews.every((review) => review?.status === 'accepted')
    ? undefined
    : refuse('NOT_REVIEWED', 'Only a lesson that a person has accepted can be proposed.');
}

function repositoryOff(): Refusal {
  return refuse('REPOSITORY_OFF', 'Suture was turned off for this repository.');
}

function advisoryMode(): Refusal {
  return refuse('ADVISORY_MODE', 'This repository is now in advisory mode, in which Suture pushes nothing.');
}

/** A commit to a branch that developers already see is never held. */
function needsApproval(candidate: Candidate): boolean {
  const { hold, carried } = candidate.run.request;
  return isNew(candidate) && (candidate.holdsAreBinding || hold || carried !== undefined);
}

function isNew({ run, updates }: Candidate): boolean {
  return NEW_BRANCHES.includes(run.request.destination) && !updates;
}

export function headMoved(branch: string): Refusal {
  return refuse('BRANCH_MOVED', `The branch ${branch} changed during the run, so nothing was published. Ask again.`);
}

/** Why a run's result no longer speaks for its pull request. */
export function whyStale({ commit, branch }: RunRequest, { open, headCommit }: PullRequestState): Refusal | undefined {
  if (headCommit !== commit) return headMoved(branch);
  return open
    ? undefined
    : refuse('PULL_REQUEST_CLOSED', 'The pull request was closed during the run, so nothing was published.');
}

export type PublicationOutcome = FixPublished | FixReverted | PublicationRefused | PublicationSkipped;

interface State {
  readonly intent?: PublicationIntended;
  readonly outcome?: PublicationOutcome;
}

/** What was written: a commit, a commit that reverts another, or a review. */
export type Written =
  | { readonly commit: string; readonly revertedCommit?: string; readonly pullRequest?: number; readonly url?: string }
  | { readonly reviewId: string };

type Command =
  | ({ readonly type: 'Intend' } & Candidate)
  | { readonly type: 'Record'; readonly written: Written }
  | { readonly type: 'Skip' }
  /** The approved fix was made on a commit that is no longer the branch's head. */
  | { readonly type: 'Outdate'; readonly headCommit: string }
  | { readonly type: 'Refuse'; readonly refusal: Refusal };

export const publication: Decider<State, Command, PublicationIntended | PublicationOutcome> = {
  aggregate: 'publication',
  initial: {},

  decide(command, { intent, outcome }) {
    if (outcome) return [];
    switch (command.type) {
      case 'Intend': {
        const refusal = mayPublish(command);
        if (refusal) return [refused(refusal)];
        const { digest } = command;
        return intent
          ? []
          : [
              create(PublicationIntendedSchema, {
                digest,
                branch: command.updates ?? branchFor(command.run.request, digest),
              }),
            ];
      }
      case 'Record': {
        if (!intent) return refuse('NOT_INTENDED', 'A fix was written with no intent on record.');
        const { digest, branch } = intent;
        return 'revertedCommit' in command.written && command.written.revertedCommit
          ? [create(FixRevertedSchema, { branch, ...command.written })]
          : [create(FixPublishedSchema, { digest, branch, ...command.written })];
      }
      case 'Skip':
        return [create(PublicationSkippedSchema)];
      case 'Outdate': {
        const message = 'The branch has moved since the fix was made.';
        return [create(PublicationRefusedSchema, { code: TARGET_MOVED, message, headCommit: command.headCommit })];
      }
      case 'Refuse':
        return [refused(command.refusal)];
    }
  },

  evolve: (state, event) =>
    event.$typeName === 'suture.publication.v1.PublicationIntended'
      ? { ...state, intent: event }
      : { ...state, outcome: event },
};

/** A bare branch is named by the digest, so that the same fix, asked for twice, is one branch. */
function branchFor(request: RunRequest, digest: string): string {
  if (request.destination === Destination.PULL_REQUEST) return branchOfRequest(request.fixRequestId);
  return request.destination === Destination.NEW_BRANCH ? `${FIX_BRANCHES}${digest.slice(-10)}` : request.branch;
}

export function branchOfRequest(fixRequestId: string): string {
  return `${FIX_BRANCHES}${fixRequestId.slice(0, 10)}`;
}

function refused({ code, message }: Refusal): PublicationRefused {
  return create(PublicationRefusedSchema, { code, message });
}
