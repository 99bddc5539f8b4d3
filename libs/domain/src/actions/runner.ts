import { isDeepStrictEqual } from 'node:util';
import * as events from '#events';
import { type CatalogEntry, create, equals, present } from '#events';
import { type Decider, type Refusal, refuse } from '../decider.js';
import { deriveId } from '../ids.js';
import { DAY_MS } from '../limits.js';
import { objectionToEntry, objectionToRollback } from './catalog.js';

export const RUNNER_LIMITS = { runners: 200, entries: 100, openActions: 100, programs: 100 } as const;
export const RUNNER_STATUSES = ['invited', 'enrolled', 'revoked'] as const;
export const RUNNER_UNKNOWN = 'RUNNER_UNKNOWN';

export interface Catalogued {
  readonly entry: CatalogEntry;
  /** The runner's, when the entry was last changed or its approvals were voided. */
  readonly revision: number;
}

export interface Runner {
  readonly name: string;
  /** How many events it has had. */
  readonly revision: number;
  readonly status: (typeof RUNNER_STATUSES)[number];
  readonly invitation?: events.RunnerInvited;
  readonly credentialHash?: string;
  readonly programs: readonly string[];
  readonly catalog: readonly Catalogued[];
  /** Oldest first. They say where to look: each action's own state decides. */
  readonly jobs: readonly events.JobListed[];
}

export type RunnerCommand =
  | { readonly type: 'Add'; readonly name: string; readonly tokenHash: string }
  | { readonly type: 'Invite'; readonly tokenHash: string }
  | { readonly type: 'Enrol'; readonly tokenHash: string; readonly credentialHash: string }
  | { readonly type: 'SeePrograms'; readonly programs: readonly string[] }
  | { readonly type: 'Revoke' }
  | { readonly type: 'Define'; readonly entry: CatalogEntry }
  | { readonly type: 'Delete'; readonly name: string }
  | { readonly type: 'List'; readonly actionId: string; readonly caseId: string; readonly ready: boolean }
  | { readonly type: 'Unlist'; readonly actionId: string };

export type RunnerEvent =
  | events.RunnerAdded
  | events.RunnerInvited
  | events.RunnerEnrolled
  | events.RunnerProgramsSeen
  | events.RunnerRevoked
  | events.CatalogEntryDefined
  | events.CatalogEntryDeleted
  | events.JobListed
  | events.JobUnlisted;

export const runner: Decider<Runner | undefined, RunnerCommand, RunnerEvent> = {
  aggregate: 'runner',
  initial: undefined,

  decide(command, state, { nowMs }) {
    const invited = (tokenHash: string): RunnerEvent =>
      create(events.RunnerInvitedSchema, { tokenHash, expiresAtMs: nowMs + DAY_MS });
    if (command.type === 'Add') {
      if (state)
        return refuse('NAME_TAKEN', `There is a runner ${state.name}. \`suture runners renew\` gives it a new token.`);
      return [create(events.RunnerAddedSchema, { name: command.name }), invited(command.tokenHash)];
    }
    if (command.type === 'Enrol') return enrol(command, state, nowMs);
    if (!state) return unknownRunner();
    switch (command.type) {
      case 'Invite':
        return [invited(command.tokenHash)];
      case 'SeePrograms':
        return isDeepStrictEqual(command.programs, state.programs)
          ? []
          : [create(events.RunnerProgramsSeenSchema, { programs: [...command.programs] })];
      case 'Revoke':
        return state.status === 'revoked' ? [] : [create(events.RunnerRevokedSchema)];
      case 'Define':
        return define(command.entry, state);
      case 'Delete':
        return remove(command.name, state);
      case 'List': {
        const { actionId, caseId, ready } = command;
        const isListed = state.jobs.some((job) => job.actionId === actionId && job.ready === ready);
        return isListed ? [] : [create(events.JobListedSchema, { actionId, caseId, ready })];
      }
      case 'Unlist': {
        const { actionId } = command;
        const isListed = state.jobs.some((job) => job.actionId === actionId);
        return isListed ? [create(events.JobUnlistedSchema, { actionId })] : [];
      }
    }
  },

  evolve(state, event) {
    if (event.$typeName === 'suture.runner.v1.RunnerAdded') {
      return { name: event.name, revision: 1, status: 'invited', programs: [], catalog: [], jobs: [] };
    }
    const next = state && { ...state, revision: state.revision + 1 };
    return next && { ...next, ...changeBy(event, next) };
  },
};

/** By its name, so that no two have one. */
export function runnerIdOf(name: string): string {
  return deriveId('runner', name.toLowerCase());
}

interface RunnerLog {
  idsWith(type: typeof events.RunnerAddedSchema): Promise<string[]>;
  read(decider: typeof runner, id: string): Promise<Runner | undefined>;
}

export async function readRunners(log: RunnerLog): Promise<Map<string, Runner>> {
  const ids = await log.idsWith(events.RunnerAddedSchema);
  return new Map(await Promise.all(ids.map(async (id) => [id, present(await log.read(runner, id))] as const)));
}

/** For a runner that is added, or given a token, which brings back one that was revoked. */
export function objectionToAnotherRunner(runners: ReadonlyMap<string, Runner>, id: string): Refusal | undefined {
  const others = [...runners].filter(([each, { status }]) => each !== id && status !== 'revoked');
  return others.length >= RUNNER_LIMITS.runners
    ? refuse('TOO_MANY', `An install has ${RUNNER_LIMITS.runners} runners at most. Revoke one first.`)
    : undefined;
}

export function catalogued(state: Runner | undefined, name: string): Catalogued | undefined {
  return state?.catalog.find(({ entry }) => entry.name === name);
}

export function objectionToCredential(state: Runner | undefined, hash: string): Refusal | undefined {
  if (state?.credentialHash === hash) return undefined;
  return refuse(
    RUNNER_UNKNOWN,
    "This runner's credential is revoked or unknown. `suture runners renew` makes a token.",
  );
}

export function unknownRunner(): Refusal {
  return refuse('NOT_FOUND', 'There is no such runner. `suture runners list` shows them.');
}

export function unknownEntry(): Refusal {
  return refuse('NOT_FOUND', "That runner's catalog has no such action. `suture actions catalog` shows them.");
}

function enrol(
  { tokenHash, credentialHash }: Extract<RunnerCommand, { type: 'Enrol' }>,
  state: Runner | undefined,
  nowMs: number,
): RunnerEvent[] | Refusal {
  if (state?.invitation?.tokenHash === tokenHash) {
    // Its first answer may have been lost.
    if (state.credentialHash === credentialHash) return [];
    if (state.status === 'invited' && nowMs < state.invitation.expiresAtMs) {
      return [create(events.RunnerEnrolledSchema, { credentialHash })];
    }
  }
  return refuse(RUNNER_UNKNOWN, 'That token is used, revoked or over a day old. `suture runners renew` makes another.');
}

function define(entry: CatalogEntry, state: Runner): RunnerEvent[] | Refusal {
  const before = catalogued(state, entry.name);
  if (!before && state.catalog.length >= RUNNER_LIMITS.entries) {
    return refuse('TOO_MANY', `A catalog holds ${RUNNER_LIMITS.entries} actions at most.`);
  }
  const entries = [...state.catalog.filter((each) => each !== before).map((each) => each.entry), entry];
  const ofRollbacks = entries
    .filter(({ rollback }) => rollback)
    .map((each) =>
      objectionToRollback(
        each,
        entries.find(({ name }) => name === each.rollback),
      ),
    );
  const objection = objectionToEntry(entry) ?? ofRollbacks.find(Boolean);
  if (objection) return objection;
  const isSame = before && equals(events.CatalogEntrySchema, before.entry, entry);
  return isSame ? [] : [create(events.CatalogEntryDefinedSchema, { entry })];
}

function remove(name: string, state: Runner): RunnerEvent[] | Refusal {
  if (!catalogued(state, name)) return unknownEntry();
  const undone = state.catalog.find(({ entry }) => entry.rollback === name && entry.name !== name);
  if (undone) return refuse('IN_USE', `${name} is the rollback of ${undone.entry.name}. Change that first.`);
  return [create(events.CatalogEntryDeletedSchema, { name })];
}

function changeBy(event: Exclude<RunnerEvent, events.RunnerAdded>, state: Runner): Partial<Runner> {
  const { revision, catalog, jobs } = state;
  const voided = (): Partial<Runner> => ({
    credentialHash: undefined,
    catalog: catalog.map(({ entry }) => ({ entry, revision })),
  });
  switch (event.$typeName) {
    case 'suture.runner.v1.RunnerInvited':
      return { ...voided(), status: 'invited', invitation: event };
    case 'suture.runner.v1.RunnerRevoked':
      return { ...voided(), status: 'revoked', invitation: undefined };
    case 'suture.runner.v1.RunnerEnrolled':
      return { status: 'enrolled', credentialHash: event.credentialHash };
    case 'suture.runner.v1.RunnerProgramsSeen':
      return { programs: event.programs };
    case 'suture.runner.v1.CatalogEntryDefined': {
      const entry = present(event.entry);
      return { catalog: [...catalog.filter((each) => each.entry.name !== entry.name), { entry, revision }] };
    }
    case 'suture.runner.v1.CatalogEntryDeleted':
      return { catalog: catalog.filter(({ entry }) => entry.name !== event.name) };
    case 'suture.runner.v1.JobListed':
      return { jobs: [...jobs.filter(({ actionId }) => actionId !== event.actionId), event] };
    case 'suture.runner.v1.JobUnlisted':
      return { jobs: jobs.filter(({ actionId }) => actionId !== event.actionId) };
  }
}
