import { type CaseCheckRecorded, CaseCheckRecordedSchema, type Check, CheckSchema, CheckStatus, create } from '#events';
import { CASE_CHECKS, caseChecksOf, missesOf } from '../case-checks.js';
import { type DecisionContext, type Refusal, refuse } from '../decider.js';
import type { Case } from './state.js';

/** Those that people record. */
export const RECORDED_CHECKS = ['reproduction', 'deployment', 'observation-window'] as const;

export const RECORDED_STATUSES = ['pass', 'fail', 'did-not-run', 'not-applicable'] as const;

export interface CheckRecord {
  readonly name: (typeof RECORDED_CHECKS)[number];
  readonly status: CheckStatus;
  readonly evidence?: string;
  readonly note?: string;
}

/** All five, as they stand for the head that the pull request has now. */
export function checksOf({ checked, pullRequest }: Case): Check[] {
  const isStale = pullRequest !== undefined && checked?.head !== pullRequest.head;
  return CASE_CHECKS.flatMap((name) => {
    const notRun = (summary: string): Check => create(CheckSchema, { name, status: CheckStatus.DID_NOT_RUN, summary });
    if (name === 'ci') return pullRequest?.ci ?? notRun('There is no pull request yet.');
    if (isStale) return notRun(`No run has checked the pull request's head, ${pullRequest.head.slice(0, 12)}.`);
    if (!checked) return notRun('The case has not been built.');
    return caseChecksOf(checked.checks, [name]);
  });
}

/** Five passes, and no other check of the verdict failed. */
export function isVerified(state: Case): boolean {
  const isRefuted = state.checked?.checks.some(({ status }) => status === CheckStatus.FAIL);
  return !isRefuted && missesOf(checksOf(state)).length === 0;
}

export function recordCheck(record: CheckRecord, { actor, nowMs }: DecisionContext): CaseCheckRecorded[] | Refusal {
  const { name, status, note } = record;
  const evidence = record.evidence?.trim() ?? '';
  if (status === CheckStatus.PASS && evidence === '') {
    return refuse('EVIDENCE_REQUIRED', 'A pass needs a pointer to its evidence, such as a link.');
  }
  return [create(CaseCheckRecordedSchema, { name, status, evidence, note, by: actor.name, atMs: nowMs })];
}
