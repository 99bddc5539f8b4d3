import type { ReactNode } from 'react';
import { To } from '../ui/links.js';
import { Notice } from '../ui/states.js';
import { words } from '../ui/words.js';
import type { Case } from './labels.js';
import type { CaseHoldReason } from './operations.generated.js';
import { BuildButton } from './steps.js';

const HOLDS: Readonly<Record<CaseHoldReason, { why: string; label: string; to: string }>> = {
  BELOW_FLOOR: { why: 'Its severity is below the build floor.', label: 'Case policy', to: '/settings/cases' },
  WATCH_ONLY: { why: 'Its repository is watch only.', label: 'Case policy', to: '/settings/cases' },
  CAP_REACHED: {
    why: 'It needs a model, and the daily cap is spent until 00:00 UTC.',
    label: 'Budget',
    to: '/settings/policy',
  },
};

/** How a case stands, but for the decision on its pull request. */
export function NextStep({ of }: { readonly of: Case }): ReactNode {
  const { phase, setback, hold, build, repository } = of;
  const run = of.runIds.at(-1);
  const toRun = run && <To to={`/runs/${run}`}>See the run</To>;
  const start = (phase === 'OPEN' || phase === 'SCOPED') && <BuildButton of={of} />;
  if (of.endedAt) {
    return (
      <Notice
        tone={phase === 'RESOLVED' ? 'good' : 'neutral'}
        title={phase === 'RESOLVED' ? 'Resolved' : 'Closed, and not resolved'}
      >
        {of.endReason}
      </Notice>
    );
  }
  if (setback) {
    const isRefusal = setback.kind === 'REFUSAL';
    const step = setback.step === 'SCOPE' ? 'brief' : words(setback.step).toLowerCase();
    return (
      <Notice
        tone={isRefusal ? 'warning' : 'bad'}
        title={step === 'window' ? 'It has not recovered' : `The ${step} ${isRefusal ? 'was refused' : 'failed'}`}
        action={start}
      >
        {setback.message}
        {step === 'window' && <div>Once a correction is deployed, open a new window. Or close the case.</div>}
      </Notice>
    );
  }
  if (hold) {
    const { why, label, to } = HOLDS[hold.reason];
    return (
      <Notice tone="warning" title={`Held: ${words(hold.reason).toLowerCase()}`} action={<To to={to}>{label}</To>}>
        {why} Building by hand meets the same gate.
      </Notice>
    );
  }
  if (build?.awaitsApproval) {
    return (
      <Notice tone="waiting" title="Its fix is held" action={toRun}>
        Nothing has been pushed. An administrator releases it on its run's page.
      </Notice>
    );
  }
  if (of.band === 'IN_PROGRESS' || build?.running) {
    return (
      <Notice
        tone="busy"
        title={build ? 'Suture is building the fix' : 'Suture is writing the brief'}
        action={build?.running && toRun}
      />
    );
  }
  if (start && of.band === 'WATCHING') {
    return (
      <Notice tone="waiting" title="Its recovery is being watched" action={start}>
        If its window passes, it is resolved without a build.
      </Notice>
    );
  }
  return (
    start && (
      <Notice tone="waiting" title={repository ? 'It waits to be built' : 'It names no repository'} action={start}>
        {!repository
          ? '“Edit” says where the fault is.'
          : of.brief
            ? 'Read the brief: the fix may touch only what it lists.'
            : 'Build it, or write the brief first to read it before anything is changed.'}
      </Notice>
    )
  );
}
