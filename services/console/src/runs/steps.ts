import type { RunDetailsFragment } from './operations.generated.js';

export type StepState = 'done' | 'under-way' | 'waiting' | 'ahead' | 'stopped' | 'did-not-run';

export interface Step {
  readonly name: string;
  readonly state: StepState;
}

type Run = Pick<RunDetailsFragment, 'goal' | 'status' | 'events' | 'approval' | 'fixes' | 'notScanned'>;

/** The loop's steps, each done only on the evidence of its result. */
export function stepsOf({ goal, status, events, approval, fixes, notScanned }: Run): Step[] {
  const types = new Set(events.map(({ type }) => type));
  const fixIs = (...statuses: string[]): boolean => fixes.some((fix) => statuses.includes(fix.status));
  const isRunning = status === 'RUNNING';
  // While it runs, a verified fix may yet be combined with others and verified again.
  const isVerified =
    fixIs('VERIFIED', 'PUBLISHED', 'SUGGESTED', 'REVERTED') &&
    (!isRunning || approval !== null || types.has('PublicationRequested'));
  const steps = [
    goal !== 'UNDO' && { name: 'Scan', begun: true, done: types.has('ScanCompleted') },
    goal === 'FIX' && {
      name: 'Fix',
      begun: types.has('AttemptRequested'),
      done: types.has('FixProposed') || fixes.length > 0,
    },
    goal === 'FIX' && { name: 'Verify', begun: types.has('VerdictRequested'), done: isVerified },
    goal === 'VERIFY' && { name: 'Reach a verdict', begun: types.has('VerdictRequested'), done: fixes.length > 0 },
    approval && { name: 'Approve', begun: true, done: approval.status === 'APPROVED' },
    goal === 'FIX' && {
      name: 'Publish',
      begun: isVerified && types.has('PublicationRequested'),
      done: fixIs('PUBLISHED', 'SUGGESTED', 'REVERTED'),
    },
    goal === 'UNDO' && { name: 'Revert', begun: true, done: types.has('FixReverted') },
  ].filter((step) => step !== false && step !== null);

  const isOver = !isRunning && status !== 'AWAITING_APPROVAL';
  return steps.map(({ name, begun, done }): Step => {
    if (name === 'Scan' && done && notScanned.length > 0) return { name: 'Partly scanned', state: 'did-not-run' };
    if (done) return { name, state: 'done' };
    if (isOver)
      return begun
        ? { name: `${name}: not done`, state: 'stopped' }
        : { name: `${name}: did not run`, state: 'did-not-run' };
    return { name, state: begun ? (isRunning ? 'under-way' : 'waiting') : 'ahead' };
  });
}
