import { ApprovalKind, present } from '#events';
import { action, awaitsStart } from './actions/action.js';
import { approval } from './approval.js';
import type { States } from './effective-settings.js';
import { merge } from './merge/merge.js';
import { run } from './run.js';

/** Whether what it allows has yet to be done. A merge and an action have their approval's id. */
export async function isUnspent(log: States, approvalId: string): Promise<boolean> {
  const { kind, targetId } = present(await log.read(approval, approvalId)).subject;
  if (kind === ApprovalKind.MERGE) return !(await log.read(merge, approvalId)).outcome;
  if (kind === ApprovalKind.ACTION) return awaitsStart(present(await log.read(action, approvalId)));
  return goesOn(log, targetId);
}

async function goesOn(log: States, runId: string): Promise<boolean> {
  const ended = (await log.read(run, runId))?.ended;
  return !ended || (ended.continuedAs !== '' && goesOn(log, ended.continuedAs));
}
