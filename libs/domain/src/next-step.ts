import {
  type ApprovalRequested,
  type AttemptRequested,
  AttemptRequestedSchema,
  CheckStatus,
  type CombinationRequested,
  CombinationRequestedSchema,
  create,
  Destination,
  type FixDeclined,
  type FixProposed,
  Goal,
  type PublicationRequested,
  type RunRequest,
  type ScanCompleted,
  ScannerType,
  type ScanRequested,
  ScanRequestedSchema,
  type VerdictReached,
  type VerdictRequested,
  VerdictRequestedSchema,
} from '#events';
import type { ApprovalOutcome } from './approval.js';
import { CASE_ATTEMPTS, missesOf } from './case-checks.js';
import { handOver } from './handover.js';
import { deriveId } from './ids.js';
import { type PublicationOutcome, TARGET_MOVED } from './publication.js';
import { wantedButUnmet, verifies } from './verdict.js';

/** A repository with hundreds of lockfiles must not fill every worker. */
const MAX_STEPS_AT_ONCE = 8;
const MAX_COMBINATIONS = 10;
/** How often a model may try again at a verified fix that broke a check which is only wanted. */
const MAX_TRIES_FOR_GREEN = 2;

/** What the scan hands on to every later step. */
export type ScanBlobs = Pick<ScanCompleted, 'reportBlob' | 'advisoriesBlob' | 'baselineBlob'>;

export type Step =
  ScanRequested | AttemptRequested | CombinationRequested | VerdictRequested | ApprovalRequested | PublicationRequested;
export type Answer = ScanCompleted | FixProposed | FixDeclined | VerdictReached | ApprovalOutcome | PublicationOutcome;

/** All that the loop needs to know of a run. Answers are keyed by step id. */
export interface Progress {
  readonly request: RunRequest;
  readonly answers: Readonly<Record<string, Answer>>;
}

/** One answer of the fixer, with the verifier's when there was a patch to check. */
export interface Trial {
  readonly fixBlob: string;
  readonly verdictStepId: string;
  readonly verdict: VerdictReached | undefined;
  readonly verified: boolean;
  readonly claimCount: number;
}

/** How far the loop has come. It is over when no step is due. */
export interface Plan {
  /** Steps that have no answer yet, asked for or not. They do not depend on each other. */
  readonly due: readonly Step[];
  readonly scan?: ScanCompleted;
  /** The finished attempts at each target, oldest first. */
  readonly trials: ReadonlyMap<string, readonly Trial[]>;
  /** The finished tries at joining the targets' verified fixes, oldest first. */
  readonly combinations: readonly Trial[];
  /** The one fix that stands for the run: a target's only verified fix, or the last combination. */
  readonly final?: Trial;
  readonly approval?: ApprovalOutcome;
  readonly publication?: PublicationOutcome;
}

type FixerStep = AttemptRequested | CombinationRequested;

/** The scan, fix and verify loop. The `runs` service and `suture fix` both drive it. */
export function nextStep(run: Progress): Plan {
  const { request } = run;
  const trials = new Map<string, Trial[]>();
  const begun = { trials, combinations: [] };
  if (request.goal === Goal.UNDO) return { ...begun, ...handOver(run) };

  const scanId = deriveId('scan', request.runId);
  const scan = run.answers[scanId];
  if (scan?.$typeName !== 'suture.scan.v1.ScanCompleted') {
    return { ...begun, due: [create(ScanRequestedSchema, { stepId: scanId })] };
  }
  if (request.goal === Goal.VERIFY) return { ...begun, scan, ...examine(run, scan) };
  if (request.goal !== Goal.FIX) return { ...begun, due: [], scan };

  const due: Step[] = [];
  for (const target of request.carried ? [] : scan.targets) {
    const attempts = (request.briefBlob ? untilProven : untilGreen)(run, scan, (attempt, refutationBlobs) => {
      const stepId = deriveId('attempt', request.runId, target, attempt);
      return create(AttemptRequestedSchema, { stepId, target, attempt, refutationBlobs, ...blobsOf(scan) });
    });
    trials.set(target, attempts.trials);
    if (attempts.due && due.length < MAX_STEPS_AT_ONCE) due.push(attempts.due);
  }
  if (due.length > 0) return { ...begun, due, scan };

  const verified = [...trials.values()]
    .flatMap((all) => standingOf(all, request) ?? [])
    .filter((trial) => trial.verified);
  const fixBlobs = request.carried ? [request.carried.fixBlob] : verified.map(({ fixBlob }) => fixBlob);
  const needsJoining = request.carried || fixBlobs.length > (sparesTests(run, scan) ? 0 : 1);
  const joining = needsJoining ? combine(run, scan, fixBlobs) : { trials: [] };
  const joined = { scan, trials, combinations: joining.trials };
  if (joining.due) return { ...joined, due: [joining.due] };
  const final = joining.trials.at(-1) ?? verified[0];
  const fix = final?.verified ? final : undefined;
  // With no fix, a pull request's run still has to learn whether the head has moved.
  if ((!fix && !request.pullRequest) || request.destination === Destination.NONE) return { ...joined, due: [], final };
  return { ...joined, final, ...handOver(run, fix) };
}

/** Why nothing was published, if the forge's side refused and no other run takes it from here. */
export function refusalOf({ publication }: Plan): string | null {
  const isRefused = publication?.$typeName === 'suture.publication.v1.PublicationRefused';
  return isRefused && publication.code !== TARGET_MOVED ? publication.message : null;
}

/** The verifier reads the pull request itself, so the fixer has no step. */
function examine({ request, answers }: Progress, scan: ScanCompleted): Pick<Plan, 'due' | 'final'> {
  const stepId = deriveId('verdict', request.runId);
  const verdict = answers[stepId];
  if (verdict?.$typeName !== 'suture.verdict.v1.VerdictReached') {
    return { due: [create(VerdictRequestedSchema, { stepId, ...blobsOf(scan) })] };
  }
  const { fixBlob, digest, headCommit } = verdict;
  const verified = headCommit === request.proposed?.headCommit && verifies(verdict, digest, request.requiredChecks);
  return { due: [], final: { fixBlob, verdictStepId: stepId, verdict, verified, claimCount: 0 } };
}

interface Tries {
  readonly trials: Trial[];
  readonly due?: Step;
}

type StepFor = (count: number, refutationBlobs: string[]) => FixerStep;

/** A refuted try is followed by another, until one is verified, declined or repeated, or none is left. */
function untilVerified(run: Progress, scan: ScanCompleted, stepFor: StepFor, limit = run.request.maxAttempts): Tries {
  const trials: Trial[] = [];
  for (let count = 1; count <= limit; count++) {
    const trial = trialOf(run, scan, stepFor(count, evidenceOf(trials)));
    if (isStep(trial)) return { trials, due: trial };
    const repeated = trials.some(({ fixBlob }) => fixBlob === trial.fixBlob);
    trials.push(trial);
    if (trial.verified || !trial.verdict || repeated) break;
  }
  return { trials };
}

/** A model may better a verified fix that breaks the build or the tests. If it cannot, that fix stands, as a draft. */
function untilGreen(run: Progress, scan: ScanCompleted, stepFor: StepFor): Tries {
  const { model, maxAttempts, wantedChecks } = run.request;
  const tries = untilVerified(run, scan, stepFor);
  const draft = tries.trials.at(-1);
  const broke = draft?.verified && draft.verdict?.checks.some(({ status }) => status === CheckStatus.FAIL);
  if (!model || !draft || !broke) return tries;

  const trials = [...tries.trials];
  while (trials.length < Math.min(maxAttempts, tries.trials.length + MAX_TRIES_FOR_GREEN)) {
    const trial = trialOf(run, scan, stepFor(trials.length + 1, evidenceOf(trials)));
    if (isStep(trial)) return { ...tries, due: trial };
    if (!trial.verdict || trials.some(({ fixBlob }) => fixBlob === trial.fixBlob)) break;
    const isGreen = trial.verified && wantedButUnmet(trial.verdict, wantedChecks).length === 0;
    if (isGreen && trial.claimCount >= draft.claimCount) return { trials: [...trials, trial] };
    trials.push(trial);
  }
  return tries;
}

/** A case's build is tried once more after any miss, with the evidence of it. */
function untilProven(run: Progress, scan: ScanCompleted, stepFor: StepFor): Tries {
  const { refutationBlobs: earlier, wantedChecks } = run.request;
  const trials: Trial[] = [];
  do {
    const trial = trialOf(run, scan, stepFor(trials.length + 1, [...earlier, ...evidenceOf(trials)]));
    if (isStep(trial)) return { trials, due: trial };
    trials.push(trial);
    if (!trial.verdict || (trial.verified && missesOf(trial.verdict.checks, wantedChecks).length === 0)) break;
  } while (earlier.length + trials.length < CASE_ATTEMPTS);
  return { trials };
}

/** The attempt that speaks for a target: its last, or of a case's, the verified one that misses least. */
export function standingOf<T extends Trial>(trials: readonly T[], request: RunRequest): T | undefined {
  const missCount = ({ verdict }: T): number => missesOf(verdict?.checks ?? [], request.wantedChecks).length;
  const rivals = request.briefBlob ? trials.filter(({ verified }) => verified) : [];
  return rivals.toSorted((a, b) => missCount(b) - missCount(a)).at(-1) ?? trials.at(-1);
}

function evidenceOf(trials: readonly Trial[]): string[] {
  return trials.flatMap(({ verdict }) => (verdict ? [verdict.evidenceBlob] : []));
}

/** Each try leaves out one more fix, so that two which cannot go together do not sink the rest. */
function combine(run: Progress, scan: ScanCompleted, fixBlobs: string[]): Tries {
  const stepFor = (count: number, refutationBlobs: string[]): FixerStep => {
    const stepId = deriveId('combination', run.request.runId, count);
    return create(CombinationRequestedSchema, { stepId, fixBlobs, refutationBlobs, ...blobsOf(scan) });
  };
  return untilVerified(run, scan, stepFor, Math.min(fixBlobs.length, MAX_COMBINATIONS));
}

/** With several targets, Snyk looks at the fixes of other scanners' findings once, all together. */
function sparesTests({ request }: Progress, { targets }: ScanCompleted): boolean {
  return targets.length > 1 && request.scanners.some(({ type }) => type === ScannerType.SNYK);
}

function blobsOf({ reportBlob, advisoriesBlob, baselineBlob }: ScanCompleted): ScanBlobs {
  return { reportBlob, advisoriesBlob, baselineBlob };
}

export function verdictStepIdOf(fixStepId: string): string {
  return deriveId('verdict', fixStepId);
}

/** The finished trial of a fixer's step, or the step that it is waiting for. */
function trialOf(run: Progress, scan: ScanCompleted, step: FixerStep): Trial | Step {
  const fix = run.answers[step.stepId];
  const verdictStepId = verdictStepIdOf(step.stepId);
  if (fix?.$typeName === 'suture.fix.v1.FixDeclined') {
    return { fixBlob: fix.fixBlob, verdictStepId, verdict: undefined, verified: false, claimCount: 0 };
  }
  if (fix?.$typeName !== 'suture.fix.v1.FixProposed') return step;

  const { fixBlob, digest, claimCount } = fix;
  const verdict = run.answers[verdictStepId];
  if (verdict?.$typeName !== 'suture.verdict.v1.VerdictReached') {
    return create(VerdictRequestedSchema, {
      stepId: verdictStepId,
      fixStepId: step.stepId,
      preliminary: 'target' in step && sparesTests(run, scan),
      fixBlob,
      ...blobsOf(scan),
    });
  }
  return {
    fixBlob,
    verdictStepId,
    verdict,
    claimCount,
    verified: verifies(verdict, digest, run.request.requiredChecks),
  };
}

function isStep(value: Trial | Step): value is Step {
  return '$typeName' in value;
}
