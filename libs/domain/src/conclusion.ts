import { Goal, type RunEnded, type RunRequest, RunStatus } from '#events';
import type { ReportedFinding, RunResult } from './run-result.js';

export type CheckConclusion = 'success' | 'failure' | 'neutral' | 'cancelled';

export function remains({ outcome }: ReportedFinding): boolean {
  return outcome !== 'fixed' && outcome !== 'ignored';
}

/** 0: nothing is left. 1: findings are left. 2: the job, or the scan of a supported file, could not be done. */
export function exitCodeOf(result: RunResult): 0 | 1 | 2 {
  if (result.failure !== null || result.notScanned.some(({ supported }) => supported)) return 2;
  return result.findings.some(remains) ? 1 : 0;
}

/**
 * An undo examines nothing, and a verification is not of what the pull request introduces. A scan that gave way could hide
 * the check of the run that took its place.
 */
export function getsCheck({ goal, automatic }: RunRequest, { status }: RunEnded): boolean {
  return goal !== Goal.UNDO && goal !== Goal.VERIFY && !(automatic && status === RunStatus.CANCELLED);
}

/** GitHub counts neutral as passing, so a supported file that was not scanned is a failure. */
export function checkConclusionOf(status: RunStatus, result: RunResult | undefined): CheckConclusion {
  if (status === RunStatus.CANCELLED) return 'cancelled';
  if (status !== RunStatus.COMPLETED || !result || exitCodeOf(result) !== 0) return 'failure';
  return result.findings.length === 0 && result.notScanned.length > 0 ? 'neutral' : 'success';
}
