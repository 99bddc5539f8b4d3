import {
  create,
  type ForgeMerge,
  type MergeAsked,
  type Message,
  present,
  type Requester,
  RequesterSchema,
  type RunRequest,
} from '#events';
import { approval } from '../approval.js';
import { readCasePolicy } from '../case/policy-change.js';
import { caseFile } from '../case/case.js';
import { type Decider, Refusal, refuse } from '../decider.js';
import { readSettings, type States } from '../effective-settings.js';
import { HOUR_MS } from '../limits.js';
import { messageOf } from '../error-message.js';
import { nextStep } from '../next-step.js';
import { people, PEOPLE_ID } from '../people.js';
import { TARGET_MOVED } from '../publication.js';
import { run } from '../run.js';
import { verdictStep } from '../step.js';
import { autoMerges, autoMergesIdAt } from './auto-merges.js';
import { mayMerge, type MergeCandidate } from './gate.js';
import { type Merge, merge, type MergeCommand, nextMergeRunIdOf } from './merge.js';
import { CI_PENDING, NOT_CHECKED } from './refusals.js';

const MERGE_LIMITS = { hours: 24, runs: 10 } as const;

type Merged = Omit<ForgeMerge, '$typeName'>;

/** All that one merge needs from outside. Any call may be the last before a crash. */
export interface MergePorts {
  readonly log: States & {
    execute<State, Command, Event extends Message>(
      decider: Decider<State, Command, Event>,
      id: string,
      command: NoInfer<Command>,
    ): Promise<{ readonly state: State }>;
  };
  nowMs(): number;
  look(): Promise<Pick<MergeCandidate, 'pullRequest' | 'targetCommit' | 'built'>>;
  /** The run that checks the head as merged onto the target. */
  verification(runId: string, requester: Requester): Promise<RunRequest>;
  /** Gives a blob with what the receipt will say. */
  draft(candidate: MergeCandidate): Promise<string>;
  /** Merges exactly the head. `later` if the forge is not ready to say. Throws a `Refusal` if it will not. */
  merge(): Promise<Merged | 'later'>;
  /** Gives the receipt's blob. */
  sign(draftBlob: string, commit: string): Promise<string>;
}

/** Takes a merge as far as it can go now. It reads where things stand, so it is safe to call at any time. */
export async function driveMerge(caseId: string, asked: MergeAsked, ports: MergePorts): Promise<Merge> {
  const { log } = ports;
  const decide: Decide = async (command) => (await log.execute(merge, asked.mergeId, command)).state;
  const state = await log.read(merge, asked.mergeId);
  if (state.outcome) return state;
  const isLate = ports.nowMs() >= asked.atMs + MERGE_LIMITS.hours * HOUR_MS;
  const waitsFor = await advance({ caseId, asked, ports, decide, isLate }, state).catch((error: unknown) => {
    if (!isLate) throw error;
    return messageOf(error);
  });
  const refusal = refuse('TIMED_OUT', `It was not merged within ${MERGE_LIMITS.hours} hours. ${waitsFor}`.trim());
  return isLate ? decide({ type: 'Refuse', caseId, refusal }) : log.read(merge, asked.mergeId);
}

type Decide = (command: MergeCommand) => Promise<Merge>;

interface Driving {
  readonly caseId: string;
  readonly asked: MergeAsked;
  readonly ports: MergePorts;
  readonly decide: Decide;
  readonly isLate: boolean;
}

/** Says what it waits for, unless it has ended. */
async function advance(driving: Driving, state: Merge): Promise<string> {
  const { caseId, asked, ports, decide, isLate } = driving;
  const candidate = await candidateOf(driving, state);
  // What was merged before a crash is recorded, whatever the gate would say now.
  const { merge: earlier, headCommit } = candidate.pullRequest;
  if (state.intent && earlier?.bySuture && headCommit === asked.head) return complete(driving, state, earlier);

  const refusal = mayMerge(candidate);
  if (refusal?.code === CI_PENDING || (refusal?.code === NOT_CHECKED && state.runIds.length > 0))
    return refusal.message;
  const needsRun =
    refusal?.code === NOT_CHECKED || (refusal?.code === TARGET_MOVED && state.runIds.length < MERGE_LIMITS.runs);
  if (isLate && (!refusal || needsRun)) return '';
  try {
    if (needsRun) {
      const request = await ports.verification(nextMergeRunIdOf(asked.mergeId, state), requesterOf(candidate));
      await decide({ type: 'Check', request });
      return refusal.message;
    }
    if (refusal) throw refusal;
    return await intendAndMerge(driving, candidate);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await decide({ type: 'Refuse', caseId, refusal: error });
    return '';
  }
}

async function intendAndMerge(driving: Driving, seen: MergeCandidate): Promise<string> {
  const { asked, ports, decide } = driving;
  const draftBlob = await ports.draft(seen);
  const count = { type: 'Count', mergeId: asked.mergeId, limit: seen.policy.autoMergesADay } as const;
  const autoMergeIds = asked.automatic
    ? (await ports.log.execute(autoMerges, autoMergesIdAt(ports.nowMs()), count)).state
    : [];
  const state = await decide({ type: 'Intend', candidate: { ...seen, autoMergeIds }, draftBlob });
  if (state.outcome) return '';
  const merged = await ports.merge();
  return merged === 'later' ? 'The forge was not ready.' : complete(driving, state, merged);
}

async function complete({ caseId, ports, decide }: Driving, { intent }: Merge, { commit }: Merged): Promise<string> {
  await decide({ type: 'Complete', caseId, commit, receiptBlob: await ports.sign(present(intent).draftBlob, commit) });
  return '';
}

/** The forge is slow, so policy and authority are read after it. */
async function candidateOf({ caseId, asked, ports }: Driving, { runIds }: Merge): Promise<MergeCandidate> {
  const { log } = ports;
  const runId = runIds.at(-1);
  const started = runId ? await log.read(run, runId) : undefined;
  const stepId = started && nextStep(started).final?.verdictStepId;
  const verdict = stepId ? await log.read(verdictStep, stepId) : undefined;
  const onForge = await ports.look();
  const state = present(await log.read(caseFile, caseId));
  const { settings, organisation } = await readSettings(log, state.repositoryId);
  return {
    ...onForge,
    asked,
    run: started,
    verdict,
    case: state,
    settings,
    selfApproval: organisation.selfApproval,
    policy: await readCasePolicy(log),
    people: await log.read(people, PEOPLE_ID),
    approval: await log.read(approval, asked.mergeId),
    autoMergeIds: await log.read(autoMerges, autoMergesIdAt(ports.nowMs())),
  };
}

function requesterOf({ approval: decided }: MergeCandidate): Requester {
  const grant = decided?.grant;
  return create(
    RequesterSchema,
    grant ? { kind: 'member', id: grant.approverId, name: grant.approver } : { kind: 'service', name: 'forges' },
  );
}
