import {
  create,
  type DeploymentRecorded,
  DeploymentRecordedSchema,
  type WindowDelisted,
  WindowDelistedSchema,
  type WindowEnlisted,
  WindowEnlistedSchema,
  type WindowOpened,
} from '#events';
import type { Decider } from './decider.js';
import { isSameName } from './roster.js';

/** Previews make an environment for each pull request. Those that were deployed to longest ago are forgotten. */
const MAX_PLACES = 200;

export type RecordedDeployment = Omit<DeploymentRecorded, '$typeName' | '$unknown'>;

interface Rollout {
  /** The latest of each environment and service, oldest first. */
  readonly deployments: readonly DeploymentRecorded[];
  readonly windowIds: readonly string[];
}

type Command =
  | { readonly type: 'Deploy'; readonly deployment: RecordedDeployment }
  | { readonly type: 'Enlist' | 'Delist'; readonly windowId: string };

/** Its id is the repository's. Whichever of a deployment and a window comes second finds the other here. */
export const rollout: Decider<Rollout, Command, DeploymentRecorded | WindowEnlisted | WindowDelisted> = {
  aggregate: 'rollout',
  initial: { deployments: [], windowIds: [] },

  decide(command, { deployments, windowIds }) {
    if (command.type === 'Deploy') {
      const { deployment } = command;
      const known = deployments.find((other) => isSamePlace(other, deployment));
      const isRepeat = known?.deployedAtMs === deployment.deployedAtMs && known.commit === deployment.commit;
      const isOld = isRepeat || (known && known.deployedAtMs > deployment.deployedAtMs);
      return isOld ? [] : [create(DeploymentRecordedSchema, deployment)];
    }
    const { type, windowId } = command;
    if (windowIds.includes(windowId) === (type === 'Enlist')) return [];
    return [
      type === 'Enlist' ? create(WindowEnlistedSchema, { windowId }) : create(WindowDelistedSchema, { windowId }),
    ];
  },

  evolve(state, event) {
    switch (event.$typeName) {
      case 'suture.rollout.v1.DeploymentRecorded': {
        const others = state.deployments.filter((other) => !isSamePlace(other, event));
        return { ...state, deployments: [...others, event].slice(-MAX_PLACES) };
      }
      case 'suture.rollout.v1.WindowEnlisted':
        return { ...state, windowIds: [...state.windowIds, event.windowId] };
      case 'suture.rollout.v1.WindowDelisted':
        return { ...state, windowIds: state.windowIds.filter((id) => id !== event.windowId) };
    }
  },
};

/** What was last deployed where a window watches. One that names no service is of any. */
export function deploymentIn({ deployments }: Rollout, window: WindowOpened): DeploymentRecorded | undefined {
  return deployments
    .filter(({ environment }) => isSameName(environment, window.environment))
    .filter(({ service }) => !service || !window.service || isSameName(service, window.service))
    .toSorted((a, b) => a.deployedAtMs - b.deployedAtMs)
    .at(-1);
}

function isSamePlace(one: RecordedDeployment, other: RecordedDeployment): boolean {
  return isSameName(one.environment, other.environment) && isSameName(one.service, other.service);
}
