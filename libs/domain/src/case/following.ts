import {
  type BuildMoved,
  BuildMovedSchema,
  type CaseChecked,
  type CasePullRequestSeen,
  CasePullRequestSeenSchema,
  type CaseSetBack,
  create,
  equals,
  FixStage,
} from '#events';
import { setBack } from './building.js';
import { type Case, placeOfFix, type Setback, UNBUILT } from './state.js';

/** How a build stands, by its queue, its runs and its pull request. */
export interface BuildFacts {
  readonly running: boolean;
  readonly awaitsApproval: boolean;
  readonly pullRequest?: CasePullRequestSeen;
  /** Oldest first. */
  readonly verdicts: readonly CaseChecked[];
}

export function follow(
  state: Case,
  { running, awaitsApproval, pullRequest, verdicts }: BuildFacts,
): (BuildMoved | CasePullRequestSeen | CaseChecked | CaseSetBack)[] {
  const { build } = state;
  if (!build || state.merge) return [];
  const isNews =
    pullRequest && !(state.pullRequest && equals(CasePullRequestSeenSchema, pullRequest, state.pullRequest));
  const hasMoved = running !== build.running || awaitsApproval !== build.awaitsApproval;
  const closing = isNews && pullRequest.stage !== state.pullRequest?.stage ? closingOf(pullRequest) : undefined;
  return [
    ...verdicts.filter((verdict) => isLaterVerdict(verdict, state)),
    ...(isNews ? [pullRequest] : []),
    ...(hasMoved ? [create(BuildMovedSchema, { running, awaitsApproval })] : []),
    ...(closing ? [setBack(closing)] : []),
  ];
}

export function isLaterVerdict({ runId, head, requestedAtMs }: CaseChecked, { checked }: Case): boolean {
  return runId === checked?.runId ? head !== checked.head : requestedAtMs > (checked?.requestedAtMs ?? 0);
}

export function afterSighting({ pullRequest: before, setback }: Case, pullRequest: CasePullRequestSeen): Partial<Case> {
  const isAnother = pullRequest.head !== before?.head || pullRequest.stage !== before.stage;
  return { pullRequest, setback: isAnother ? undefined : setback };
}

export function afterVerdict({ build, checked: before }: Case, checked: CaseChecked): Partial<Case> {
  // A run that only checks a head leaves the fix the work of whoever made it.
  const byAgent = checked.attempts > 0 ? checked.byAgent : (before?.byAgent ?? false);
  const attempts = (build?.attempts ?? 0) + (checked.runId === before?.runId ? 0 : checked.attempts);
  return { checked: { ...checked, byAgent }, build: build && { ...build, attempts } };
}

/** A pull request that is there stays the case's, and so do the misses of a fix that had none. */
export function afterStop({ build, pullRequest, checked }: Case): Partial<Case> {
  return build && pullRequest && pullRequest.stage !== FixStage.WITHDRAWN
    ? { build: { ...build, running: false } }
    : { ...UNBUILT, scoping: undefined, checked: pullRequest ? undefined : checked };
}

function closingOf(seen: CasePullRequestSeen): Setback | undefined {
  const [{ stage }, url] = [seen, placeOfFix(seen)];
  const refusal = { kind: 'refusal', step: 'build' } as const;
  if (stage === FixStage.DECLINED) {
    return { ...refusal, code: 'CLOSED_BY_PERSON', message: `A person closed ${url}. Reopen it, or close this case.` };
  }
  return stage === FixStage.WITHDRAWN
    ? { ...refusal, code: 'WITHDRAWN', message: `The fix in ${url} was withdrawn, or its branch deleted.` }
    : undefined;
}
