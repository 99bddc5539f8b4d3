import {
  create,
  type MergeChecked,
  MergeCheckedSchema,
  type MergeCompleted,
  MergeCompletedSchema,
  type MergeIntended,
  MergeIntendedSchema,
  type MergeRefused,
  MergeRefusedSchema,
  present,
  type RunAdmitted,
  RunAdmittedSchema,
  type RunRequest,
} from '#events';
import { type Decider, type Refusal, refuse } from '../decider.js';
import { deriveId } from '../ids.js';
import { mayMerge, type MergeCandidate } from './gate.js';
import { CALLED_OFF, mergeUnderWay } from './refusals.js';

export interface Merge {
  /** Oldest first. There is another each time that the target moves. */
  readonly runIds: readonly string[];
  readonly intent?: MergeIntended;
  readonly outcome?: MergeCompleted | MergeRefused;
}

export type MergeCommand =
  | { readonly type: 'Check'; readonly request: RunRequest }
  | { readonly type: 'Intend'; readonly candidate: MergeCandidate; readonly draftBlob: string }
  | { readonly type: 'Complete'; readonly caseId: string; readonly commit: string; readonly receiptBlob: string }
  | { readonly type: 'Refuse'; readonly caseId: string; readonly refusal: Refusal }
  /** A person has changed their mind, which counts only until the forge may have been asked. */
  | { readonly type: 'CallOff'; readonly caseId: string };

export const merge: Decider<
  Merge,
  MergeCommand,
  RunAdmitted | MergeChecked | MergeIntended | MergeCompleted | MergeRefused
> = {
  aggregate: 'merge',
  initial: { runIds: [] },

  decide(command, { runIds, intent, outcome }) {
    if (outcome) return [];
    switch (command.type) {
      case 'Check':
        return runIds.includes(command.request.runId) ? [] : [create(RunAdmittedSchema, command)];
      case 'Intend': {
        const { candidate, draftBlob } = command;
        const caseId = candidate.case.id;
        const refusal = mayMerge(candidate);
        if (refusal) return [refused(caseId, refusal)];
        const { runId } = present(candidate.run).request;
        const intended = create(MergeIntendedSchema, { runId, policyVersion: candidate.policy.version, draftBlob });
        if (intent?.runId === runId) return intent.draftBlob === draftBlob ? [] : [intended];
        return [create(MergeCheckedSchema, { caseId, runId, digest: candidate.asked.digest }), intended];
      }
      case 'Complete':
        return intent
          ? [create(MergeCompletedSchema, command)]
          : refuse('NOT_INTENDED', 'A pull request was merged with no intent on record.');
      case 'Refuse':
        return [refused(command.caseId, command.refusal)];
      case 'CallOff':
        return intent
          ? mergeUnderWay()
          : [refused(command.caseId, refuse(CALLED_OFF, 'The fix was rejected before it was merged.'))];
    }
  },

  evolve(state, event) {
    if ('request' in event) return { ...state, runIds: [...state.runIds, present(event.request).runId] };
    if (event.$typeName === 'suture.merge.v1.MergeIntended') return { ...state, intent: event };
    const isOutcome =
      event.$typeName === 'suture.merge.v1.MergeCompleted' || event.$typeName === 'suture.merge.v1.MergeRefused';
    return isOutcome ? { ...state, outcome: event } : state;
  },
};

export function nextMergeRunIdOf(mergeId: string, { runIds }: Merge): string {
  return deriveId('run', mergeId, runIds.length + 1);
}

function refused(caseId: string, { code, message }: Refusal): MergeRefused {
  return create(MergeRefusedSchema, { caseId, code, message });
}
