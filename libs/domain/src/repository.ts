import { isDeepStrictEqual } from 'node:util';
import {
  create,
  type Forge,
  type RepositoryConfigured,
  type RepositoryConnected,
  RepositoryConnectedSchema,
  type RepositoryInherited,
  RepositoryInheritedSchema,
} from '#events';
import { type Decider, type Refusal, refuse } from './decider.js';
import { deriveId } from './ids.js';
import { type Chosen, chosenAfter, recordOf, type SettingsChange } from './settings-change.js';

export interface Connection {
  readonly forge: Forge;
  readonly name: string;
  readonly location: string;
  readonly defaultBranch: string;
  readonly archived?: boolean;
  /** Deleted, or out of Suture's reach. */
  readonly gone?: boolean;
}

/** `readSettings` gives the settings that are in force. */
export interface RepositoryState {
  readonly connection?: Connection;
  /** Each that has been its default branch. */
  readonly defaultBranches?: readonly string[];
  readonly chosen: Chosen;
  /** The last change of the organisation that it was told of. */
  readonly inheritedSequence?: number;
}

type Command =
  | ({ readonly type: 'Connect'; readonly connection: Connection } & SettingsChange)
  | ({ readonly type: 'Configure' } & SettingsChange)
  /** As its forge lists it. That turns nothing on. */
  | { readonly type: 'Record'; readonly connection: Connection }
  | { readonly type: 'Lose' }
  | { readonly type: 'Inherit'; readonly sequence: number };

type Event = RepositoryConnected | RepositoryConfigured | RepositoryInherited;

export const repository: Decider<RepositoryState, Command, Event> = {
  aggregate: 'repository',
  initial: { chosen: {} },

  decide(command, state) {
    switch (command.type) {
      case 'Connect': {
        const enabled = command.change.enabled ?? (command.dropped?.includes('enabled') ? undefined : true);
        const events = configure(state, { ...command, change: { ...command.change, enabled } });
        return [...connect(state, command.connection), ...events];
      }
      case 'Configure':
        if (!state.connection) return unknownRepository();
        return (command.change.enabled && whyUnusable(state.connection)) || configure(state, command);
      case 'Record':
        return connect(state, command.connection);
      case 'Lose':
        return state.connection ? connect(state, { ...state.connection, gone: true }) : [];
      case 'Inherit': {
        const { sequence } = command;
        return state.inheritedSequence === sequence ? [] : [create(RepositoryInheritedSchema, { sequence })];
      }
    }
  },

  evolve(state, event) {
    switch (event.$typeName) {
      case 'suture.repository.v1.RepositoryConnected': {
        const defaultBranches = [...new Set(state.defaultBranches).add(event.defaultBranch)];
        return { ...state, connection: connectionOf(event), defaultBranches };
      }
      case 'suture.repository.v1.RepositoryConfigured':
        return { ...state, chosen: chosenAfter(state.chosen, event) };
      case 'suture.repository.v1.RepositoryInherited':
        return { ...state, inheritedSequence: event.sequence };
    }
  },
};

export function repositoryIdOf(forge: Forge, key: string): string {
  return deriveId('repository', forge, key);
}

export function unknownRepository(): Refusal {
  return refuse('NOT_FOUND', 'There is no such repository. Connect it with `suture repo add`.');
}

/** Why a repository cannot be turned on. */
export function whyUnusable({ archived, gone }: Connection): Refusal | undefined {
  if (gone) return refuse('REPOSITORY_GONE', 'The repository was deleted, or Suture has lost its access to it.');
  return archived ? refuse('ARCHIVED', 'The repository is archived. Unarchive it on its forge first.') : undefined;
}

function connect(state: RepositoryState, told: Connection): RepositoryConnected[] {
  const connection = connectionOf(told);
  return isDeepStrictEqual(connection, state.connection) ? [] : [create(RepositoryConnectedSchema, connection)];
}

function configure(state: RepositoryState, change: SettingsChange): RepositoryConfigured[] {
  const record = recordOf(state.chosen, change);
  return record ? [record] : [];
}

function connectionOf({
  forge,
  name,
  location,
  defaultBranch,
  archived = false,
  gone = false,
}: Connection): Connection {
  return { forge, name, location, defaultBranch, archived, gone };
}
