import { budget, budgetIdOf, dayOf } from '../budget.js';
import { readOrganisation, type States } from '../effective-settings.js';
import { type Gate, gateIn } from './gate.js';
import { readCasePolicy } from './policy-change.js';
import type { Case } from './state.js';

/** How policy stands now, in any repository. */
export async function readGates(log: States, nowMs: number): Promise<(place: Pick<Case, 'repositoryId'>) => Gate> {
  const [policy, { dailyBudgetUsd }, today] = await Promise.all([
    readCasePolicy(log),
    readOrganisation(log),
    log.read(budget, budgetIdOf(dayOf(nowMs))),
  ]);
  return ({ repositoryId }) => gateIn(repositoryId, { policy, dailyBudgetUsd, today }, nowMs);
}
