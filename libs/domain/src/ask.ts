import {
  create,
  Destination,
  Goal,
  Mode,
  type ModelChoice,
  type PullRequestState,
  type Requester,
  type RunRequest,
  RunRequestSchema,
  type Wish,
} from '#events';
import type { Actor } from './authority.js';
import { ATTEMPT_LIMIT_MINUTES, MINUTE_MS, RUN_LIMIT_MINUTES } from './limits.js';
import type { RepositorySettings } from './settings.js';
import { MANDATORY_CHECKS } from './verdict.js';

/** A request for a run, as a comment, a push or a command made it. */
export interface Ask {
  readonly runId: string;
  readonly repositoryId: string;
  readonly requester: Actor | Requester;
  /** For a member, whose role has been checked already, true. */
  readonly requesterCanWrite: boolean;
  readonly wish: Wish;
  readonly place: PullRequestState | { readonly headBranch: string; readonly headCommit: string };
  /** Why the forge could not describe the pull request. */
  readonly unreadable?: string;
  /** For a comment that matched a trigger: its text, and whether the trigger names its author. */
  readonly commentBlob?: string;
  readonly invited?: boolean;
  readonly triggerId?: string;
  readonly findingIds?: readonly string[];
  readonly sparedFindingIds?: readonly string[];
  /** Whether a fix for a new branch waits for approval. */
  readonly hold?: boolean;
}

/** How things are set up at the moment of a request. */
export interface Install {
  readonly settings: RepositorySettings;
  readonly model?: ModelChoice;
}

export function pullRequestOf({ place }: Pick<Ask, 'place'>): PullRequestState | undefined {
  return 'number' in place ? place : undefined;
}

/** A trigger that names a login takes all of its comments, so such a comment is nobody's request. */
export function isUnattended({ requester: { kind, name }, invited }: Pick<Ask, 'requester' | 'invited'>): boolean {
  return kind === 'service' || (kind === 'forge-user' && (invited === true || name.endsWith('[bot]')));
}

/** Everything that the run will need to know, as it stands now. */
export function requestFor(ask: Ask, goal: Goal, { settings, model }: Install, nowMs: number): RunRequest {
  const pullRequest = pullRequestOf(ask);
  return create(RunRequestSchema, {
    runId: ask.runId,
    repositoryId: ask.repositoryId,
    commit: ask.place.headCommit,
    branch: ask.place.headBranch,
    baseCommit: pullRequest?.mergeBaseCommit,
    policyCommit: pullRequest?.baseBranchCommit ?? ask.place.headCommit,
    findingIds: [...(ask.findingIds ?? [])],
    sparedFindingIds: [...(ask.sparedFindingIds ?? [])],
    excludedPaths: pullRequest ? [] : [...settings.excludedPaths],
    hold: ask.hold,
    goal,
    ...destinationFor(goal, pullRequest, settings),
    pullRequest: pullRequest?.number,
    fromFork: pullRequest?.fromFork,
    requester: ask.requester,
    unattended: isUnattended(ask),
    ...policyOf(settings, model),
    ...limitsFrom(nowMs),
  });
}

export function limitsFrom(
  nowMs: number,
  minutes = RUN_LIMIT_MINUTES,
): Pick<RunRequest, 'requestedAtMs' | 'attemptsUntilMs' | 'deadlineMs'> {
  return {
    requestedAtMs: nowMs,
    attemptsUntilMs: nowMs + Math.min(minutes, ATTEMPT_LIMIT_MINUTES) * MINUTE_MS,
    deadlineMs: nowMs + minutes * MINUTE_MS,
  };
}

/** How long the run was given. */
export function minutesFor({ caseId, requestedAtMs, deadlineMs }: RunRequest): number {
  return caseId ? Math.round((deadlineMs - requestedAtMs) / MINUTE_MS) : RUN_LIMIT_MINUTES;
}

/** The part of a request that settings decide, whether a repository's or a command line's. */
export function policyOf(
  settings: RepositorySettings,
  model: ModelChoice | undefined,
): Partial<Omit<RunRequest, '$typeName'>> {
  const { maxAttempts, recipe, advisorySource, allowOverrides, minimumReleaseAgeDays, maxTurns, maxCostUsd } = settings;
  return {
    requiredChecks: [
      ...MANDATORY_CHECKS,
      ...(settings.requireBuild ? ['build'] : []),
      ...(settings.requireTests ? ['tests'] : []),
    ],
    scanners: [...settings.scanners],
    model: model && { ...model, maxTurns, maxCostUsd },
    maxAttempts,
    recipe,
    advisorySource,
    allowOverrides,
    minimumReleaseAgeDays,
  };
}

function destinationFor(
  goal: Goal,
  pullRequest: PullRequestState | undefined,
  { mode }: RepositorySettings,
): { destination: Destination; destinationReason?: string } {
  if (goal === Goal.SCAN || goal === Goal.VERIFY) return { destination: Destination.NONE };
  if (goal === Goal.UNDO) return { destination: Destination.SAME_BRANCH };
  const shown = pullRequest ? Destination.REVIEW : Destination.NONE;
  if (mode === Mode.ADVISORY) return { destination: shown, destinationReason: 'This repository is in advisory mode.' };
  if (pullRequest?.fromFork) return { destination: shown, destinationReason: 'Suture cannot push to a fork.' };
  return { destination: pullRequest ? Destination.SAME_BRANCH : Destination.NEW_BRANCH };
}
