import { CaseEndedSchema, type CaseWindowSeen, CaseWindowSeenSchema, create } from '#events';
import { outcomeOfWindow } from '../window-outcome.js';
import type { RecoveryWindow } from '../window.js';
import { setBack } from './building.js';
import type { CaseEvent } from './case.js';
import { endOffer } from './deciding.js';
import type { Case } from './state.js';

const UNDOINGS = ['rolled-back', 'failed'];

export interface SeenWindow {
  readonly windowId: string;
  readonly window: RecoveryWindow;
}

/** A case follows its latest window. Only one that elapsed and passed resolves it, and a rollback or a late failure undoes that. */
export function watch(state: Case, { windowId, window }: SeenWindow, nowMs: number): CaseEvent[] {
  const { opensAtMs } = window.subject;
  const { standing, summary } = standingOf(window);
  const known = state.window;
  if (known && (known.windowId === windowId ? known.standing === standing : known.opensAtMs > opensAtMs)) return [];
  // Only a reading from before a window's undoing can have it pass.
  if (standing === 'passed' && known?.windowId === windowId && UNDOINGS.includes(known.standing)) return [];
  if (state.ended && !(state.ended.resolved && UNDOINGS.includes(standing))) return [];
  const seen = create(CaseWindowSeenSchema, { windowId, watching: window.state === 'watching', standing, opensAtMs });
  if (standing === 'watching') return [seen];
  // An action eases an incident. It mends no finding, and ending the case would withdraw a fix that is under way.
  const needsFix = state.source === 'finding' || (state.build !== undefined && !state.merge);
  if (standing === 'passed' && window.subject.source === 'action' && needsFix) return [seen];
  // A window that was opened by hand can pass while a fix still waits for its approval.
  if (standing === 'passed')
    return [seen, ...endOffer(state), create(CaseEndedSchema, { resolved: true, reason: summary, atMs: nowMs })];
  const code = standing === 'rolled-back' ? 'ROLLED_BACK' : `WINDOW_${standing.toUpperCase()}`;
  return [seen, setBack({ kind: 'failure', step: 'window', code, message: summary })];
}

export function afterWindow({ setback }: Case, window: CaseWindowSeen): Partial<Case> {
  return { window, ended: undefined, setback: setback?.step === 'window' ? undefined : setback };
}

function standingOf({ state, record, rollback }: RecoveryWindow): { standing: string; summary: string } {
  if (rollback)
    return { standing: 'rolled-back', summary: `${rollback.recordedBy} recorded a rollback: ${rollback.reason}` };
  const { outcome, summary } = outcomeOfWindow(record);
  if (state === 'elapsed') return { standing: outcome, summary };
  return { standing: outcome === 'failed' ? 'failing' : 'watching', summary };
}
