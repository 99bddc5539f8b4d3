import { type ActionProposed, ActionProposedSchema, create, type Requester } from '#events';
import { Refusal, refuse } from '../decider.js';
import { catalogued, type Runner, RUNNER_LIMITS, unknownEntry, unknownRunner } from './runner.js';
import { type GivenValue, type Matcher, resolveCommand } from './values.js';

export const PROPOSAL_SOURCES = ['person', 'model', 'window'] as const;
export const MAX_RATIONALE_LENGTH = 1000;

/** All that a person or a model can choose. */
export interface ActionChoice {
  readonly runnerId: string;
  readonly name: string;
  readonly values: readonly GivenValue[];
  readonly rationale: string;
}

export interface ProposalOrigin {
  readonly caseId: string;
  readonly repositoryId: string;
  readonly source: (typeof PROPOSAL_SOURCES)[number];
  readonly requester: Requester;
}

/** The one way to a command, whoever chose it. */
export function proposalOf(
  { runnerId, name, values, rationale }: ActionChoice,
  origin: ProposalOrigin,
  runner: Runner | undefined,
  matches: Matcher,
): ActionProposed | Refusal {
  if (!runner) return unknownRunner();
  if (runner.status === 'revoked') return refuse('RUNNER_REVOKED', `The runner ${runner.name} is revoked.`);
  const found = catalogued(runner, name);
  if (!found) return unknownEntry();
  if (runner.jobs.length >= RUNNER_LIMITS.openActions) {
    return refuse('TOO_MANY', `${runner.name} has ${runner.jobs.length} open actions. Decide on some first.`);
  }
  const argv = resolveCommand(found.entry, values, matches);
  if (argv instanceof Refusal) return argv;
  const { platform, timeoutSeconds, approvalMinutes, windowHours } = found.entry;
  return create(ActionProposedSchema, {
    ...origin,
    runnerId,
    runnerName: runner.name,
    name,
    platform,
    timeoutSeconds,
    approvalMinutes,
    windowHours,
    revision: found.revision,
    values: Object.fromEntries(values.map((each) => [each.name, each.value])),
    argv,
    rationale,
  });
}

/** The entry that undoes an action, as the catalog now has it, with those of the action's values that it takes. */
export function rollbackOf(done: ActionProposed, runner: Runner | undefined, why: string): ActionChoice | undefined {
  const rollback = catalogued(runner, catalogued(runner, done.name)?.entry.rollback ?? '')?.entry;
  if (!rollback) return undefined;
  const values = Object.entries(done.values)
    .filter(([name]) => rollback.parameters.some((parameter) => parameter.name === name))
    .map(([name, value]) => ({ name, value }));
  const rationale = `The window after ${done.name} is failing: ${why}`.slice(0, MAX_RATIONALE_LENGTH).toWellFormed();
  return { runnerId: done.runnerId, name: rollback.name, values, rationale };
}
