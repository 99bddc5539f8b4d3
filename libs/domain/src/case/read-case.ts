import { type Actor, authorise, type Permission } from '../authority.js';
import type { States } from '../effective-settings.js';
import { caseFile } from './case.js';
import { type Case, unknownCase } from './state.js';

/** The case, if the actor has that permission in its repository. */
export async function readCaseAs(log: States, id: string, actor: Actor, permission: Permission): Promise<Case> {
  const state = await log.read(caseFile, id);
  if (!state) throw unknownCase();
  const objection = authorise(actor, permission, state.repositoryId || null);
  if (objection) throw objection;
  return state;
}
