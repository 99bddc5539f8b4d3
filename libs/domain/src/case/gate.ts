import { type Budget, dayOf, standingOfBudget } from '../budget.js';
import { type Refusal, refuse } from '../decider.js';
import { capIn, type CasePolicy, isAtLeast, levelOf, rulesIn } from './policy.js';
import { type Case, classOf, type HoldReason } from './state.js';

/** How policy stands for one case at one moment. */
export interface Gate {
  readonly policy: CasePolicy;
  /** The day's cap in the case's repository, and what is left of it. */
  readonly cap: { readonly day: string; readonly limitUsd: number; readonly leftUsd: number };
}

export function gateIn(
  repositoryId: string,
  { policy, dailyBudgetUsd, today }: { policy: CasePolicy; dailyBudgetUsd: number; today: Budget },
  nowMs: number,
): Gate {
  const limitUsd = capIn(policy, repositoryId, dailyBudgetUsd);
  const leftUsd = Math.min(
    dailyBudgetUsd - standingOfBudget(today, nowMs).spentUsd,
    limitUsd - standingOfBudget(today, nowMs, repositoryId).spentUsd,
  );
  return { policy, cap: { day: dayOf(nowMs), limitUsd, leftUsd } };
}

/** Why policy keeps the case from its build. It is the same whoever asks. */
export function holdOf(state: Case, { policy, cap }: Gate): HoldReason | undefined {
  const { floor, watchOnly } = rulesIn(policy, state.repositoryId);
  if (watchOnly) return 'watch-only';
  if (!isAtLeast(state.severity, floor)) return 'below-floor';
  // Something may be left, and still be less than one call can cost.
  const fellShort = state.shortfall?.day === cap.day && cap.limitUsd <= state.shortfall.limitUsd;
  return fellShort || (needsModel(state) && cap.leftUsd <= 0) ? 'cap-reached' : undefined;
}

export function describeHold(reason: HoldReason): string {
  return {
    'watch-only': 'This repository is watch only, so its cases are not built. `suture cases narrow` changes that.',
    'below-floor': 'Its severity is below the build floor. `suture cases policy` shows the floor.',
    'cap-reached': 'It needs a model, and the daily cap is spent until 00:00 UTC. `suture budget set` raises the cap.',
  }[reason];
}

export function objectionToBuilding(state: Case, gate: Gate): Refusal | undefined {
  const hold = holdOf(state, gate);
  return hold ? refusalFor(hold) : objectionToClass(state, gate.policy);
}

export function objectionToClass(state: Case, policy: CasePolicy): Refusal | undefined {
  const fixClass = classOf(state);
  return levelOf(policy, fixClass) === 'never'
    ? refuse('CLASS_MANUAL', `The class ${fixClass} is at the level never, so its fixes stay manual.`)
    : undefined;
}

/** `below-floor` is refused with `BELOW_FLOOR`. */
export function refusalFor(hold: HoldReason): Refusal {
  return refuse(hold.toUpperCase().replace('-', '_'), describeHold(hold));
}

/** A finding's brief may need none, which only scoping tells. */
function needsModel({ source, method }: Case): boolean {
  return source !== 'finding' || method === 'agent';
}
