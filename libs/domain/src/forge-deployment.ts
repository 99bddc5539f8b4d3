import type { DeploymentSeen } from '#events';
import type { Decider } from './decider.js';

/** Each is recorded once, however often its webhook comes. */
export const forgeDeployment: Decider<boolean, DeploymentSeen, DeploymentSeen> = {
  aggregate: 'forge-deployment',
  initial: false,
  decide: (seen, isRecorded) => (isRecorded ? [] : [seen]),
  evolve: () => true,
};
