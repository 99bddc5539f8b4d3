import { type Refusal, refuse } from '../decider.js';
import { NOT_AUTO } from '../merge/refusals.js';
import { objectionToClass, refusalFor } from './gate.js';
import { type CasePolicy, isAtLeast, levelOf, rulesIn } from './policy.js';
import { type Case, classOf } from './state.js';

/** What policy has against any merge by Suture, as it may have changed since the build. */
export function objectionToMerging(state: Case, policy: CasePolicy): Refusal | undefined {
  const { floor, watchOnly } = rulesIn(policy, state.repositoryId);
  if (watchOnly) return refusalFor('watch-only');
  if (!isAtLeast(state.severity, floor)) return refusalFor('below-floor');
  return objectionToClass(state, policy);
}

/** What it has against a merge that no person approved. The checks and the day's count are the merge's own business. */
export function objectionToAutoMerge(state: Case, policy: CasePolicy): Refusal | undefined {
  if (state.source !== 'finding') return refuse(NOT_AUTO, 'A fix for an incident or a ticket never merges alone.');
  if (state.rejections.length > 0) return refuse(NOT_AUTO, 'A person has rejected a fix of this case.');
  if (!policy.autoRemediation?.on) return refuse(NOT_AUTO, 'The auto-remediation switch is off.');
  const fixClass = classOf(state);
  if (levelOf(policy, fixClass) !== 'auto') return refuse(NOT_AUTO, `The class ${fixClass} is not at auto.`);
  return objectionToMerging(state, policy);
}
